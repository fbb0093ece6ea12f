package storage

import (
	"bytes"
	"database/sql"
	"unicode/utf8"

	"antlion/capture"
)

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
	return bytes.Clone(content[:min(len(content), maxUnpacked, maxUnpackedGain*len(e.Body))])
}

func (tx *writeTx) saveUnpacked(body sql.NullInt64, content []byte) error {
	if len(content) == 0 {
		return nil
	}
	_, err := tx.exec(`INSERT OR IGNORE INTO unpacked_bodies (id, data) VALUES (?, ?)`, body, content)
	return err
}
