package python

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// A formatSpec is a parsed format specification. A part that is absent is empty, or -1.
type formatSpec struct {
	fill, align, sign, grouping, kind string
	noNegativeZero, alternate, zero   bool
	width, precision                  int
}

// formatSteps is the price of formatting one value, before its size.
const formatSteps = 10

var formatSpecPattern = regexp.MustCompile(`(?s)^(?:(.)?([<>=^]))?([-+ ]?)(z?)(#?)(0?)(\d*)([,_]?)(\.\d*)?(.?)$`)

func builtinFormat(in *Interp, c Call) Value {
	args, spec := in.Bind(c, "value", "format_spec?"), ""
	if args[1] != nil {
		spec = in.Text(args[1])
	}
	return in.NewStr(in.Format(args[0], spec))
}

// formattedBy defines __format__.
func formattedBy(format func(*Interp, Value, formatSpec) string) func(*Type) {
	return func(t *Type) {
		t.Methods(Natives{"__format__": func(in *Interp, c Call) Value {
			spec := in.Text(in.Bind(c, "format_spec")[0])
			if spec == "" {
				return in.NewStr(in.Str(c.Receiver))
			}
			return in.NewStr(format(in, c.Receiver, in.parseFormatSpec(spec, c.Receiver)))
		}})
	}
}

func (in *Interp) parseFormatSpec(text string, v Value) formatSpec {
	in.Budget.Step(formatSteps + 2*len(text))
	m := formatSpecPattern.FindStringSubmatch(text)
	if m == nil {
		in.Raise(ValueError, "Invalid format specifier '%s' for object of type '%s'", text, v.Type().Name)
	}
	f := formatSpec{
		fill: m[1], align: m[2], sign: m[3], noNegativeZero: m[4] != "", alternate: m[5] != "", zero: m[6] != "",
		width: in.formatCount(m[7]), grouping: m[8], precision: in.formatCount(strings.TrimPrefix(m[9], ".")), kind: m[10],
	}
	if m[9] == "." {
		in.Raise(ValueError, "Format specifier missing precision")
	}
	if f.grouping != "" && !strings.Contains("deEfFgG%", f.kind) && (f.grouping != "_" || !strings.Contains("boxX", f.kind)) {
		in.Raise(ValueError, "Cannot specify '%s' with '%s'.", f.grouping, f.kind)
	}
	if f.zero = f.zero && f.fill == ""; f.zero {
		f.fill = "0"
	}
	return f
}

func (in *Interp) formatCount(digits string) int {
	if digits == "" {
		return -1
	}
	n, err := strconv.Atoi(digits)
	if err != nil {
		in.Raise(ValueError, "Too many decimal digits in format string")
	}
	return n
}

func (in *Interp) unknownFormatCode(f formatSpec, v Value) {
	in.Raise(ValueError, "Unknown format code '%s' for object of type '%s'", f.kind, v.Type().Name)
}

func (in *Interp) formatStr(v Value, f formatSpec) string {
	switch {
	case f.kind != "" && f.kind != "s":
		in.unknownFormatCode(f, v)
	case f.grouping != "":
		in.Raise(ValueError, "Cannot specify '%s' with 's'.", f.grouping)
	case f.sign == " ":
		in.Raise(ValueError, "Space not allowed in string format specifier")
	case f.sign != "":
		in.Raise(ValueError, "Sign not allowed in string format specifier")
	case f.alternate:
		in.Raise(ValueError, "Alternate form (#) not allowed in string format specifier")
	case f.align == "=":
		in.Raise(ValueError, "'=' alignment not allowed in string format specifier")
	}
	f.align = cmp.Or(f.align, "<")
	return in.strandOf(Const(in.Text(v))).clipAndAlign(f)
}

func (s strand) clipAndAlign(f formatSpec) string {
	text := s.text
	if f.precision >= 0 {
		text = s.between(0, min(f.precision, s.length()))
	}
	if f.width <= 0 {
		return text
	}
	return s.in.formatAlign(text, s.count(text), f)
}

// formatAlign pads text, which has this many characters, to the width.
func (in *Interp) formatAlign(text string, length int, f formatSpec) string {
	missing := max(max(f.width, 0)-length, 0)
	left := missing
	switch f.align {
	case "<":
		left = 0
	case "^":
		left = missing / 2
	}
	return in.padText(text, cmp.Or(f.fill, " "), left, missing-left)
}
