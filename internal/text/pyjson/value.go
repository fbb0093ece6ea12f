// Package pyjson reads and writes JSON as Python's json module does, down to
// the wording and offsets of its errors. Use [Decoder] to read, and [Encoder]
// or [Compact] to write.
//
// A value is nil, a bool, an int64 (a *big.Int when it does not fit), a float64,
// a string, an []any or an [Object]. An int and a [Raw] can be written as well.
// Strings are UTF-8, except that a lone surrogate takes the three bytes it would
// have if UTF-8 allowed it.
package pyjson

import (
	"strconv"
	"unicode/utf8"
)

// Limits. Python's own bound on nesting is its recursion limit.
const (
	MaxDepth     = 1000
	MaxIntDigits = 4300
	// MaxValues bounds the values within a decoded document, each of which takes many times its text in memory.
	MaxValues = 1 << 17
	// MaxCompact bounds the bytes that [Compact] writes.
	MaxCompact = 4 << 20
)

// An Object is a dict with string keys, in insertion order.
type Object []Member

// A Member is one entry of an [Object].
type Member struct {
	Key   string
	Value any
}

// Raw is JSON text that is written as it stands.
type Raw string

// Obj builds an object from alternating keys and values, for literals.
func Obj(pairs ...any) Object {
	o := make(Object, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		o = append(o, Member{pairs[i].(string), pairs[i+1]})
	}
	return o
}

// Lookup returns the value of key and whether there is one.
func (o Object) Lookup(key string) (any, bool) {
	for _, m := range o {
		if m.Key == key {
			return m.Value, true
		}
	}
	return nil, false
}

// Get returns the value of key, or nil.
func (o Object) Get(key string) any {
	v, _ := o.Lookup(key)
	return v
}

// Text returns the value of key if it is a string, or "".
func (o Object) Text(key string) string {
	s, _ := o.Get(key).(string)
	return s
}

// Object returns the value of key if it is an object, or nil.
func (o Object) Object(key string) Object {
	inner, _ := o.Get(key).(Object)
	return inner
}

// List returns the value of key if it is an array, or nil.
func (o Object) List(key string) []any {
	list, _ := o.Get(key).([]any)
	return list
}

// TypeName returns the name of a decoded value's Python type.
func TypeName(v any) string {
	switch v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case float64:
		return "float"
	case string:
		return "str"
	case []any:
		return "list"
	case Object:
		return "dict"
	}
	return "int"
}

// nextRune is utf8.DecodeRuneInString with lone surrogates allowed.
func nextRune(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

// AppendRune is utf8.AppendRune with lone surrogates allowed.
func AppendRune(b []byte, r rune) []byte {
	if r >= 0xD800 && r <= 0xDFFF {
		return append(b, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(b, r)
}

// countRunes is Python's len.
func countRunes(s string) (n int) {
	for ; s != ""; n++ {
		_, size := nextRune(s)
		s = s[size:]
	}
	return n
}

// Members returns those of an object, or a list's items by position.
func Members(v any) Object {
	all, _ := v.(Object)
	list, _ := v.([]any)
	for i, item := range list {
		all = append(all, Member{Key: strconv.Itoa(i), Value: item})
	}
	return all
}
