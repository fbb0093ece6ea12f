package python

import (
	"slices"
	"strings"
	"unicode"
)

var splitMethods = strandMethods{
	"split":  func(s strand, c Call) Value { return s.split(c, false) },
	"rsplit": func(s strand, c Call) Value { return s.split(c, true) },
	"strip":  strandStrip, "lstrip": strandStrip, "rstrip": strandStrip,
	"ljust": strandJustify, "rjust": strandJustify, "center": strandJustify,
	"splitlines": strandLines, "join": strandJoin, "zfill": strandZeroFill, "expandtabs": strandExpandTabs,
}

func (s strand) isSpace(r rune) bool {
	return r >= 0 && unicode.IsSpace(r) || s.str != nil && r >= 0x1C && r <= 0x1F
}

// span divides text after the characters at its start that match, or before those at its end.
func (s strand) span(text string, backward bool, match func(rune) bool) (matched, rest string) {
	next := s.first
	if backward {
		next = s.last
	}
	for rest = text; rest != ""; {
		r, size := next(rest)
		if !match(r) {
			break
		}
		if len(rest)%runesPerStep < size {
			s.in.Budget.Step(1)
		}
		if backward {
			rest = rest[:len(rest)-size]
		} else {
			rest = rest[size:]
		}
	}
	if backward {
		return text[len(rest):], rest
	}
	return text[:len(text)-len(rest)], rest
}

func (s strand) split(c Call, backward bool) Value {
	args := s.in.Bind(c, "sep?", "maxsplit?")
	var parts []Value
	if limit := s.in.IntOr(args[1], -1); !Given(args[0]) {
		parts = s.words(limit, backward)
	} else if s.str != nil && !s.accepts(args[0]) {
		s.in.Raise(TypeError, "must be str or None, not %s", args[0].Type().Name)
	} else {
		parts = s.splitAt(s.separator(args[0]), limit, backward)
	}
	if backward {
		slices.Reverse(parts)
	}
	return s.in.NewList(parts...)
}

func (s strand) words(limit int, backward bool) (parts []Value) {
	for rest := s.text; ; {
		if _, rest = s.span(rest, backward, s.isSpace); rest == "" {
			return parts
		}
		if len(parts) == limit {
			return append(parts, s.result(rest))
		}
		var word string
		word, rest = s.span(rest, backward, func(r rune) bool { return !s.isSpace(r) })
		parts = append(parts, s.result(word))
	}
}

func (s strand) splitAt(sep string, limit int, backward bool) (parts []Value) {
	rest := s.text
	for len(parts) != limit {
		at := s.search(rest, sep, backward)
		if at < 0 {
			break
		}
		part, others := rest[:at], rest[at+len(sep):]
		if backward {
			part, others = others, part
		}
		parts, rest = append(parts, s.result(part)), others
	}
	return append(parts, s.result(rest))
}

func strandLines(s strand, c Call) Value {
	keep, breaks := s.in.Flag(s.in.Bind(c, "keepends?")[0]), "\n\r"
	if s.str != nil {
		breaks += "\v\f\x1c\x1d\x1e\u0085\u2028\u2029"
	}
	var lines []Value
	for text := s.text; text != ""; {
		line, rest := s.span(text, false, func(r rune) bool { return !strings.ContainsRune(breaks, r) })
		_, size := s.first(rest)
		if strings.HasPrefix(rest, "\r\n") {
			size++
		}
		if keep {
			line = text[:len(line)+size]
		}
		lines, text = append(lines, s.result(line)), rest[size:]
	}
	return s.in.NewList(lines...)
}

func strandStrip(s strand, c Call) Value {
	text, strip := s.text, s.isSpace
	if arg := s.in.Bind(c, "chars?")[0]; Given(arg) {
		if s.str != nil && !s.accepts(arg) {
			s.in.Raise(TypeError, "%s arg must be None or str", c.Name)
		}
		chars := s.read(arg)
		strip = func(r rune) bool {
			s.in.Budget.Step(1)
			if r < 0 {
				return s.search(chars, string([]byte{byte(-r & 0xFF)}), false) >= 0
			}
			return s.search(chars, runeText(r), false) >= 0
		}
	}
	if c.Name != "rstrip" {
		_, text = s.span(text, false, strip)
	}
	if c.Name != "lstrip" {
		_, text = s.span(text, true, strip)
	}
	if len(text) == len(s.text) && s.str != nil {
		return s.str
	}
	return s.result(text)
}

func strandJoin(s strand, c Call) Value {
	iterable := s.in.Bind(c, "iterable")[0]
	if class := iterable.Type(); class != OpaqueType && class.Lookup("__iter__") == nil && class.Lookup("__getitem__") == nil {
		s.in.Raise(TypeError, "can only join an iterable")
	}
	out := strBuffer{in: s.in}
	for i, item := range s.in.Collect(iterable) {
		if !s.accepts(item) {
			expected := "a bytes-like object"
			if s.str != nil {
				expected = "str instance"
			}
			s.in.Raise(TypeError, "sequence item %d: expected %s, %s found", i, expected, item.Type().Name)
		}
		if i > 0 {
			out.add(s.text)
		}
		out.add(s.piece(item))
	}
	return s.result(out.String())
}

// padText puts fill on each side of text.
func (in *Interp) padText(text, fill string, left, right int) string {
	in.Afford(max(left, 0)+max(right, 0), 2*len(fill))
	return in.repeatText(fill, left) + text + in.repeatText(fill, right)
}

func strandJustify(s strand, c Call) Value {
	args := s.in.Bind(c, "width", "fillchar?")
	width, fill := max(s.in.Int(args[0]), 0), " "
	if args[1] != nil {
		if fill = s.read(args[1]); s.count(fill) != 1 {
			s.in.Raise(TypeError, "The fill character must be exactly one character long")
		}
	}
	missing, left := max(width-s.length(), 0), 0
	switch c.Name {
	case "rjust":
		left = missing
	case "center":
		left = missing/2 + missing&width&1
	}
	return s.result(s.in.padText(s.text, fill, left, missing-left))
}

func strandZeroFill(s strand, c Call) Value {
	width, sign := max(s.in.Int(s.in.Bind(c, "width")[0]), 0), 0
	if strings.HasPrefix(s.text, "-") || strings.HasPrefix(s.text, "+") {
		sign = 1
	}
	return s.result(s.text[:sign] + s.in.padText(s.text[sign:], "0", width-s.length(), 0))
}

func strandExpandTabs(s strand, c Call) Value {
	tab := s.in.IntOr(s.in.Bind(c, "tabsize?")[0], 8)
	s.in.payRunes(2 * len(s.text))
	out, column := strBuffer{in: s.in}, 0
	for rest := s.text; rest != ""; {
		r, size := s.first(rest)
		char := rest[:size]
		switch rest = rest[size:]; {
		case r == '\n' || r == '\r':
			column = 0
		case r != '\t':
			column++
		case tab > 0:
			char, column = s.in.repeatText(" ", tab-column%tab), 0
		default:
			continue
		}
		out.add(char)
	}
	return s.result(out.String())
}
