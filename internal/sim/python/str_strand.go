package python

import (
	"hash/fnv"
	"io"
	"strings"
	"unicode/utf8"

	py "antlion/internal/sim/pysyntax"
)

// A strand is a str, bytes or bytearray as the methods that they share see it.
type strand struct {
	in   *Interp
	text string
	str  *Str // nil for bytes
	// mutable says that results are bytearrays.
	mutable bool
}

type strandMethods map[string]func(s strand, c Call) Value

func (in *Interp) strandOf(v Value) strand {
	if s, ok := Unwrap(v).(*Str); ok {
		return strand{in: in, text: s.Text, str: s}
	}
	data := in.Data(v)
	in.Budget.Scan(len(data))
	return strand{in: in, text: string(data), mutable: Unwrap(v).Type() == ByteArrayType}
}

func (m strandMethods) define(t *Type) {
	for name, method := range m {
		t.Methods(Natives{name: func(in *Interp, c Call) Value { return method(in.strandOf(c.Self), c) }})
	}
}

// result returns text as the same type as s.
func (s strand) result(text string) Value {
	if s.str != nil {
		return s.in.NewStr(text)
	}
	s.in.Afford(len(text), 1)
	b := s.in.NewBytes([]byte(text))
	b.Mutable = s.mutable
	return b
}

// read returns an argument that must be of the same family as s.
func (s strand) read(v Value) string {
	if s.str != nil {
		return s.in.Text(v)
	}
	return s.in.strandOf(&Bytes{Data: s.in.Data(v)}).text
}

func (s strand) accepts(v Value) bool {
	switch Unwrap(v).(type) {
	case *Str:
		return s.str != nil
	case *Bytes:
		return s.str == nil
	}
	return v.Type() == OpaqueType
}

// first returns the first character of text. A byte that is not ASCII is no
// letter or space, so it is given as a negative number.
func (s strand) first(text string) (r rune, size int) {
	if s.str == nil && text != "" && text[0] >= utf8.RuneSelf {
		return -rune(text[0]), 1
	}
	return firstRune(text)
}

func (s strand) last(text string) (r rune, size int) {
	if s.str == nil && text != "" {
		return s.first(text[len(text)-1:])
	}
	return lastRune(text)
}

// count returns the number of characters in text.
func (s strand) count(text string) int {
	if s.str == nil {
		return len(text)
	}
	return s.in.runeCount(text)
}

func (s strand) offsets() []int32 {
	if s.str == nil {
		return nil
	}
	return s.in.strOffsets(s.str)
}

func (s strand) length() int {
	if offsets := s.offsets(); offsets != nil {
		return len(offsets) - 1
	}
	return len(s.text)
}

// between returns the characters from start up to end.
func (s strand) between(start, end int) string {
	if offsets := s.offsets(); offsets != nil {
		return s.text[offsets[start]:offsets[end]]
	}
	return s.text[start:end]
}

// defineStrand defines what str, bytes and bytearray share. defineByteArray then removes the hash.
func defineStrand(t *Type) {
	strandMethods{
		"__add__": strandAdd, "__mul__": strandRepeat, "__rmul__": strandRepeat, "__hash__": strandHash,
		"__mod__": func(s strand, c Call) Value { return s.result(s.percent(s.in.Bind(c, "args")[0])) },
	}.define(t)
	t.Comparisons(strandCompare)
	searchMethods.define(t)
	splitMethods.define(t)
	defineCase(t)
}

func strandCompare(in *Interp, op py.Operator, self, other Value) Value {
	s := in.strandOf(self)
	if !s.accepts(other) {
		return NotImplemented
	}
	text := s.read(other)
	in.Budget.Scan(min(len(s.text), len(text)))
	return Ordered(op, strings.Compare(s.text, text))
}

func strandHash(s strand, _ Call) Value {
	if s.text == "" {
		return Int(0)
	}
	s.in.Budget.Scan(2 * len(s.text))
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, s.text)
	return Int(hash.Sum64()) //nolint:gosec // a hash may wrap
}

func strandAdd(s strand, c Call) Value {
	other := s.in.Bind(c, "other")[0]
	if !s.accepts(other) {
		return NotImplemented
	}
	text := s.read(other)
	s.in.Afford(len(s.text)+len(text), 1)
	return s.result(s.text + text)
}

func strandRepeat(s strand, c Call) Value {
	count := s.in.Bind(c, "count")[0]
	if !actsAsIndex(count) {
		return NotImplemented
	}
	return s.result(s.in.repeatText(s.text, s.in.Int(count)))
}

func actsAsIndex(v Value) bool {
	return v.Type().Extends(IntType) || v.Type() == OpaqueType || v.Type().Lookup("__index__") != nil
}
