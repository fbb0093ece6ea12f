package redact

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"html"
	"io"
	"runtime"
	"strconv"
	"strings"

	"antlion/internal/text/inert"
	"antlion/internal/text/percent"
)

const (
	// maxDepth is how many encodings may lie on one another.
	maxDepth = 4
	// A search gives up, and so takes the text to hold a secret, after looking at
	// baseWork bytes and workPerByte more for each of the text's.
	baseWork, workPerByte = 4 << 20, 32
	// maxInflated is the most that compressed data may grow to, in one search.
	maxInflated = 4 << 20
	// inflaterCost is charged against that for setting a decompressor up.
	inflaterCost = 4 << 10
	// Before a reading of largeText bytes, the earlier ones are collected, or they would double the heap.
	largeText = 2 << 20
)

// A decoder looks through every reading of a text.
type decoder struct {
	find             func(text string, decoded bool) []span
	work, inflatable int
}

func searchDecodings(text string, find func(text string, decoded bool) []span) bool {
	s := decoder{find, baseWork + workPerByte*len(text), maxInflated}
	return s.reveals(text, 0, false)
}

func (s *decoder) reveals(text string, depth int, decoded bool) bool {
	collectBefore(text)
	if s.work -= len(text); s.work < 0 || s.inflatable < 0 || len(s.find(text, decoded)) > 0 {
		return true
	}
	if depth == maxDepth {
		return false
	}
	if plain := unescape(text); plain != text && s.reveals(plain, depth+1, decoded) {
		return true
	}
	// One alignment at a time, so that no reading is larger than the text.
	holds := func(inner string) bool { return inner != "" && s.reveals(inner, depth+1, true) }
	for skip := range 2 {
		if holds(decodeHex(text, skip)) {
			return true
		}
	}
	for skip := range 4 {
		if holds(decodeBase64(text, skip)) {
			return true
		}
	}
	return holds(s.inflate(text))
}

func collectBefore(text string) {
	if len(text) >= largeText {
		runtime.GC()
	}
}

// unescape undoes one round of the spellings that leave the rest of a text readable.
// Dropping NUL reads UTF-16.
func unescape(text string) string {
	for _, undo := range []func(string) string{percent.Decode, unbackslash, inert.Refang, html.UnescapeString} {
		text = undo(text)
		collectBefore(text)
	}
	if strings.ContainsAny(text, `'"`) {
		text = dropSeams(text)
	}
	return strings.ReplaceAll(text, "\x00", "")
}

// dropSeams removes where two literals are joined, as in 'a' + 'b'.
func dropSeams(text string) string {
	const quotes, spaces = `'"`, " \t\n\f\r"
	var out strings.Builder
	out.Grow(len(text))
	for i := strings.IndexAny(text, quotes); i >= 0; i = strings.IndexAny(text, quotes) {
		rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text[i+1:], spaces), "+"), spaces)
		if rest != "" && strings.IndexByte(quotes, rest[0]) >= 0 {
			out.WriteString(text[:i])
			text = rest[1:]
		} else {
			out.WriteString(text[:i+1])
			text = text[i+1:]
		}
	}
	out.WriteString(text)
	return out.String()
}

// unbackslash reads the escapes of JSON, Python and the shell.
func unbackslash(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for i := strings.IndexByte(text, '\\'); i >= 0; i = strings.IndexByte(text, '\\') {
		out.WriteString(text[:i])
		r, multibyte, rest, err := strconv.UnquoteChar(text[i:], '"')
		switch {
		case err != nil: // such as \/ and \.
			rest = text[i+1:]
		case multibyte:
			out.WriteRune(r)
		default:
			out.WriteByte(byte(r))
		}
		text = rest
	}
	out.WriteString(text)
	return out.String()
}

// decodeHex returns what each run holds after its first skip digits, a line each.
func decodeHex(text string, skip int) string {
	var out []byte
	for at := range runs(text, 2*minName, isHex) {
		out, _ = hex.AppendDecode(out, []byte(text[at.start+skip:at.end])) // an odd last digit is dropped
		out = append(out, '\n')
	}
	return string(out)
}

// decodeBase64 is as decodeHex, for both alphabets and across line breaks.
func decodeBase64(text string, skip int) string {
	const shortestRun = 8
	var out strings.Builder
	var digits [1024]byte // a multiple of four, so that a long run needs no copy
	var plain [len(digits) / 4 * 3]byte
	flush := func(n int) {
		if n%4 == 1 {
			n--
		}
		n, _ = base64.RawStdEncoding.Decode(plain[:], digits[:n]) // every byte is of the alphabet
		out.Write(plain[:n])
	}
	decode := func(run string) {
		out.Grow(len(run)*3/4 + 1)
		n, skipped := 0, 0
		for i := range len(run) {
			b := run[i]
			switch {
			case b == '\r' || b == '\n':
				continue
			case skipped < skip:
				skipped++
				continue
			case b == '-':
				b = '+'
			case b == '_':
				b = '/'
			}
			digits[n] = b
			if n++; n == len(digits) {
				flush(n)
				n = 0
			}
		}
		flush(n)
		out.WriteByte('\n')
	}
	for at := range runs(text, shortestRun, func(b byte) bool { return isAlphanumeric(b) || strings.IndexByte("+/-_\r\n", b) >= 0 }) {
		run := text[at.start:at.end]
		decode(run)
		// In a path, the neighbouring segments would decode to noise that blurs a secret's edges.
		for part := range runs(run, shortestRun, isAlphanumeric) {
			if part.end-part.start < len(run) && len(run) <= maxPathSize {
				decode(run[part.start:part.end])
			}
		}
	}
	return out.String()
}

const maxPathSize = 2 << 10

// inflate returns what the gzip and zlib streams in a text hold.
func (s *decoder) inflate(text string) string {
	var out bytes.Buffer
	for i := 0; i+2 < len(text) && s.inflatable >= 0; i++ {
		var r io.Reader
		var err error
		switch text[i : i+2] {
		case "\x1f\x8b":
			r, err = gzip.NewReader(strings.NewReader(text[i:]))
		case "\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda":
			r, err = zlib.NewReader(strings.NewReader(text[i:]))
		default:
			continue
		}
		if err == nil {
			n, _ := out.ReadFrom(io.LimitReader(r, int64(s.inflatable))) // the start of a damaged stream counts
			s.inflatable -= int(n) + inflaterCost
			out.WriteByte('\n')
		}
	}
	return out.String()
}
