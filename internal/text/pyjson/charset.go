package pyjson

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeBytes is json.loads of bytes, which may be UTF-8, UTF-16 or UTF-32,
// with or without a byte order mark.
func (d Decoder) DecodeBytes(data []byte) (any, error) {
	text, err := toText(data)
	if err != nil {
		return nil, err
	}
	return d.document(text)
}

func toText(b []byte) (string, error) {
	has := func(mark string) bool { return bytes.HasPrefix(b, []byte(mark)) }
	// Without a mark, the zero bytes of the first ASCII character tell.
	guessable := len(b) >= 4 || len(b) == 2
	switch {
	case has("\x00\x00\xFE\xFF"):
		return fromUTF32(b[4:], binary.BigEndian)
	case has("\xFF\xFE\x00\x00"):
		return fromUTF32(b[4:], binary.LittleEndian)
	case has("\xFE\xFF"):
		return fromUTF16(b[2:], binary.BigEndian)
	case has("\xFF\xFE"):
		return fromUTF16(b[2:], binary.LittleEndian)
	case has("\xEF\xBB\xBF"):
		return fromUTF8(string(b[3:]))
	case len(b) >= 4 && has("\x00\x00"):
		return fromUTF32(b, binary.BigEndian)
	case guessable && b[0] == 0:
		return fromUTF16(b, binary.BigEndian)
	case len(b) >= 4 && b[1]|b[2]|b[3] == 0:
		return fromUTF32(b, binary.LittleEndian)
	case guessable && b[1] == 0:
		return fromUTF16(b, binary.LittleEndian)
	}
	return fromUTF8(string(b))
}

func undecodable(codec string, b byte, at int, reason string) error {
	return &Exception{"UnicodeDecodeError", fmt.Sprintf("'%s' codec can't decode byte 0x%02x in position %d: %s", codec, b, at, reason)}
}

func fromUTF8(s string) (string, error) {
	if utf8.ValidString(s) {
		return s, nil
	}
	for i := 0; i < len(s); {
		r, size := nextRune(s[i:])
		switch {
		case r != utf8.RuneError || size > 1:
			i += size
		case s[i] < 0xC2 || s[i] > 0xF4:
			return "", undecodable("utf-8", s[i], i, "invalid start byte")
		case !utf8.FullRuneInString(s[i:]):
			return "", undecodable("utf-8", s[i], i, "unexpected end of data")
		default:
			return "", undecodable("utf-8", s[i], i, "invalid continuation byte")
		}
	}
	return s, nil
}

func fromUTF16(b []byte, order binary.ByteOrder) (string, error) {
	if len(b)%2 != 0 {
		return "", undecodable("utf-16", b[len(b)-1], len(b)-1, "truncated data")
	}
	text := make([]byte, 0, len(b)/2)
	for ; len(b) > 0; b = b[2:] {
		r := rune(order.Uint16(b))
		if len(b) >= 4 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(b[2:]))); pair != utf8.RuneError {
				r, b = pair, b[2:]
			}
		}
		text = AppendRune(text, r)
	}
	return string(text), nil
}

func fromUTF32(b []byte, order binary.ByteOrder) (string, error) {
	text := make([]byte, 0, len(b)/4)
	for i := 0; i < len(b); i += 4 {
		if len(b)-i < 4 {
			return "", undecodable("utf-32", b[i], i, "truncated data")
		}
		r := order.Uint32(b[i:])
		if r > utf8.MaxRune {
			return "", undecodable("utf-32", b[i], i, "code point not in range(0x110000)")
		}
		text = AppendRune(text, rune(r))
	}
	return string(text), nil
}
