package pysyntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// decoder turns the text of a literal into its value. It keeps a bad escape as written and notes the first.
type decoder struct {
	quoting
	text    string
	out     []byte
	problem string
}

// decodeLiteral appends the value of text to out.
func decodeLiteral(out []byte, text string, q quoting) (value []byte, problem string) {
	d := decoder{quoting: q, text: text, out: out}
	if q.bytes && !isASCII(text) {
		d.problem = "bytes can only contain ASCII literal characters"
	}
	for i := 0; i < len(text); {
		i = d.step(i)
	}
	return d.out, d.problem
}

// step decodes what starts at offset i and returns the offset after it.
func (d *decoder) step(i int) int {
	switch c := d.text[i]; {
	case c == '\\' && !d.raw && i+1 < len(d.text):
		return d.escape(i)
	case c == '\r':
		d.out = append(d.out, '\n')
		return d.skipLineFeed(i + 1)
	case d.formatted && (c == '{' || c == '}'):
		d.out = append(d.out, c)
		return i + 2 // the scanner lets only doubled braces through
	case c >= utf8.RuneSelf && !d.bytes:
		r, size := utf8.DecodeRuneInString(d.text[i:])
		if size == 1 && d.problem == "" {
			d.problem = undecodable(c, i)
		}
		d.out = utf8.AppendRune(d.out, r)
		return i + size
	default:
		d.out = append(d.out, c)
		return i + 1
	}
}

func (d *decoder) skipLineFeed(i int) int {
	if strings.HasPrefix(d.text[i:], "\n") {
		return i + 1
	}
	return i
}

func (d *decoder) escape(i int) int {
	c := d.text[i+1]
	if simple := strings.IndexByte(`\'"abfnrtv`, c); simple >= 0 {
		d.out = append(d.out, "\\'\"\a\b\f\n\r\t\v"[simple])
		return i + 2
	}
	switch {
	case c == '\n':
		return i + 2
	case c == '\r':
		return d.skipLineFeed(i + 2)
	case digitValue(c) < 8:
		value, end := d.digits(i+1, 3, 8)
		d.appendCode(value)
		return end
	case c == 'x':
		return d.hexEscape(i, `\xXX`)
	case c == 'u' && !d.bytes:
		return d.hexEscape(i, `\uXXXX`)
	case c == 'U' && !d.bytes:
		return d.hexEscape(i, `\UXXXXXXXX`)
	case c == 'N' && !d.bytes:
		return d.namedEscape(i)
	}
	d.out = append(d.out, '\\')
	return i + 1
}

func (d *decoder) digits(start, count, base int) (value int64, end int) {
	for end = start; end < min(start+count, len(d.text)) && digitValue(d.text[end]) < base; end++ {
		value = value*int64(base) + int64(digitValue(d.text[end]))
	}
	return value, end
}

func (d *decoder) hexEscape(i int, form string) int {
	value, end := d.digits(i+2, len(form)-2, 16)
	switch {
	case end-i < len(form):
		return d.badEscape(i, end, "truncated "+form+" escape")
	case value > unicode.MaxRune:
		return d.badEscape(i, end, "illegal Unicode character")
	}
	d.appendCode(value)
	return end
}

func (d *decoder) namedEscape(i int) int {
	const malformed = `malformed \N character escape`
	rest, ok := strings.CutPrefix(d.text[i+2:], "{")
	if !ok {
		return d.badEscape(i, i+2, malformed)
	}
	name, _, closed := strings.Cut(rest, "}")
	end := i + len(`\N{`) + len(name)
	if !closed || name == "" {
		return d.badEscape(i, end, malformed)
	}
	r, ok := runeNamed(name)
	if !ok {
		return d.badEscape(i, end+1, "unknown Unicode character name")
	}
	d.appendCode(int64(r))
	return end + 1
}

func (d *decoder) badEscape(start, end int, reason string) int {
	switch {
	case d.problem != "":
	case d.bytes:
		d.problem = fmt.Sprintf(`(value error) invalid \x escape at position %d`, start)
	default:
		d.problem = fmt.Sprintf("(unicode error) 'unicodeescape' codec can't decode bytes in position %d-%d: %s",
			start, end-1, reason)
	}
	d.out = append(d.out, strings.ToValidUTF8(d.text[start:end], "\ufffd")...)
	return end
}

func (d *decoder) appendCode(code int64) {
	switch r := rune(code); {
	case d.bytes:
		d.out = append(d.out, byte(r))
	case utf16.IsSurrogate(r):
		d.out = append(d.out, 0xE0|byte(r>>12), 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	default:
		d.out = utf8.AppendRune(d.out, r)
	}
}
