// Package textfile reads text files as people's editors save them.
package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// sniffLen is how much of a file is looked at to find UTF-16 that has no mark.
const sniffLen = 512

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns data as UTF-8 with no byte order mark and with LF line ends.
// What is not UTF-16 or UTF-32 is taken for UTF-8, and its invalid bytes are kept.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(decoder(data), data)
	cut := len(data)%2 != 0 || len(data)%4 != 0 && isUTF32(data)
	// The decoder hides a missing last byte behind a replacement character.
	if end := []byte("\ufffd"); cut && bytes.HasSuffix(text, end) && !bytes.HasSuffix(data, end) {
		return "", errors.New("the text is UTF-16 or UTF-32 but ends in the middle of a character: save it as UTF-8")
	}
	return lineEnds.Replace(string(text)), err
}

// Tidy drops the byte order mark and CRs that text keeps when a file is pasted into a field.
func Tidy(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\ufeff")) }

// NewReader is [Decode] for a stream, except that it leaves line ends alone.
// It waits for the first four bytes only, so lines can be answered as they come.
func NewReader(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if _, err := buffered.Peek(4); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	start, _ := buffered.Peek(buffered.Buffered()) // cannot fail
	return transform.NewReader(buffered, decoder(start)), nil
}

// decoder goes by the byte order mark, and finds UTF-16 without one, which the manual also allows.
func decoder(start []byte) transform.Transformer {
	switch {
	case isUTF32(start):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder() // BOMOverride would take it for UTF-16
	case mostlyLatin(start, binary.LittleEndian):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case mostlyLatin(start, binary.BigEndian):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	}
	return unicode.BOMOverride(transform.Nop)
}

func isUTF32(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(start, []byte("\x00\x00\xfe\xff"))
}

// mostlyLatin reports whether data, read as UTF-16, starts with mostly Latin-1
// characters. UTF-8 would need a NUL in every other byte to look like that.
func mostlyLatin(data []byte, order binary.ByteOrder) bool {
	units, latin := min(len(data), sniffLen)/2, 0
	for i := range units {
		if unit := order.Uint16(data[2*i:]); unit > 0 && unit <= 0xff {
			latin++
		}
	}
	return latin >= 2 && latin > units/2
}
