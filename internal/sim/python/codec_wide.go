package python

import (
	"cmp"
	"encoding/base64"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	byteOrderMark = 0xFEFF
	base64Digits  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
)

// A wideCodec is UTF-16 or UTF-32. Its order is "le", "be", or empty if a mark gives it.
type wideCodec struct {
	size  int
	order string
}

func newWideCodec(size int, order string) codec {
	w := wideCodec{size, order}
	return codec{w.name(), wideCodec{size: size}.name(), w.encode, w.decode}
}

func (w wideCodec) name() string {
	return strings.TrimSuffix("utf-"+strconv.Itoa(8*w.size)+"-"+w.order, "-")
}

// shift is where a unit's nth byte belongs.
func (w wideCodec) shift(n int) int {
	if w.order == "be" {
		n = w.size - 1 - n
	}
	return 8 * n
}

func (w wideCodec) put(t *transcoder, r rune) {
	if w.size == 2 && r > 0xFFFF {
		var high rune
		high, r = utf16.EncodeRune(r)
		w.put(t, high)
	}
	for n := range w.size {
		t.addByte(r >> w.shift(n))
	}
}

// unit returns the first unit of data, or -1 if that is too short.
func (w wideCodec) unit(data string) (r rune) {
	if len(data) < w.size {
		return -1
	}
	for n := range w.size {
		r |= rune(data[n]) << w.shift(n)
	}
	return r
}

func (w wideCodec) encode(t *transcoder, _ string) {
	if w.order == "" {
		w.put(t, byteOrderMark)
	}
	t.encodeEach("surrogates not allowed", func(r rune) bool {
		if t.allows(r) {
			w.put(t, r)
		}
		return t.allows(r)
	})
}

func (w wideCodec) decode(t *transcoder, data string) {
	t.in.payRunes(len(data))
	at := 0
	for _, order := range []string{"le", "be"} {
		if w.order == "" && (wideCodec{w.size, order}).unit(data) == byteOrderMark {
			w.order, at = order, w.size
		}
	}
	w.order = cmp.Or(w.order, "le")
	t.name = w.name()
	for at < len(data) {
		r, size, problem := w.next(data[at:])
		if problem == "" || utf16.IsSurrogate(r) && t.allows(r) {
			t.addRune(r)
		} else {
			t.undecodable(at, at+size, problem)
		}
		at += size
	}
}

func (w wideCodec) next(data string) (r rune, size int, problem string) {
	switch r = w.unit(data); {
	case len(data) < w.size:
		return r, len(data), "truncated data"
	case r < 0 || r > unicode.MaxRune:
		return r, w.size, "code point not in range(0x110000)"
	case !utf16.IsSurrogate(r):
		return r, w.size, ""
	case w.size == 4:
		return r, w.size, "code point in surrogate code point range(0xd800, 0xe000)"
	case r >= 0xDC00:
		return r, w.size, "illegal encoding"
	case len(data) < 2*w.size:
		return r, len(data), "unexpected end of data"
	}
	if pair := utf16.DecodeRune(r, w.unit(data[w.size:])); pair != unicode.ReplacementChar {
		return pair, 2 * w.size, ""
	}
	return r, w.size, "illegal UTF-16 surrogate"
}

func directInUTF7(r rune) bool {
	return r >= ' ' && r < '~' && r != '\\' || r == '\t' || r == '\n' || r == '\r'
}

func encodeUTF7(t *transcoder, text string) {
	s := t.in.strandOf(Const(text))
	for rest := text; rest != ""; {
		t.in.Budget.Step(1)
		var run string
		run, rest = s.span(rest, false, directInUTF7)
		t.add(strings.ReplaceAll(run, "+", "+-"))
		if rest == "" {
			return
		}
		run, rest = s.span(rest, false, func(r rune) bool { return r == '+' || !directInUTF7(r) })
		units := transcoder{strBuffer{in: t.in}, "", "surrogatepass", run}
		wideCodec{2, "be"}.encode(&units, run)
		t.add("+" + base64.RawStdEncoding.EncodeToString(units.data))
		if rest == "" || strings.IndexByte(base64Digits+"-", rest[0]) >= 0 {
			t.add("-")
		}
	}
}

func decodeUTF7(t *transcoder, data string) {
	t.in.payRunes(2 * len(data))
	for at := 0; at < len(data); {
		switch b := data[at]; {
		case b == '+':
			at = t.decodeShifted(at)
			continue
		case b >= utf8.RuneSelf:
			t.undecodable(at, at+1, "unexpected special character")
		default:
			t.addByte(rune(b))
		}
		at++
	}
}

// decodeShifted reads the base64 that a plus sign opens, and returns its end.
func (t *transcoder) decodeShifted(start int) (end int) {
	t.in.Budget.Step(nativeSteps)
	rest := strings.TrimLeft(t.input[start+1:], base64Digits)
	end = len(t.input) - len(rest)
	digits, dash := t.input[start+1:end], strings.HasPrefix(rest, "-")
	data, err := base64.RawStdEncoding.DecodeString(digits)
	problem := ""
	switch partial := err != nil || len(data)%2 != 0; {
	case partial && rest == "":
		problem = "unterminated shift sequence"
	case partial:
		problem = "partial character in shift sequence"
	case digits == "" && dash:
		t.add("+")
	case digits == "" && rest != "":
		problem = "ill-formed sequence"
	}
	if dash || problem != "" && rest != "" {
		end++
	}
	units := transcoder{strBuffer{in: t.in}, "", "surrogatepass", string(data[:len(data)-len(data)%2])}
	wideCodec{2, "be"}.decode(&units, units.input)
	t.add(units.String())
	if problem != "" {
		t.undecodable(start, end, problem)
	}
	return end
}
