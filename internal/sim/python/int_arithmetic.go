package python

import (
	"math"
	"math/big"
)

// intWordProductsPerStep is how many 64-bit multiplications a step pays for.
const intWordProductsPerStep = 16

func defineIntArithmetic(t *Type) {
	for name, op := range map[string]func(in *Interp, x, y *big.Int) Value{
		"add": intLinear((*big.Int).Add), "sub": intLinear((*big.Int).Sub),
		"and": intLinear((*big.Int).And), "or": intLinear((*big.Int).Or), "xor": intLinear((*big.Int).Xor),
		"mul": (*Interp).intMultiply, "truediv": (*Interp).intTrueDivide, "pow": (*Interp).intPower,
		"lshift": (*Interp).intShiftLeft, "rshift": (*Interp).intShiftRight,
		"floordiv": func(in *Interp, x, y *big.Int) Value {
			quotient, _ := in.intDivMod(x, y, "division or modulo")
			return in.NewInt(quotient)
		},
		"mod": func(in *Interp, x, y *big.Int) Value {
			operation := "modulo"
			if in.Minor < 11 {
				operation = "division or modulo"
			}
			_, remainder := in.intDivMod(x, y, operation)
			return in.NewInt(remainder)
		},
		"divmod": func(in *Interp, x, y *big.Int) Value {
			quotient, remainder := in.intDivMod(x, y, "division or modulo")
			return in.NewTuple(in.NewInt(quotient), in.NewInt(remainder))
		},
	} {
		t.Methods(numberOperator(name, func(in *Interp, a, b Value) Value {
			if x, y := in.intOperand(a), in.intOperand(b); x != nil && y != nil {
				return op(in, x, y)
			}
			return NotImplemented
		}))
	}
	t.Methods(Natives{"__pow__": intPow})
}

// numberOperator returns the plain and reflected methods of a binary operator.
func numberOperator(name string, op func(in *Interp, a, b Value) Value) Natives {
	return Natives{
		"__" + name + "__":  func(in *Interp, c Call) Value { return op(in, c.Self, in.Known(in.Bind(c, "other")[0])) },
		"__r" + name + "__": func(in *Interp, c Call) Value { return op(in, in.Known(in.Bind(c, "other")[0]), c.Self) },
	}
}

func intLinear(op func(z, x, y *big.Int) *big.Int) func(in *Interp, x, y *big.Int) Value {
	return func(in *Interp, x, y *big.Int) Value { return in.NewInt(op(new(big.Int), x, y)) }
}

func intProductSteps(xBits, yBits int) int {
	return 1 + (xBits/64+1)*(yBits/64+1)/intWordProductsPerStep
}

// intPayProduct pays for multiplying or dividing numbers of these sizes.
func (in *Interp) intPayProduct(xBits, yBits int) { in.Budget.Step(intProductSteps(xBits, yBits)) }

func (in *Interp) intMultiply(x, y *big.Int) Value {
	if x.BitLen()+y.BitLen() > MaxIntBits+1 {
		in.OutOfMemory()
	}
	in.intPayProduct(x.BitLen(), y.BitLen())
	return in.NewInt(new(big.Int).Mul(x, y))
}

// intDivMod rounds the quotient down. operation names it if y is zero.
func (in *Interp) intDivMod(x, y *big.Int, operation string) (quotient, remainder *big.Int) {
	if y.Sign() == 0 {
		in.Raise(ZeroDivisionError, "integer %s by zero", operation)
	}
	in.intPayProduct(x.BitLen(), y.BitLen())
	quotient, remainder = new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Sign() == -y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	return quotient, remainder
}

func (in *Interp) intTrueDivide(x, y *big.Int) Value {
	const precision = 53
	if y.Sign() == 0 {
		in.Raise(ZeroDivisionError, "division by zero")
	}
	if x.BitLen() <= precision && y.BitLen() <= precision {
		return Float(x.Int64()) / Float(y.Int64())
	}
	in.intPayProduct(x.BitLen()+y.BitLen(), y.BitLen())
	f, _ := new(big.Float).SetPrec(precision).Quo(new(big.Float).SetInt(x), new(big.Float).SetInt(y)).Float64()
	if math.IsInf(f, 0) {
		in.Raise(OverflowError, "integer division result too large for a float")
	}
	return Float(f)
}

// intShiftCount saturates just past the size of any int.
func (in *Interp) intShiftCount(n *big.Int) uint {
	if n.Sign() < 0 {
		in.Raise(ValueError, "negative shift count")
	}
	if !n.IsInt64() {
		return MaxIntBits + 1
	}
	return uint(min(n.Int64(), MaxIntBits+1))
}

func (in *Interp) intShiftLeft(x, y *big.Int) Value {
	count := in.intShiftCount(y)
	in.Budget.Scan(int(count / 8))
	return in.NewInt(new(big.Int).Lsh(x, count))
}

func (in *Interp) intShiftRight(x, y *big.Int) Value {
	return in.NewInt(new(big.Int).Rsh(x, in.intShiftCount(y)))
}

func intPow(in *Interp, c Call) Value {
	args := in.Bind(c, "exp", "mod?")
	base, exponent := AsBig(c.Self), AsBig(in.Known(args[0]))
	switch {
	case exponent == nil:
	case !Given(args[1]):
		return in.intPower(base, exponent)
	case AsBig(in.Known(args[1])) != nil:
		return in.intModularPower(base, exponent, AsBig(args[1]))
	}
	return NotImplemented
}

func (in *Interp) intPower(base, exponent *big.Int) Value {
	switch {
	case exponent.Sign() < 0:
		return in.floatPower(in.Float(BigInt{base}), in.Float(BigInt{exponent}))
	case exponent.Sign() == 0:
		return Int(1)
	case base.BitLen() <= 1: // only the exponent's parity matters
		exponent = big.NewInt(2 - int64(exponent.Bit(0)))
	case exponent.Cmp(big.NewInt(int64(MaxIntBits/(base.BitLen()-1)))) > 0:
		in.OutOfMemory()
	}
	size := base.BitLen() * int(exponent.Int64())
	in.Budget.Step(exponent.BitLen() + intProductSteps(size/2, size/2))
	return in.NewInt(new(big.Int).Exp(base, exponent, nil))
}

func (in *Interp) intModularPower(base, exponent, modulus *big.Int) Value {
	const inverseRounds = 16 // Euclid's algorithm, in multiplications
	if modulus.Sign() == 0 {
		in.Raise(ValueError, "pow() 3rd argument cannot be 0")
	}
	size := new(big.Int).Abs(modulus)
	_, result := in.intDivMod(base, size, "")
	in.Budget.Step((exponent.BitLen() + inverseRounds) * 3 * intProductSteps(size.BitLen(), size.BitLen()))
	if result.Exp(result, exponent, size) == nil {
		in.Raise(ValueError, "base is not invertible for the given modulus")
	}
	_, result = in.intDivMod(result, modulus, "")
	return in.NewInt(result)
}
