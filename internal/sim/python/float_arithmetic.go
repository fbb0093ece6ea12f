package python

import (
	"math"
	"math/big"

	"antlion/internal/sim/python/libm"
)

func defineFloatArithmetic(t *Type) {
	for name, op := range map[string]func(in *Interp, x, y float64) Value{
		"add": func(_ *Interp, x, y float64) Value { return Float(x + y) },
		"sub": func(_ *Interp, x, y float64) Value { return Float(x - y) },
		"mul": func(_ *Interp, x, y float64) Value { return Float(x * y) },
		"pow": (*Interp).floatPower,
		"truediv": func(in *Interp, x, y float64) Value {
			if y == 0 {
				in.Raise(ZeroDivisionError, "float division by zero")
			}
			return Float(x / y)
		},
		"floordiv": func(in *Interp, x, y float64) Value {
			quotient, _ := in.floatDivMod(x, y, "float floor division by zero")
			return quotient
		},
		"mod": func(in *Interp, x, y float64) Value {
			complaint := "float modulo by zero"
			if in.Minor < 13 {
				complaint = "float modulo"
			}
			_, remainder := in.floatDivMod(x, y, complaint)
			return remainder
		},
		"divmod": func(in *Interp, x, y float64) Value {
			quotient, remainder := in.floatDivMod(x, y, "float divmod()")
			return in.NewTuple(quotient, remainder)
		},
	} {
		t.Methods(numberOperator(name, func(in *Interp, a, b Value) Value {
			if !numberIsReal(a) || !numberIsReal(b) {
				return NotImplemented
			}
			return op(in, in.Float(a), in.Float(b))
		}))
	}
}

func numberIsReal(v Value) bool {
	switch v.(type) {
	case Float, Int, Bool, BigInt:
		return true
	}
	return false
}

func (in *Interp) floatDivMod(x, y float64, complaint string) (quotient, remainder Float) {
	if y == 0 {
		in.Raise(ZeroDivisionError, "%s", complaint)
	}
	in.Budget.Step(libm.ModSteps(x, y))
	mod := libm.Mod(x, y)
	div := math.Round((x - mod) / y)
	if mod != 0 && (mod < 0) != (y < 0) {
		mod, div = mod+y, div-1
	}
	return Float(math.Copysign(div, x/y)), Float(math.Copysign(mod, y))
}

func (in *Interp) floatPower(x, y float64) Value {
	finite := floatFinite(x) && floatFinite(y)
	switch {
	case finite && x == 0 && y < 0:
		in.Raise(ZeroDivisionError, "0.0 cannot be raised to a negative power")
	case finite && x < 0 && y != math.Trunc(y):
		return in.complexPower(complex(x, 0), complex(y, 0))
	}
	result := math.Pow(x, y)
	if finite && math.IsInf(result, 0) {
		in.Throw(in.NewException(OverflowError, Int(34), Const("Numerical result out of range")))
	}
	if finite && result != 0 && y == math.Trunc(y) && math.Abs(y) > 2 {
		in.Budget.Step(floatExactSteps + math.Ilogb(y)*8)
		result = floatWholePower(x, y)
	} else if y != math.Trunc(y) {
		in.Budget.Step(libm.Steps)
		result = libm.Pow(x, y)
	}
	return Float(result)
}

// floatWholePower rounds only once, as C's pow does and math.Pow does not.
func floatWholePower(x, y float64) float64 {
	const precision = 192
	result, square := big.NewFloat(1).SetPrec(precision), big.NewFloat(x).SetPrec(precision)
	for n := uint64(min(math.Abs(y), 1<<63)); n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if y < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	f, _ := result.Float64()
	return f
}
