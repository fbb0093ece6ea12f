package pyjson

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An Encoder is json.dumps. The zero value has Python's defaults.
type Encoder struct {
	Compact bool // separators=(",", ":")
	Unicode bool // ensure_ascii=False
	// Strict is allow_nan=False followed by .encode("utf-8"), which together
	// refuse NaN, the infinities and unescaped lone surrogates.
	Strict bool

	limit int // in bytes; 0 is none
}

// Compact encodes v as Starlette's JSONResponse does, but stops with [ErrTooLarge] on passing [MaxCompact] bytes.
func Compact(v any) ([]byte, error) {
	return Encoder{Compact: true, Unicode: true, Strict: true, limit: MaxCompact}.Append(make([]byte, 0, 128), v)
}

// Append adds v to b. Its error is an *[Exception].
func (e Encoder) Append(b []byte, v any) ([]byte, error) { return e.value(b, v, 0) }

func (e Encoder) exceeds(size int) bool { return e.limit > 0 && size > e.limit }

func (e Encoder) value(b []byte, v any, depth int) ([]byte, error) {
	if depth > MaxDepth {
		return nil, &Exception{"RecursionError", "maximum recursion depth exceeded while encoding a JSON object"}
	}
	b, err := e.byType(b, v, depth)
	if e.exceeds(len(b)) {
		return nil, ErrTooLarge
	}
	return b, err
}

func (e Encoder) byType(b []byte, v any, depth int) ([]byte, error) {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...), nil
	case bool:
		return strconv.AppendBool(b, v), nil
	case int:
		return strconv.AppendInt(b, int64(v), 10), nil
	case int64:
		return strconv.AppendInt(b, v, 10), nil
	case *big.Int:
		return v.Append(b, 10), nil
	case float64:
		return e.float(b, v)
	case string:
		return e.text(b, v)
	case Raw:
		if e.exceeds(len(b) + len(v)) {
			return nil, ErrTooLarge
		}
		return append(b, v...), nil
	case []any:
		return e.array(b, v, depth+1)
	case Object:
		return e.object(b, v, depth+1)
	}
	return nil, &Exception{"TypeError", "Object of type object is not JSON serializable"}
}

func (e Encoder) separator(b []byte, c byte) []byte {
	if e.Compact {
		return append(b, c)
	}
	return append(b, c, ' ')
}

func (e Encoder) array(b []byte, list []any, depth int) (_ []byte, err error) {
	b = append(b, '[')
	for i, v := range list {
		if i > 0 {
			b = e.separator(b, ',')
		}
		if b, err = e.value(b, v, depth); err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

func (e Encoder) object(b []byte, o Object, depth int) (_ []byte, err error) {
	b = append(b, '{')
	for i, m := range o {
		if i > 0 {
			b = e.separator(b, ',')
		}
		if b, err = e.text(b, m.Key); err != nil {
			return nil, err
		}
		if b, err = e.value(e.separator(b, ':'), m.Value, depth); err != nil {
			return nil, err
		}
	}
	return append(b, '}'), nil
}

func (e Encoder) float(b []byte, f float64) ([]byte, error) {
	switch {
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		return append(b, FloatRepr(f)...), nil
	case e.Strict:
		return nil, &Exception{"ValueError", "Out of range float values are not JSON compliant"}
	case f > 0:
		return append(b, "Infinity"...), nil
	case f < 0:
		return append(b, "-Infinity"...), nil
	}
	return append(b, "NaN"...), nil
}

// FloatRepr is Python's repr of a float.
func FloatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func (e Encoder) text(b []byte, s string) ([]byte, error) {
	b = append(b, '"')
	run := 0
	for i := 0; i < len(s); {
		if e.exceeds(len(b) + len(s) - run) { // escaping can only lengthen the rest
			return nil, ErrTooLarge
		}
		if c := s[i]; c >= ' ' && c < 0x7F && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := nextRune(s[i:])
		if !e.Unicode || r < 0x7F {
			b = appendEscape(append(b, s[run:i]...), r)
			run = i + size
		} else if e.Strict && (utf16.IsSurrogate(r) || r == utf8.RuneError && size == 1) {
			return nil, &Exception{"UnicodeEncodeError", fmt.Sprintf(
				`'utf-8' codec can't encode character '\u%04x' in position %d: surrogates not allowed`, r, countRunes(string(b)+s[run:i]))}
		}
		i += size
	}
	return append(append(b, s[run:]...), '"'), nil
}

func appendEscape(b []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	if r > 0xFFFF {
		high, low := utf16.EncodeRune(r)
		return appendEscape(appendEscape(b, high), low)
	}
	if i := strings.IndexRune(escapedBytes, r); i >= 0 {
		return append(b, '\\', escapeLetters[i])
	}
	return append(b, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
