package numpy

import (
	"math"
	"slices"

	"antlion/internal/sim/python"
)

// createFunctions are functions of the module, and shapeFunctions are methods too.
var createFunctions = python.Natives{
	"array": convert, "asarray": convert, "zeros": filled(0), "ones": filled(1), "arange": arange,
	"sort": sortArray,
}

var shapeFunctions = python.Natives{
	"astype": convert, "copy": convert, "reshape": reshape, "ravel": flatten, "flatten": flatten,
}

func sortArray(in *python.Interp, c python.Call) value {
	a := asArray(in, bind(in, c, "a")[0])
	if len(a.shape) != 1 {
		unmodelled(in, "sort(matrix)")
	}
	return &array{shape: a.shape, data: sorted(in, a.data), dtype: a.dtype}
}

func defineScalars() {
	for t, class := range scalarTypes {
		class.Partial, members[class.Name] = true, class
		class.Methods(python.Natives{"__hash__": delegate("__hash__"), "__round__": delegate("__round__")})
		class.Comparisons(compare).Constructor(func(in *python.Interp, c python.Call) value {
			v := bind(in, c, "value?")[0]
			if v == nil {
				v = python.Int(0)
			} else if v.Type() == python.StrType {
				v = in.Call(python.FloatType, v)
			}
			return asArray(in, v).as(in, dtype(t)).value()
		})
	}
	members["bool_"] = scalarTypes[boolean]
	scalarTypes[integer].Methods(python.Natives{"__index__": delegate("__index__")})
	for _, class := range scalarTypes[integer:double] {
		class.Methods(python.Natives{"__format__": delegate("__format__")})
	}
}

func convert(in *python.Interp, c python.Call) value {
	args := bind(in, c, "object", "dtype?")
	a := asArray(in, args[0])
	return a.as(in, dtypeOf(in, args[1], a.dtype)).value()
}

func shapeOf(in *python.Interp, v value) (shape []int) {
	if v.Type() != python.TupleType && v.Type() != python.ListType {
		return []int{in.Int(v)}
	}
	for _, n := range in.Collect(v) {
		shape = append(shape, in.Int(n))
	}
	return shape
}

func filled(x float64) python.Native {
	return func(in *python.Interp, c python.Call) value {
		args := bind(in, c, "shape", "dtype?")
		a := newArray(in, dtypeOf(in, args[1], double), shapeOf(in, args[0])...)
		for i := range a.data {
			a.data[i] = x
		}
		return a.value()
	}
}

func arange(in *python.Interp, c python.Call) value {
	args := bind(in, c, "start", "stop?", "step?", "dtype?")
	if !python.Given(args[1]) {
		args = []value{python.Int(0), args[0], args[2], args[3]}
	}
	t, bounds := integer, []float64{0, 0, 1}
	for i, arg := range args[:3] {
		if python.Given(arg) {
			t, bounds[i] = promote(t, asArray(in, arg).dtype), in.Float(arg)
		}
	}
	start, step := bounds[0], bounds[2]
	if step == 0 {
		in.Raise(python.ZeroDivisionError, "division by zero")
	}
	a := newArray(in, dtypeOf(in, args[3], t), int(integer.round(in, max(0, math.Ceil((bounds[1]-start)/step)))))
	for i := range a.data {
		a.data[i] = a.dtype.round(in, start+float64(float64(i)*(start+step-start)))
	}
	return a
}

func flatten(in *python.Interp, c python.Call) value {
	a := asArray(in, bind(in, c, "a")[0])
	return (&array{shape: []int{len(a.data)}, data: a.data, dtype: a.dtype}).as(in, a.dtype)
}

func reshape(in *python.Interp, c python.Call) value {
	args := in.Bind(c, "a", "shape", "...")
	a, dimensions := asArray(in, args[0]), args[1]
	if len(c.Args) > 2 {
		dimensions = in.NewTuple(c.Args[1:]...)
	}
	asked := shapeOf(in, dimensions)
	shape := slices.Clone(asked)
	if i := slices.Index(shape, -1); i >= 0 {
		shape[i] = 1
		shape[i] = len(a.data) / max(1, product(shape))
	}
	out := newArray(in, a.dtype, shape...)
	if len(out.data) != len(a.data) {
		in.Raise(python.ValueError, "cannot reshape array of size %d into shape %s", len(a.data), shapeText(asked))
	}
	out.data = a.data
	return out.value()
}

// sorted returns a copy in order, with NaNs last.
func sorted(in *python.Interp, data []float64) []float64 {
	in.Budget.AllocEach(len(data), 16)
	in.Budget.Step(3 * len(data))
	out := slices.Clone(data)
	slices.Sort(out)
	numbers := max(0, slices.IndexFunc(out, func(x float64) bool { return !math.IsNaN(x) }))
	return slices.Concat(out[numbers:], out[:numbers])
}
