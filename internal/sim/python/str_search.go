package python

import (
	"math"
	"slices"
	"strings"

	"antlion/internal/sim/substring"
)

// searchCost is how many times slower than a copy a search can be.
const searchCost = 4

var searchMethods = strandMethods{
	"find":         func(s strand, c Call) Value { return Int(s.find(c, false)) },
	"rfind":        func(s strand, c Call) Value { return Int(s.find(c, true)) },
	"index":        func(s strand, c Call) Value { return s.found(s.find(c, false)) },
	"rindex":       func(s strand, c Call) Value { return s.found(s.find(c, true)) },
	"startswith":   func(s strand, c Call) Value { return s.hasAffix(c, strings.HasPrefix) },
	"endswith":     func(s strand, c Call) Value { return s.hasAffix(c, strings.HasSuffix) },
	"removeprefix": func(s strand, c Call) Value { return s.removeAffix(c, strings.TrimPrefix) },
	"removesuffix": func(s strand, c Call) Value { return s.removeAffix(c, strings.TrimSuffix) },
	"partition":    func(s strand, c Call) Value { return s.partition(c, false) },
	"rpartition":   func(s strand, c Call) Value { return s.partition(c, true) },
	"count":        strandCount, "replace": strandReplace, "__contains__": strandContains,
}

// search returns the offset of the first or last sub in text, or -1. It pays
// afterwards, for the part that it passed over, so that a loop of searches is linear.
func (s strand) search(text, sub string, backward bool) (at int) {
	passed := len(text)
	if backward {
		if at = substring.LastIndex(text, sub); at >= 0 {
			passed -= at
		}
	} else if at = substring.Index(text, sub); at >= 0 {
		passed = at + len(sub)
	}
	s.in.Budget.Scan(searchCost * passed)
	return at
}

// needle reads what to look for, which in bytes may be a number.
func (s strand) needle(c Call, v Value) string {
	switch {
	case s.accepts(v):
	case s.str != nil:
		s.in.Raise(TypeError, "%s() argument 1 must be str, not %s", c.Name, v.Type().Name)
	case actsAsIndex(v):
		return string([]byte{s.in.byteValue(v, "byte")})
	}
	return s.read(v)
}

// window returns s[start:end] and where it starts. ok is false if start is past end.
func (s strand) window(from, to Value) (text string, start int, ok bool) {
	if from == nil && to == nil {
		return s.text, 0, true
	}
	start, end, length := s.in.IntOr(from, 0), s.in.IntOr(to, math.MaxInt), s.length()
	if start < 0 {
		start = max(start+length, 0)
	}
	if end < 0 {
		end = max(end+length, 0)
	}
	if end = min(end, length); start > end {
		return "", 0, false
	}
	return s.between(start, end), start, true
}

func (s strand) find(c Call, backward bool) int {
	args := s.in.Bind(c, "sub", "start?", "end?")
	sub := s.needle(c, args[0])
	text, start, ok := s.window(args[1], args[2])
	at := s.search(text, sub, backward)
	if !ok || at < 0 {
		return -1
	}
	return start + s.count(text[:at])
}

func (s strand) found(at int) Value {
	if at < 0 && s.str != nil {
		s.in.Raise(ValueError, "substring not found")
	} else if at < 0 {
		s.in.Raise(ValueError, "subsection not found")
	}
	return Int(at)
}

func strandContains(s strand, c Call) Value {
	sub := s.in.Bind(c, "key")[0]
	if s.str != nil && !s.accepts(sub) {
		s.in.Raise(TypeError, "'in <string>' requires string as left operand, not %s", sub.Type().Name)
	}
	found := s.search(s.text, s.needle(c, sub), false) >= 0
	if !found && s.in.taint.Unknown {
		return s.in.NewOpaque("str.__contains__()")
	}
	return Bool(found)
}

func strandCount(s strand, c Call) Value {
	args := s.in.Bind(c, "sub", "start?", "end?")
	sub := s.needle(c, args[0])
	text, _, ok := s.window(args[1], args[2])
	if !ok {
		return Int(0)
	}
	return Int(s.occurrences(text, sub))
}

func (s strand) occurrences(text, sub string) int {
	if sub == "" {
		return s.count(text) + 1
	}
	s.in.Budget.Scan(searchCost * len(text))
	return substring.Count(text, sub)
}

func (s strand) hasAffix(c Call, has func(text, affix string) bool) Value {
	args := s.in.Bind(c, "affix", "start?", "end?")
	affixes := args[:1]
	if tuple, ok := Unwrap(args[0]).(*Tuple); ok {
		affixes = tuple.Items
	} else if !s.accepts(args[0]) {
		s.in.Raise(TypeError, "%s first arg must be %s or a tuple of %[2]s, not %s", c.Name, s.family(), args[0].Type().Name)
	}
	text, _, ok := s.window(args[1], args[2])
	return Bool(ok && slices.ContainsFunc(affixes, func(v Value) bool {
		affix := s.read(v)
		s.in.Budget.Step(1)
		s.in.Budget.Scan(len(affix))
		return has(text, affix)
	}))
}

func (s strand) family() string {
	if s.str != nil {
		return "str"
	}
	return "bytes"
}

func (s strand) removeAffix(c Call, trim func(text, affix string) string) Value {
	return s.result(trim(s.text, s.read(s.in.Bind(c, "affix")[0])))
}

func (s strand) separator(v Value) string {
	sep := s.read(v)
	if sep == "" {
		s.in.Raise(ValueError, "empty separator")
	}
	return sep
}

func (s strand) partition(c Call, backward bool) Value {
	sep := s.separator(s.in.Bind(c, "sep")[0])
	at := s.search(s.text, sep, backward)
	if at < 0 && backward {
		at, sep = 0, ""
	} else if at < 0 {
		at, sep = len(s.text), ""
	}
	return s.in.NewTuple(s.result(s.text[:at]), s.result(sep), s.result(s.text[at+len(sep):]))
}

// piece reads an argument that becomes part of the result, and so may be a mark.
func (s strand) piece(v Value) string {
	if v.Type() == OpaqueType {
		return s.in.TextOrMark(v)
	}
	return s.read(v)
}

func strandReplace(s strand, c Call) Value {
	args := s.in.Bind(c, "old", "new", "count?")
	for i, arg := range args[:2] {
		if s.str != nil && !s.accepts(arg) {
			s.in.Raise(TypeError, "replace() argument %d must be str, not %s", i+1, arg.Type().Name)
		}
	}
	old, replacement := s.read(args[0]), s.piece(args[1])
	count := s.occurrences(s.text, old)
	if limit := s.in.IntOr(args[2], -1); limit >= 0 {
		count = min(count, limit)
	}
	if count == 0 && s.str != nil {
		return s.str
	}
	s.in.payRunes(2 * count)
	s.in.Afford(len(s.text)+count*(len(replacement)-len(old)), 1)
	if old != "" {
		return s.result(substring.Replace(s.text, old, replacement, count))
	}
	out, rest := strBuffer{in: s.in}, s.text
	for range count {
		_, size := s.first(rest)
		out.add(replacement)
		out.add(rest[:size])
		rest = rest[size:]
	}
	out.add(rest)
	return s.result(out.String())
}
