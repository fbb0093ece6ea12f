package python

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"antlion/internal/text/pyjson"
)

const defaultPrecision = 6

var formatBases = map[string]int{"": 10, "d": 10, "n": 10, "b": 2, "o": 8, "x": 16, "X": 16}

// integerIn returns bin, oct or hex.
func integerIn(kind string) Native {
	return func(in *Interp, c Call) Value {
		return in.NewStr(in.formatWhole(in.Big(in.Bind(c, "number")[0]), formatSpec{kind: kind, alternate: true}))
	}
}

func (in *Interp) formatInt(v Value, f formatSpec) string {
	switch {
	case f.kind != "" && strings.Contains("eEfFgG%", f.kind):
		return in.formatFloat(v, f)
	case f.kind != "c" && formatBases[f.kind] == 0:
		in.unknownFormatCode(f, v)
	case f.precision >= 0:
		in.Raise(ValueError, "Precision not allowed in integer format specifier")
	case f.kind == "c":
		return in.formatAlign(in.formatChar(v), 1, f)
	}
	return in.formatWhole(in.Big(v), f)
}

func (in *Interp) formatChar(v Value) string {
	code := in.Int(v)
	if code < 0 || code > unicode.MaxRune {
		in.Raise(OverflowError, "%%c arg not in range(0x110000)")
	}
	in.Decoded("character codes")
	return runeText(rune(code))
}

// formatWhole takes the precision as the least number of digits, as % does.
func (in *Interp) formatWhole(n *big.Int, f formatSpec) string {
	base, prefix, group := formatBases[f.kind], "", 3
	var digits string
	if base == 10 {
		digits = in.Repr(in.NewInt(n)) // which applies the limit on digits
	} else {
		in.payRunes(n.BitLen())
		digits, group = n.Text(base), 4
		if f.alternate {
			prefix = "0" + f.kind
		}
	}
	if digits = strings.TrimPrefix(digits, "-"); f.kind == "X" {
		digits = strings.ToUpper(digits)
	}
	digits = in.padText(digits, "0", f.precision-len(digits), 0)
	return in.layOutNumber(f.signFor(n.Sign() < 0)+prefix, digits, "", group, f)
}

func (f formatSpec) signFor(negative bool) string {
	if negative {
		return "-"
	}
	return strings.TrimPrefix(f.sign, "-")
}

// layOutNumber groups the digits, and pads the whole.
func (in *Interp) layOutNumber(prefix, digits, suffix string, group int, f formatSpec) string {
	if f.align == "" && f.zero {
		f.align = "="
	}
	room := f.width - len(prefix) - len(suffix)
	if f.grouping != "" && digits != "" {
		if f.align == "=" && f.fill == "0" && room > 0 {
			digits = in.padText(digits, "0", room-(room-1)/(group+1)-len(digits), 0)
		}
		digits = in.groupDigits(digits, f.grouping, group)
	}
	length := len(prefix) + len(digits) + len(suffix)
	if f.align == "=" {
		return prefix + in.formatAlign(digits+suffix, length, f)
	}
	return in.formatAlign(prefix+digits+suffix, length, f)
}

func (in *Interp) groupDigits(digits, separator string, group int) string {
	in.payRunes(len(digits))
	out := strBuffer{in: in}
	first := (len(digits)-1)%group + 1
	out.add(digits[:first])
	for rest := digits[first:]; rest != ""; rest = rest[group:] {
		out.add(separator)
		out.add(rest[:group])
	}
	return out.String()
}

func (in *Interp) formatFloat(v Value, f formatSpec) string {
	if !strings.Contains("eEfFgGn%", f.kind) {
		in.unknownFormatCode(f, v)
	}
	x := in.Float(v)
	text := in.floatDigits(math.Abs(x), f)
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	negative := math.Signbit(x) && !math.IsNaN(x) && (!f.noNegativeZero || strings.Trim(mantissa, "0.%") != "")
	suffix := strings.TrimLeft(text, "0123456789")
	return in.layOutNumber(f.signFor(negative), text[:len(text)-len(suffix)], suffix, 3, f)
}

// floatDigits writes x, which is not negative, without padding.
func (in *Interp) floatDigits(x float64, f formatSpec) string {
	kind, precision, suffix := strings.ToLower(f.kind), f.precision, ""
	if kind == "%" {
		x, kind, suffix = x*100, "f", "%"
	}
	if precision < 0 {
		precision = defaultPrecision
	}
	// Exact digits take longer the larger the exponent is.
	_, exponent := math.Frexp(x)
	in.Afford(precision, 8)
	in.Budget.Step(formatSteps + precision/runesPerStep + max(exponent, -exponent))
	var text string
	switch {
	case math.IsInf(x, 0):
		text, f.alternate = "inf", false
	case math.IsNaN(x):
		text, f.alternate = "nan", false
	case kind == "" && f.precision < 0:
		text = pyjson.FloatRepr(x)
	case kind == "e" || kind == "f":
		text = strconv.FormatFloat(x, kind[0], precision, 64)
	default:
		text = generalFloatDigits(x, max(precision, 1), f)
	}
	if f.alternate && !strings.Contains(text, ".") {
		mantissa, _, _ := strings.Cut(text, "e")
		text = mantissa + "." + text[len(mantissa):]
	}
	if f.kind != strings.ToLower(f.kind) {
		text = strings.ToUpper(text)
	}
	return text + suffix
}

// generalFloatDigits is the format "g", or no format with a precision.
func generalFloatDigits(x float64, precision int, f formatSpec) string {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	suffix, limit := "e"+power, precision
	if f.kind == "" {
		limit-- // leaving room for the ".0"
	}
	if exponent >= -4 && exponent < limit {
		mantissa, suffix = strconv.FormatFloat(x, 'f', precision-1-exponent, 64), ""
	}
	if !f.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if f.kind == "" && suffix == "" && !strings.Contains(mantissa, ".") {
		suffix = ".0"
	}
	return mantissa + suffix
}

func (in *Interp) formatComplex(v Value, f formatSpec) string {
	z, ok := Unwrap(v).(Complex)
	switch {
	case !ok || !strings.Contains("eEfFgGn", f.kind):
		in.unknownFormatCode(f, v)
	case f.fill == "0":
		in.Raise(ValueError, "Zero padding is not allowed in complex format specifier")
	case f.align == "=":
		in.Raise(ValueError, "'=' alignment flag is not allowed in complex format specifier")
	}
	part := func(x float64, sign string) string {
		spec := f
		spec.width, spec.sign = 0, sign
		if f.precision < 0 && f.kind == "" {
			return strings.TrimSuffix(in.formatFloat(Float(x), spec), ".0")
		}
		spec.kind = cmp.Or(f.kind, "g")
		return in.formatFloat(Float(x), spec)
	}
	text := part(real(z), f.sign) + part(imag(z), "+") + "j"
	if f.kind == "" && math.Float64bits(real(z)) == 0 {
		text = part(imag(z), f.sign) + "j"
	} else if f.kind == "" {
		text = "(" + text + ")"
	}
	return in.formatAlign(text, len(text), f)
}
