// Package textfile reads text files as people's editors save them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// sniffLen is how much of a file is looked at to find UTF-16 that has no mark.
const sniffLen = 512

// A form is an encoding and the byte order mark that announces it.
type form struct {
	name     string
	mark     string
	unit     int // bytes in a code unit
	encoding encoding.Encoding
}

var (
	plain   = form{"UTF-8", "\xef\xbb\xbf", 1, encoding.Nop}
	utf16LE = form{"UTF-16", "\xff\xfe", 2, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	utf16BE = form{"UTF-16", "\xfe\xff", 2, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	utf32LE = form{"UTF-32", "\xff\xfe\x00\x00", 4, utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)}
	utf32BE = form{"UTF-32", "\x00\x00\xfe\xff", 4, utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)}

	// UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
	forms = []form{plain, utf32LE, utf32BE, utf16LE, utf16BE}

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Decode returns data as UTF-8 with no byte order mark and with LF line ends.
// It knows UTF-16, with or without a mark, and UTF-32 with one. Anything else
// is taken for UTF-8, and its invalid bytes are kept.
func Decode(data []byte) (string, error) {
	f, markLen := detect(data)
	if len(data)%f.unit != 0 {
		return "", fmt.Errorf("the text is %s but ends in the middle of a character: save it again as UTF-8", f.name)
	}
	decoded, err := f.encoding.NewDecoder().Bytes(data[markLen:])
	if err != nil {
		return "", fmt.Errorf("decode %s: %w", f.name, err)
	}
	return lineEnds.Replace(string(decoded)), nil
}

// Tidy drops the byte order mark and CRs that text keeps when a file is pasted into a field.
func Tidy(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, plain.mark)) }

// NewReader is [Decode] for a stream, except that it leaves line ends alone.
// It waits for the first four bytes only, so lines can be answered as they come.
func NewReader(r io.Reader) (io.Reader, error) {
	start := make([]byte, sniffLen)
	n, err := io.ReadAtLeast(r, start, len(utf32LE.mark))
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	f, markLen := detect(start[:n])
	text := io.Reader(bytes.NewReader(start[markLen:n]))
	if err == nil {
		text = io.MultiReader(text, r)
	}
	return f.encoding.NewDecoder().Reader(text), nil
}

func detect(data []byte) (f form, markLen int) {
	for _, f := range forms {
		if bytes.HasPrefix(data, []byte(f.mark)) {
			return f, len(f.mark)
		}
	}
	switch {
	case mostlyLatin(data, binary.LittleEndian):
		return utf16LE, 0
	case mostlyLatin(data, binary.BigEndian):
		return utf16BE, 0
	}
	return plain, 0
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
