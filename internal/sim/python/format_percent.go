package python

import (
	"math"
	"strings"
)

// A percentFormat is the state of template % args.
type percentFormat struct {
	strand
	rest    string
	args    []Value // not yet used
	mapping Value   // nil if the operand cannot be one
	// unknown is the operand if it is opaque. It then stands for any number of arguments.
	unknown Value
}

func (s strand) percent(operand Value) string {
	p := percentFormat{strand: s, rest: s.text, args: []Value{operand}}
	if tuple, ok := Unwrap(operand).(*Tuple); ok {
		p.args = tuple.Items
	} else if operand.Type() == OpaqueType {
		p.args, p.mapping, p.unknown = nil, operand, operand
	} else if !s.accepts(operand) && operand.Type().Lookup("__getitem__") != nil {
		p.mapping = operand
	}
	out := strBuffer{in: s.in}
	for {
		literal, rest, found := strings.Cut(p.rest, "%")
		if out.add(literal); !found {
			break
		}
		s.in.Budget.Step(nativeSteps)
		if p.rest = rest; p.take("%") {
			out.add("%")
		} else {
			out.add(p.convert(p.parse()))
		}
	}
	if len(p.args) > 0 && p.mapping == nil {
		noun := "string"
		if s.str == nil {
			noun = "bytes"
		}
		s.in.Raise(TypeError, "not all arguments converted during %s formatting", noun)
	}
	return out.String()
}

func (p *percentFormat) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *percentFormat) takeAny(chars string) (taken string) {
	taken, p.rest = p.span(p.rest, false, func(r rune) bool { return strings.ContainsRune(chars, r) })
	return taken
}

func (p *percentFormat) next() (v Value) {
	if len(p.args) > 0 {
		v, p.args = p.args[0], p.args[1:]
	} else if v = p.unknown; v == nil {
		p.in.Raise(TypeError, "not enough arguments for format string")
	}
	return v
}

// lookUp reads a key up to its closing bracket, and makes its value the next argument.
func (p *percentFormat) lookUp() {
	if p.mapping == nil {
		p.in.Raise(TypeError, "format requires a mapping")
	}
	depth := 1
	key, rest := p.span(p.rest, false, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth > 0
	})
	if p.rest = rest; !p.take(")") {
		p.in.Raise(ValueError, "incomplete format key")
	}
	var name Value = &Bytes{Data: []byte(key)}
	if p.str != nil {
		name = &Str{Text: key, Origin: p.str.Origin}
	}
	p.args = []Value{p.in.Item(p.mapping, name)}
}

func (p *percentFormat) number() int {
	if !p.take("*") {
		return max(p.in.formatCount(p.takeAny("0123456789")), 0)
	}
	v := p.next()
	if AsBig(p.in.Known(v)) == nil {
		p.in.Raise(TypeError, "* wants int")
	}
	return max(p.in.Int(v), -math.MaxInt)
}

func (p *percentFormat) parse() formatSpec {
	if p.take("(") {
		p.lookUp()
	}
	flags := p.takeAny("-+ #0")
	f := formatSpec{alternate: strings.Contains(flags, "#"), width: p.number(), precision: -1}
	if p.take(".") {
		f.precision = max(p.number(), 0)
	}
	if strings.Contains(flags, "-") || f.width < 0 {
		f.align, f.width = "<", max(f.width, -f.width)
	} else if strings.Contains(flags, "0") {
		f.zero = true
	}
	if strings.Contains(flags, "+") {
		f.sign = "+"
	} else if strings.Contains(flags, " ") {
		f.sign = " "
	}
	_ = p.take("h") || p.take("l") || p.take("L")
	_, size := p.first(p.rest)
	if size == 0 {
		p.in.Raise(ValueError, "incomplete format")
	}
	f.kind, p.rest = p.rest[:size], p.rest[size:]
	return f
}

func (p *percentFormat) convert(f formatSpec) string {
	in, v := p.in, p.next()
	if v.Type() == OpaqueType {
		return in.TextOrMark(v)
	}
	if text, ok := p.asText(f.kind, v); ok {
		piece := strand{in: in, text: text}
		if p.str != nil {
			piece.str = Const(text)
		}
		return piece.clipAndAlign(f)
	}
	if f.zero {
		f.fill = "0"
	}
	switch f.kind {
	case "d", "i", "u":
		if _, ok := Unwrap(v).(Float); ok || !actsAsIndex(v) && v.Type().Lookup("__int__") != nil {
			v = in.Call(IntType, v)
		} else if !actsAsIndex(v) {
			in.Raise(TypeError, "%%%s format: a real number is required, not %s", f.kind, v.Type().Name)
		}
		f.kind = "d"
		return in.formatWhole(in.Big(v), f)
	case "o", "x", "X":
		if !actsAsIndex(v) {
			in.Raise(TypeError, "%%%s format: an integer is required, not %s", f.kind, v.Type().Name)
		}
		return in.formatWhole(in.Big(v), f)
	case "e", "E", "f", "F", "g", "G":
		return in.formatFloat(v, f)
	}
	code, _ := p.first(f.kind)
	at := p.count(p.text[:len(p.text)-len(p.rest)]) - 1
	if code < ' ' || code > '~' {
		f.kind = "?"
	}
	in.Raise(ValueError, "unsupported format character '%s' (%#x) at index %d", f.kind, max(code, -code), at)
	return ""
}

func (p *percentFormat) asText(kind string, v Value) (text string, ok bool) {
	switch in, isStr := p.in, p.str != nil; {
	case kind == "c":
		return p.char(v), true
	case kind == "s" && isStr:
		return in.Str(v), true
	case kind == "r" && isStr:
		return in.Repr(v), true
	case kind == "r", kind == "a":
		return in.ASCII(v), true
	case kind == "s", kind == "b" && !isStr:
		if !p.accepts(v) {
			class := v.Type()
			if v = in.Special(v, "__bytes__"); v == nil {
				in.Raise(TypeError, "%%b requires a bytes-like object, or an object that implements __bytes__, not '%s'", class.Name)
			}
		}
		return p.read(v), true
	}
	return "", false
}

func (p *percentFormat) char(v Value) string {
	switch {
	case p.accepts(v) && p.count(p.read(v)) == 1:
		return p.read(v)
	case !actsAsIndex(v):
		p.in.Raise(TypeError, "%%c requires int or char")
	case p.str != nil:
		return p.in.formatChar(v)
	}
	p.in.Decoded("character codes")
	return string([]byte{p.in.byteValue(v, "byte")})
}
