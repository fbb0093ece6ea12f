package python

import (
	"math/big"
	"math/bits"
	"strconv"

	py "antlion/internal/sim/pysyntax"
)

// hashModulus is the prime by which every number is hashed, so that equal ones hash alike.
const hashModulus = 1<<61 - 1

func defineInt(t *Type) {
	itself := intUnary((*big.Int).Set)
	t.Constructor(constructInt).Comparisons(intCompare).Methods(Natives{
		"__repr__": func(in *Interp, c Call) Value { return in.NewStr(in.intDecimal(c.Self)) },
		"__hash__": func(in *Interp, c Call) Value { return numberHash(in.intOperand(c.Self), 0) },
		"__bool__": func(_ *Interp, c Call) Value { return Bool(AsBig(c.Self).Sign() != 0) },
		"__int__":  itself, "__index__": itself, "__pos__": itself, "conjugate": itself,
		"__trunc__": itself, "__floor__": itself, "__ceil__": itself,
		"__neg__": intUnary((*big.Int).Neg), "__abs__": intUnary((*big.Int).Abs), "__invert__": intUnary((*big.Int).Not),
		"__float__":  func(in *Interp, c Call) Value { return Float(in.Float(c.Self)) },
		"__round__":  intRound,
		"bit_length": func(_ *Interp, c Call) Value { return Int(AsBig(c.Self).BitLen()) },
		"bit_count": func(in *Interp, c Call) Value {
			ones := 0
			for _, word := range in.intOperand(c.Self).Bits() {
				ones += bits.OnesCount(uint(word))
			}
			return Int(ones)
		},
		"is_integer":       func(*Interp, Call) Value { return Bool(true) },
		"as_integer_ratio": func(in *Interp, c Call) Value { return in.NewTuple(itself(in, c), Int(1)) },
		"to_bytes":         intToBytes,
	}).ClassMethods(Natives{"from_bytes": intFromBytes}).Getters(Getters{
		"real":        func(in *Interp, self Value) Value { return in.NewInt(AsBig(self)) },
		"numerator":   func(in *Interp, self Value) Value { return in.NewInt(AsBig(self)) },
		"imag":        func(*Interp, Value) Value { return Int(0) },
		"denominator": func(*Interp, Value) Value { return Int(1) },
	})
}

func defineBool(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		v := in.bindPositional(c, "x?")[0]
		return Bool(v != nil && in.Truth(in.knownAsGiven(v)))
	}).Methods(Natives{"__repr__": func(_ *Interp, c Call) Value {
		if c.Self == Bool(true) {
			return Const("True")
		}
		return Const("False")
	}})
	for _, name := range []string{"__and__", "__or__", "__xor__", "__rand__", "__ror__", "__rxor__"} {
		onInts := IntType.shared[name].(*Builtin).Fn
		t.Methods(Natives{name: func(in *Interp, c Call) Value {
			result := onInts(in, c)
			if _, both := c.Arg(0).(Bool); both {
				return Bool(result != Int(0))
			}
			return result
		}})
	}
}

// intOperand returns an int, paying for a pass over it, or nil for anything else.
func (in *Interp) intOperand(v Value) *big.Int {
	n := AsBig(v)
	if n != nil {
		in.Budget.Step(1 + len(n.Bits())/4)
	}
	return n
}

func intUnary(op func(z, x *big.Int) *big.Int) Native {
	return func(in *Interp, c Call) Value { return in.NewInt(op(new(big.Int), in.intOperand(c.Self))) }
}

func intCompare(in *Interp, op py.Operator, self, other Value) Value {
	if n := in.intOperand(other); n != nil {
		return Ordered(op, AsBig(self).Cmp(n))
	}
	return NotImplemented
}

// numberHash returns the hash of n * 2**exponent.
func numberHash(n *big.Int, exponent int) Int {
	hash := new(big.Int).Lsh(n, uint((exponent%61+61)%61))
	if hash.Rem(hash, big.NewInt(hashModulus)).Int64() == -1 {
		return -2
	}
	return Int(hash.Int64())
}

func (in *Interp) intDecimal(v Value) string {
	if n, ok := v.(Int); ok {
		return strconv.FormatInt(int64(n), 10)
	}
	n := AsBig(v)
	// A digit holds less than four bits, so a longer number is refused unconverted.
	if n.BitLen() <= 4*intMaxDigits {
		in.intPayProduct(4*n.BitLen(), n.BitLen())
		if text := n.String(); len(text)+min(n.Sign(), 0) <= intMaxDigits {
			return text
		}
	}
	in.Raise(ValueError, "Exceeds the limit (%s) for integer string conversion; %s", in.intDigitLimit(), intDigitAdvice)
	return ""
}

func intRound(in *Interp, c Call) Value {
	n, digits := AsBig(c.Self), in.IntOr(in.Bind(c, "ndigits?")[0], 0)
	if digits >= 0 {
		return in.NewInt(n)
	}
	if digits < -n.BitLen() {
		return Int(0)
	}
	unit := AsBig(in.intPower(big.NewInt(10), big.NewInt(int64(-digits))))
	units := in.intNearestQuotient(n, unit)
	return in.NewInt(units.Mul(units, unit))
}

// intNearestQuotient divides by a positive number, and rounds a tie to even.
func (in *Interp) intNearestQuotient(x, y *big.Int) *big.Int {
	quotient, remainder := in.intDivMod(x, y, "")
	if order := remainder.Lsh(remainder, 1).Cmp(y); order > 0 || order == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient
}
