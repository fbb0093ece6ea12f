package python

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/text/pyjson"
)

// floatExactSteps is the price of working with a float's exact value.
const floatExactSteps = 40

func defineFloat(t *Type) {
	itself := func(_ *Interp, c Call) Value { return c.Self }
	t.Constructor(constructFloat).Comparisons(floatCompare).Methods(Natives{
		"__repr__": func(in *Interp, c Call) Value { return in.NewStr(pyjson.FloatRepr(in.Float(c.Self))) },
		"__hash__": func(in *Interp, c Call) Value { return floatHash(in.Float(c.Self)) },
		"__bool__": func(_ *Interp, c Call) Value { return Bool(c.Self != Float(0)) },
		"__neg__":  func(_ *Interp, c Call) Value { return -c.Self.(Float) },
		"__abs__":  func(in *Interp, c Call) Value { return Float(math.Abs(in.Float(c.Self))) },
		"__pos__":  itself, "__float__": itself, "conjugate": itself,
		"__int__": floatToInt(math.Trunc), "__trunc__": floatToInt(math.Trunc),
		"__floor__": floatToInt(math.Floor), "__ceil__": floatToInt(math.Ceil),
		"__round__": floatRound, "as_integer_ratio": floatRatio, "hex": floatHex,
		"is_integer": func(in *Interp, c Call) Value { return Bool(in.Float(c.Self)-math.Trunc(in.Float(c.Self)) == 0) },
	}).ClassMethods(Natives{"fromhex": floatFromHex}).Getters(Getters{
		"real": func(_ *Interp, self Value) Value { return self },
		"imag": func(*Interp, Value) Value { return Float(0) },
	})
}

func constructFloat(in *Interp, c Call) Value {
	v := in.bindPositional(c, "x?")[0]
	if v == nil {
		return Float(0)
	}
	if text, ok := in.numeralText(v); ok {
		f, ok := in.floatParse(text)
		if !ok {
			in.Raise(ValueError, "could not convert string to float: %s", in.Repr(v))
		}
		return Float(f)
	}
	result := in.Special(v, "__float__")
	if result == nil {
		result = in.specialOr(v, "__index__", "float() argument must be a string or a real number, not '%s'")
	}
	return Float(in.Float(result))
}

func (in *Interp) floatParse(text string) (float64, bool) {
	in.Budget.Floats(text)
	if strings.EqualFold(text, "-nan") || strings.EqualFold(text, "+nan") {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, !errors.Is(err, strconv.ErrSyntax) && !strings.ContainsAny(text, "xX")
}

func floatFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

func floatHash(f float64) Int {
	switch {
	case math.IsNaN(f):
		return 0
	case math.IsInf(f, 0):
		return Int(math.Copysign(314159, f))
	}
	fraction, exponent := math.Frexp(f)
	return numberHash(big.NewInt(int64(fraction*(1<<53))), exponent-53)
}

func floatCompare(in *Interp, op py.Operator, self, other Value) Value {
	x := in.Float(self)
	y, isFloat := other.(Float)
	n := in.intOperand(other)
	switch {
	case !isFloat && n == nil:
		return NotImplemented
	case math.IsNaN(x) || math.IsNaN(float64(y)):
		return Bool(op == py.NotEq)
	case !isFloat:
		return Ordered(op, big.NewFloat(x).Cmp(new(big.Float).SetInt(n)))
	case Float(x) < y:
		return Ordered(op, -1)
	case Float(x) > y:
		return Ordered(op, 1)
	}
	return Ordered(op, 0)
}

// floatExact returns f as a fraction, on its way to becoming target.
func (in *Interp) floatExact(f float64, target, nan, infinity string) *big.Rat {
	if math.IsNaN(f) {
		in.Raise(ValueError, "cannot convert %s to %s", nan, target)
	}
	if math.IsInf(f, 0) {
		in.Raise(OverflowError, "cannot convert %s to %s", infinity, target)
	}
	in.Budget.Step(floatExactSteps)
	return new(big.Rat).SetFloat64(f)
}

func floatToInt(round func(float64) float64) Native {
	return func(in *Interp, c Call) Value {
		f := round(in.Float(c.Self))
		if math.Abs(f) < 1<<62 {
			return Int(f)
		}
		return in.NewInt(in.floatExact(f, "integer", "float NaN", "float infinity").Num())
	}
}

func floatRatio(in *Interp, c Call) Value {
	exact := in.floatExact(in.Float(c.Self), "integer ratio", "NaN", "Infinity")
	return in.NewTuple(in.NewInt(exact.Num()), in.NewInt(exact.Denom()))
}

func floatRound(in *Interp, c Call) Value {
	const mostDigits = 400 // past this, either way, no float has a digit
	f, places := in.Float(c.Self), in.Bind(c, "ndigits?")[0]
	if !Given(places) {
		return floatToInt(math.RoundToEven)(in, c)
	}
	digits := max(-mostDigits, min(in.Int(places), mostDigits))
	if !floatFinite(f) {
		return c.Self
	}
	in.Budget.Step(2*floatExactSteps + max(digits, -digits))
	scaled, _ := new(big.Rat).SetString("1e" + strconv.Itoa(digits))
	scaled.Mul(scaled, new(big.Rat).SetFloat64(f))
	rounded, err := strconv.ParseFloat(in.intNearestQuotient(scaled.Num(), scaled.Denom()).String()+"e"+strconv.Itoa(-digits), 64)
	if err != nil {
		in.Raise(OverflowError, "rounded value too large to represent")
	}
	return Float(math.Copysign(rounded, f))
}

func floatHex(in *Interp, c Call) Value {
	f, digits := in.Float(c.Self), 13
	if !floatFinite(f) {
		return in.NewStr(pyjson.FloatRepr(f))
	} else if f == 0 {
		digits = 1
	}
	return in.NewStr(strings.NewReplacer("p+0", "p+", "p-0", "p-").Replace(strconv.FormatFloat(f, 'x', digits, 64)))
}

func floatFromHex(in *Interp, c Call) Value {
	text := in.Text(in.Bind(c, "string")[0])
	in.Budget.Step(len(text))
	text = strings.ToLower(strings.TrimSpace(text))
	if f, ok := in.floatParse(text); ok && strings.Contains(text, "n") {
		return Float(f)
	}
	digits := strings.TrimLeft(text, "+-")
	text = text[:len(text)-len(digits)] + "0x" + strings.TrimPrefix(digits, "0x")
	if !strings.Contains(text, "p") {
		text += "p0"
	}
	f, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrRange) {
		in.Raise(OverflowError, "hexadecimal value too large to represent as a float")
	} else if err != nil {
		in.Raise(ValueError, "invalid hexadecimal floating-point string")
	}
	return Float(f)
}
