package python

import (
	"math"
	"math/big"
	"strconv"

	"antlion/internal/sim/budget"
)

// The functions here read a native function's arguments. Each abandons that
// function if its value is opaque, as [Interp.Known] does.

// Text returns the text of a str.
func (in *Interp) Text(v Value) string {
	return Expect[*Str](in, v, "must be str, not %s").Text
}

// TextOrMark is Text, except that an opaque value gives its mark.
func (in *Interp) TextOrMark(v Value) string {
	if o, ok := v.(*Opaque); ok {
		in.Taint(o.Origin)
		return in.mark(o)
	}
	return in.Text(v)
}

// Data returns the content of a bytes or bytearray, which the caller must not change.
func (in *Interp) Data(v Value) []byte {
	return Expect[*Bytes](in, v, "a bytes-like object is required, not '%s'").Data
}

// AsBig returns the value of an int or bool, which the caller must not change, or nil.
func AsBig(v Value) *big.Int {
	switch n := Unwrap(v).(type) {
	case Bool:
		if n {
			return big.NewInt(1)
		}
		return new(big.Int)
	case Int:
		return big.NewInt(int64(n))
	case BigInt:
		return n.Int
	}
	return nil
}

// Big returns an integer of any size, by __index__ if need be.
func (in *Interp) Big(v Value) *big.Int {
	n := AsBig(in.Known(v))
	if n == nil {
		if index := in.Special(v, "__index__"); index != nil {
			n = AsBig(in.Known(index))
		}
	}
	if n == nil {
		in.Raise(TypeError, "'%s' object cannot be interpreted as an integer", v.Type().Name)
	}
	return n
}

// Int returns an integer that fits in a Go int.
func (in *Interp) Int(v Value) int {
	if n, ok := v.(Int); ok {
		return int(n)
	}
	n := in.Big(v)
	if !n.IsInt64() {
		in.Raise(OverflowError, "cannot fit 'int' into an index-sized integer")
	}
	return int(n.Int64())
}

// IntOr is Int, with a default for an argument that is absent or None.
func (in *Interp) IntOr(v Value, otherwise int) int {
	if !Given(v) {
		return otherwise
	}
	return in.Int(v)
}

// Float returns a real number as a float.
func (in *Interp) Float(v Value) float64 {
	switch n := in.Known(v).(type) {
	case Float:
		return float64(n)
	case Int:
		return float64(n)
	case Bool, BigInt:
		f, _ := new(big.Float).SetInt(AsBig(n)).Float64()
		if math.IsInf(f, 0) {
			in.Raise(OverflowError, "int too large to convert to float")
		}
		return f
	}
	if converted, ok := in.Special(v, "__float__").(Float); ok {
		return float64(converted)
	}
	in.Raise(TypeError, "must be real number, not %s", v.Type().Name)
	return 0
}

// Flag returns the truth of an optional argument.
func (in *Interp) Flag(v Value) bool { return v != nil && in.Truth(v) }

// Afford checks that count items of this size would fit in the budget, without
// paying for them: the constructor of the result does that.
func (in *Interp) Afford(count, size int) {
	if count < 0 || size > 0 && count > in.Budget.Room()/size {
		in.OutOfMemory()
	}
}

// OutOfMemory gives up on a value that is too large to compute.
func (in *Interp) OutOfMemory() { panic(budget.Memory) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Expect returns v as a T, or raises a TypeError. The complaint is a format for the operands and then v's type.
func Expect[T Value](in *Interp, v Value, complaint string, operands ...any) T {
	known, ok := in.Known(v).(T)
	if !ok {
		in.Raise(TypeError, complaint, append(operands, v.Type().Name)...)
	}
	return known
}
