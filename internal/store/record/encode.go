package record

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"antlion/capture"
)

// SearchText folds text, and what is looked for in it, for payload_search.
func SearchText(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd"))
}

// cutDate removes t, as an HTTP date, from a reply's head and says where it was.
func cutDate(head []byte, t time.Time) (rest []byte, at int) {
	date := t.UTC().AppendFormat(nil, http.TimeFormat)
	if at = bytes.Index(head, date); at <= 0 {
		return head, 0
	}
	return slices.Concat(head[:at], head[at+len(date):]), at
}

// restoreDate undoes cutDate.
func restoreDate(head []byte, at int, t time.Time) []byte {
	if at <= 0 || at > len(head) {
		return head
	}
	return slices.Concat(head[:at], t.UTC().AppendFormat(nil, http.TimeFormat), head[at:])
}

// What is kept of an unpacked body is bounded, or a few compressed bytes could fill the disk.
const (
	maxUnpacked     = 256 << 10
	maxUnpackedGain = 32 // times the size on the wire
)

// unpackedBody returns the start of a chunked or compressed body's content, or nil for any other body.
func unpackedBody(e *capture.Event) []byte {
	if utf8.Valid(e.Body) && !bytes.Contains(e.Body, []byte("\r\n")) {
		return nil // the usual case, told without parsing the head
	}
	content := capture.Content(e.Head, e.Body)
	if bytes.Equal(content, e.Body) {
		return nil
	}
	return bytes.Clone(content[:min(len(content), MostUnpacked(e))])
}

// MostUnpacked bounds what is kept of e's body once it is unpacked.
func MostUnpacked(e *capture.Event) int { return min(maxUnpacked, maxUnpackedGain*len(e.Body)) }
