package python

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote returns the repr of a str with this text.
func (in *Interp) Quote(text string) string { return in.strandOf(Const(text)).quoted() }

func (s strand) quoted() string {
	s.in.payRunes(len(s.text))
	out, quote := strBuffer{in: s.in}, '\''
	if strings.Contains(s.text, "'") && !strings.Contains(s.text, `"`) {
		quote = '"'
	}
	if s.str == nil {
		out.add("b")
	}
	out.addRune(quote)
	for rest := s.text; rest != ""; {
		r, size := s.first(rest)
		switch rest = rest[size:]; {
		case r == quote:
			out.addRune('\\')
			out.addRune(r)
		case r < utf8.RuneSelf || !unicode.IsPrint(r):
			out.addEscaped(max(r, -r))
		default:
			out.addRune(r)
		}
	}
	out.addRune(quote)
	return out.String()
}

// addEscaped adds r as a literal would spell it in ASCII.
func (b *strBuffer) addEscaped(r rune) {
	if r >= ' ' && r <= '~' && r != '\\' {
		b.addRune(r)
	} else if i := strings.IndexRune("\\\n\r\t", r); i >= 0 {
		b.add(`\\\n\r\t`[2*i : 2*i+2])
	} else {
		b.addCode(r)
	}
}

// addCode adds r as \xhh, \uhhhh or \Uhhhhhhhh.
func (b *strBuffer) addCode(r rune) {
	prefix, bits := `\U`, 32
	if r <= 0xFF {
		prefix, bits = `\x`, 8
	} else if r <= 0xFFFF {
		prefix, bits = `\u`, 16
	}
	b.add(prefix)
	for shift := bits - 4; shift >= 0; shift -= 4 {
		b.data = append(b.data, "0123456789abcdef"[r>>shift&0xF])
	}
}

// ASCII is like Repr, for ascii(v).
func (in *Interp) ASCII(v Value) string {
	return string(in.Encode(in.Repr(v), "ascii", "backslashreplace"))
}
