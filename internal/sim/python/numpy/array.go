package numpy

import (
	"math"
	"slices"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

const (
	maxDimensions = 32
	// maxExact bounds the integers that a float64 holds exactly.
	maxExact = 1 << 53
)

// A dtype is the type of the elements, in the order of promotion.
type dtype uint8

const (
	boolean dtype = iota
	integer
	single
	double
)

var (
	arrayType   = python.NewType("numpy.ndarray", python.ObjectType)
	scalarTypes = []*python.Type{
		boolean: python.NewType("numpy.bool", python.ObjectType),
		integer: python.NewType("numpy.int64", python.ObjectType),
		single:  python.NewType("numpy.float32", python.ObjectType),
		double:  python.NewType("numpy.float64", python.FloatType),
	}
	plainTypes = map[*python.Type]dtype{python.BoolType: boolean, python.IntType: integer, python.FloatType: double}
)

// An array holds every dtype as float64, row by row. With no shape it is a scalar.
type array struct {
	shape []int
	data  []float64
	dtype dtype
	// weak marks a Python number, which takes the precision of the other operand.
	weak bool
}

func (a *array) Type() *python.Type {
	if len(a.shape) == 0 {
		return scalarTypes[a.dtype]
	}
	return arrayType
}

// newArray pays for the elements and for one pass over them.
func newArray(in *python.Interp, t dtype, shape ...int) *array {
	if len(shape) > maxDimensions {
		in.Raise(python.ValueError, "maximum supported dimension for an ndarray is currently %d", maxDimensions)
	}
	// An empty array's other dimensions are still looped over.
	size, extent := 1, 1
	for _, n := range shape {
		if n < 0 {
			in.Raise(python.ValueError, "negative dimensions are not allowed")
		}
		in.Afford(n, extent)
		size, extent = size*n, extent*max(n, 1)
	}
	in.Budget.Alloc(python.ObjectSize + 8*(size+len(shape)))
	in.Budget.Step(1 + extent*(1+len(shape))/4)
	return &array{shape: shape, data: make([]float64, size), dtype: t}
}

func product(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// round returns x as an element of this type.
func (t dtype) round(in *python.Interp, x float64) float64 {
	switch t {
	case boolean:
		return fromBool(x != 0)
	case integer:
		if !(math.Abs(x) < maxExact) {
			unmodelled(in, "int64(large)")
		}
		return float64(int64(x))
	case single:
		return float64(float32(x))
	}
	return x
}

// inexact returns the type in which a mean or root of this type is computed.
func (t dtype) inexact() dtype {
	if t == single {
		return single
	}
	return double
}

func fromBool(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func scalar(in *python.Interp, t dtype, x float64) *array {
	a := newArray(in, t)
	a.data[0] = t.round(in, x)
	return a
}

// value returns a as the code sees it, where a float64 is a kind of float.
func (a *array) value() value {
	if len(a.shape) == 0 && a.dtype == double {
		return &python.Object{Class: scalarTypes[double], Base: python.Float(a.data[0])}
	}
	return a
}

// plain returns an element as a Python number.
func (a *array) plain(i int) value {
	switch a.dtype {
	case boolean:
		return python.Bool(a.data[i] != 0)
	case integer:
		return python.Int(a.data[i])
	}
	return python.Float(a.data[i])
}

// apply returns f of each element, as type t.
func (a *array) apply(in *python.Interp, t dtype, f func(float64) float64) *array {
	out := newArray(in, t, a.shape...)
	for i, x := range a.data {
		out.data[i] = t.round(in, f(x))
	}
	return out
}

func (a *array) as(in *python.Interp, t dtype) *array {
	return a.apply(in, t, func(x float64) float64 { return x })
}

// row returns a view of a[i].
func (a *array) row(in *python.Interp, i int) *array {
	in.Budget.Alloc(python.ObjectSize)
	size := product(a.shape[1:])
	row := &array{shape: a.shape[1:], data: a.data[i*size : (i+1)*size], dtype: a.dtype}
	if len(row.shape) == 0 {
		row.data = slices.Clone(row.data)
	}
	return row
}

// asArray converts a number, an array or nested sequences of them.
func asArray(in *python.Interp, v value) *array {
	defer in.Budget.Leave(in.Budget.Enter())
	switch known := in.Known(v).(type) {
	case *array:
		return known
	case python.Bool, python.Int, python.Float:
		a := scalar(in, plainTypes[known.Type()], in.Float(known))
		a.weak = v == known || v.Type() == python.FloatType
		return a
	case *python.List, *python.Tuple:
	default:
		if known.Type().Name != "range" {
			unmodelled(in, "array("+known.Type().Name+")")
		}
	}
	return stack(in, lists.Map(in.Collect(v), func(item value) *array { return asArray(in, item) }))
}

func stack(in *python.Interp, rows []*array) *array {
	if len(rows) == 0 {
		return newArray(in, double, 0)
	}
	out := newArray(in, rows[0].dtype, slices.Concat([]int{len(rows)}, rows[0].shape)...)
	for i, row := range rows {
		if !slices.Equal(row.shape, rows[0].shape) {
			in.Raise(python.ValueError, "setting an array element with a sequence. The requested array has an inhomogeneous shape "+
				"after 1 dimensions. The detected shape was (%d,) + inhomogeneous part.", len(rows))
		}
		out.dtype = promote(out.dtype, row.dtype)
		copy(out.data[i*len(row.data):], row.data)
	}
	return out
}

func promote(a, b dtype) dtype {
	if min(a, b) == integer && max(a, b) == single {
		return double
	}
	return max(a, b)
}

// dtypeOf reads an optional dtype argument.
func dtypeOf(in *python.Interp, v value, otherwise dtype) dtype {
	if !python.Given(v) {
		return otherwise
	}
	class, _ := in.Known(v).(*python.Type)
	name, _ := v.(*python.Str)
	for plain, t := range plainTypes {
		if class == plain || name != nil && name.Text == plain.Name {
			return t
		}
	}
	for t, scalar := range scalarTypes {
		if class == scalar || name != nil && name.Text == scalar.Name {
			return dtype(t)
		}
	}
	unmodelled(in, "dtype")
	return otherwise
}
