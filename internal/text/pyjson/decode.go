package pyjson

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Decoder is json.loads. The zero value behaves like Python 3.10 to 3.12.
type Decoder struct {
	// NamesTrailingComma selects the messages of Python 3.13 for [1,] and {"a":1,}.
	NamesTrailingComma bool
}

// Decode reads one document. Its error is a *[SyntaxError] or an *[Exception].
func (d Decoder) Decode(text string) (any, error) {
	if strings.HasPrefix(text, "\ufeff") {
		return nil, &SyntaxError{Msg: "Unexpected UTF-8 BOM (decode using utf-8-sig)", Line: 1, Column: 1}
	}
	return d.document(text)
}

func (d Decoder) document(text string) (any, error) {
	s := scanner{Decoder: d, src: text}
	v, err := s.value(0)
	if err != nil {
		return nil, err
	}
	if s.skipSpace(); s.pos < len(text) {
		return nil, s.fail("Extra data", s.pos)
	}
	return v, nil
}

type scanner struct {
	Decoder
	src    string
	pos    int
	values int
}

func (s *scanner) fail(msg string, at int) error {
	before := s.src[:at]
	return &SyntaxError{
		Msg:    msg,
		Pos:    countRunes(before),
		Line:   strings.Count(before, "\n") + 1,
		Column: countRunes(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
	}
}

// at returns the byte at i, or zero past the end.
func (s *scanner) at(i int) byte {
	if i < len(s.src) {
		return s.src[i]
	}
	return 0
}

// skipSpace moves to the next byte that is not white space, and returns it.
func (s *scanner) skipSpace() byte {
	for {
		c := s.at(s.pos)
		if c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
		s.pos++
	}
}

var literals = []Member{
	{"null", nil}, {"true", true}, {"false", false},
	{"NaN", math.NaN()}, {"Infinity", math.Inf(1)}, {"-Infinity", math.Inf(-1)},
}

func (s *scanner) value(depth int) (any, error) {
	switch c := s.skipSpace(); {
	case c == '"':
		return s.text()
	case c == '{':
		return s.object(depth + 1)
	case c == '[':
		return s.array(depth + 1)
	case isDigit(c), c == '-' && isDigit(s.at(s.pos+1)):
		return s.number()
	}
	for _, literal := range literals {
		if strings.HasPrefix(s.src[s.pos:], literal.Key) {
			s.pos += len(literal.Key)
			return literal.Value, nil
		}
	}
	return nil, s.fail("Expecting value", s.pos)
}

func tooDeep(kind string) error {
	return &Exception{"RecursionError",
		"maximum recursion depth exceeded while decoding a JSON " + kind + " from a unicode string"}
}

// items calls item at the start of each entry of an array or object.
func (s *scanner) items(kind string, closer byte, depth int, item func() error) error {
	if depth > MaxDepth {
		return tooDeep(kind)
	}
	s.pos++
	for more := s.skipSpace() != closer; more; {
		// Python has no such limit, so this borrows the error of one that it has.
		if s.values++; s.values > MaxValues {
			return tooDeep(kind)
		}
		if err := item(); err != nil {
			return err
		}
		switch s.skipSpace() {
		case closer:
			more = false
		case ',':
			comma := s.pos
			s.pos++
			if s.skipSpace() == closer && s.NamesTrailingComma {
				return s.fail("Illegal trailing comma before end of "+kind, comma)
			}
		default:
			return s.fail("Expecting ',' delimiter", s.pos)
		}
	}
	s.pos++
	return nil
}

func (s *scanner) array(depth int) (any, error) {
	list := []any{}
	err := s.items("array", ']', depth, func() error {
		v, err := s.value(depth)
		list = append(list, v)
		return err
	})
	return list, err
}

func (s *scanner) object(depth int) (any, error) {
	b := objectBuilder{members: Object{}}
	err := s.items("object", '}', depth, func() error {
		if s.at(s.pos) != '"' {
			return s.fail("Expecting property name enclosed in double quotes", s.pos)
		}
		key, err := s.text()
		if err != nil {
			return err
		}
		if s.skipSpace() != ':' {
			return s.fail("Expecting ':' delimiter", s.pos)
		}
		s.pos++
		v, err := s.value(depth)
		b.set(key, v)
		return err
	})
	return b.members, err
}

// An objectBuilder gives a repeated key its first place and its last value.
type objectBuilder struct {
	members Object
	places  map[string]int // of the members past the first few, which keeps decoding linear
}

const unindexedMembers = 16

func (b *objectBuilder) set(key string, v any) {
	i, found := b.places[key]
	if !found {
		i = slices.IndexFunc(b.members[:min(len(b.members), unindexedMembers)], func(m Member) bool { return m.Key == key })
	}
	if i >= 0 {
		b.members[i].Value = v
		return
	}
	if len(b.members) == unindexedMembers {
		b.places = map[string]int{}
	}
	if b.places != nil {
		b.places[key] = len(b.members)
	}
	b.members = append(b.members, Member{key, v})
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *scanner) endOfDigits(i int) int {
	for isDigit(s.at(i)) {
		i++
	}
	return i
}

func (s *scanner) number() (any, error) {
	start, first := s.pos, s.pos
	if s.at(first) == '-' {
		first++
	}
	whole := first + 1
	if s.at(first) != '0' {
		whole = s.endOfDigits(first)
	}
	s.pos = s.endOfFraction(whole)
	text := s.src[start:s.pos]
	if s.pos > whole {
		f, _ := strconv.ParseFloat(text, 64) // out of range gives infinity, as in Python
		return f, nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	if digits := whole - first; digits > MaxIntDigits {
		return nil, &Exception{"ValueError", fmt.Sprintf("Exceeds the limit (%d digits) for integer string conversion: "+
			"value has %d digits; use sys.set_int_max_str_digits() to increase the limit", MaxIntDigits, digits)}
	}
	n, _ := new(big.Int).SetString(text, 10)
	return n, nil
}

// endOfFraction skips the fraction and exponent at i, each only if it is complete.
func (s *scanner) endOfFraction(i int) int {
	if s.at(i) == '.' && isDigit(s.at(i+1)) {
		i = s.endOfDigits(i + 1)
	}
	if s.at(i)|0x20 != 'e' {
		return i
	}
	exponent := i + 1
	if c := s.at(exponent); c == '+' || c == '-' {
		exponent++
	}
	if isDigit(s.at(exponent)) {
		return s.endOfDigits(exponent)
	}
	return i
}

// text reads a string. One without escapes shares the document's memory.
func (s *scanner) text() (string, error) {
	var unescaped []byte
	run := s.pos + 1
	for i := run; i < len(s.src); {
		switch c := s.src[i]; {
		case c == '"':
			s.pos = i + 1
			if unescaped == nil {
				return s.src[run:i], nil
			}
			return string(append(unescaped, s.src[run:i]...)), nil
		case c == '\\' && i+1 < len(s.src):
			r, size, err := s.escape(i)
			if err != nil {
				return "", err
			}
			unescaped = AppendRune(append(unescaped, s.src[run:i]...), r)
			i += size
			run = i
		case c < ' ':
			return "", s.fail("Invalid control character at", i)
		default:
			i++
		}
	}
	return "", s.fail("Unterminated string starting at", s.pos)
}

// The short escapes, and what each stands for.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

func (s *scanner) escape(backslash int) (r rune, size int, err error) {
	letter := s.src[backslash+1]
	if i := strings.IndexByte(escapeLetters, letter); i >= 0 {
		return rune(escapedBytes[i]), 2, nil
	}
	if letter != 'u' {
		return 0, 0, s.fail(`Invalid \escape`, backslash)
	}
	r, ok := s.codeUnit(backslash)
	if !ok {
		return 0, 0, s.fail(`Invalid \uXXXX escape`, backslash+1)
	}
	if low, ok := s.codeUnit(backslash + 6); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12, nil
		}
	}
	return r, 6, nil
}

// codeUnit reads \uXXXX at i. Python also wants a character after it.
func (s *scanner) codeUnit(i int) (rune, bool) {
	if i+6 >= len(s.src) || s.src[i:i+2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s.src[i+2:i+6], 16, 16)
	return rune(n), err == nil
}
