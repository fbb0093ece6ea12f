package numpy

import (
	"math"
	"slices"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/libm"
)

// An operation combines two arrays element by element.
type operation struct {
	f func(x, y float64) float64
	// result gives the type of the answer from the operands' common one.
	result func(dtype) dtype
}

func same(t dtype) dtype  { return t }
func truth(dtype) dtype   { return boolean }
func whole(t dtype) dtype { return max(t, integer) }

var (
	subtract = operation{func(x, y float64) float64 { return x - y }, whole}
	multiply = operation{func(x, y float64) float64 { return x * y }, same}
	maximum  = operation{math.Max, same}
	minimum  = operation{math.Min, same}
	isClose  = operation{func(x, y float64) float64 {
		return fromBool(x == y || math.Abs(x-y) <= 1e-8+1e-5*math.Abs(y) && !math.IsInf(y, 0))
	}, truth}
)

// operations are by the names of their operator and of their function.
var operations = map[[2]string]operation{
	{"add", "add"}:               {func(x, y float64) float64 { return x + y }, same},
	{"sub", "subtract"}:          subtract,
	{"mul", "multiply"}:          multiply,
	{"truediv", "divide"}:        {func(x, y float64) float64 { return x / y }, dtype.inexact},
	{"floordiv", "floor_divide"}: {func(x, y float64) float64 { return math.Floor(x / y) }, whole},
	{"pow", "power"}:             {math.Pow, whole},
	{"and", "bitwise_and"}:       {func(x, y float64) float64 { return float64(int64(x) & int64(y)) }, same},
	{"or", "bitwise_or"}:         {func(x, y float64) float64 { return float64(int64(x) | int64(y)) }, same},
}

var elementwiseFunctions = python.Natives{
	"maximum": maximum.function, "minimum": minimum.function, "isclose": isClose.function, "where": where,
	"mod": func(in *python.Interp, c python.Call) value {
		args := bind(in, c, "x1", "x2")
		return remainder(in, asArray(in, args[0]), asArray(in, args[1])).value()
	},
	"allclose": func(in *python.Interp, c python.Call) value {
		return python.Bool(!slices.Contains(asArray(in, isClose.function(in, c)).data, 0))
	},
	"array_equal": func(in *python.Interp, c python.Call) value {
		args := bind(in, c, "a1", "a2")
		a, b := asArray(in, args[0]), asArray(in, args[1])
		in.Budget.Scan(8 * len(a.data))
		return python.Bool(slices.Equal(a.shape, b.shape) && slices.Equal(a.data, b.data))
	},
}

func defineUnary() {
	unary := func(f func(float64) float64, result func(dtype) dtype) python.Native {
		return func(in *python.Interp, c python.Call) value {
			v := c.Receiver
			if v == nil {
				v = bind(in, c, "x")[0]
			}
			a := asArray(in, v)
			return a.apply(in, result(a.dtype), f).value()
		}
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p,
		"sin": math.Sin, "cos": math.Cos, "tanh": math.Tanh, "floor": math.Floor, "ceil": math.Ceil,
	} {
		define(python.Natives{name: unary(f, dtype.inexact)})
	}
	abs := unary(math.Abs, same)
	define(python.Natives{
		"abs": abs, "absolute": abs, "square": unary(func(x float64) float64 { return x * x }, whole),
		"isnan":    unary(func(x float64) float64 { return fromBool(math.IsNaN(x)) }, truth),
		"isfinite": unary(func(x float64) float64 { return fromBool(math.Abs(x) <= math.MaxFloat64) }, truth),
	})
	methods(python.Natives{
		"__abs__": abs, "__neg__": unary(func(x float64) float64 { return -x }, whole),
		"__invert__": func(in *python.Interp, c python.Call) value {
			a := asArray(in, c.Receiver)
			return a.apply(in, a.dtype, func(x float64) float64 { return fromBool(a.dtype == boolean)*2 - 1 - x }).value()
		},
	})
}

// operator defines a special method and its reflection.
func operator(name string, f func(in *python.Interp, a, b *array) *array) {
	method := func(in *python.Interp, c python.Call) value {
		other := in.Bind(c, "other")[0]
		if !numeric(other) {
			return python.NotImplemented
		}
		a, b := asArray(in, c.Receiver), asArray(in, other)
		if c.Name == "__r"+name+"__" {
			a, b = b, a
		}
		return f(in, a, b).value()
	}
	methods(python.Natives{"__" + name + "__": method, "__r" + name + "__": method})
}

func numeric(v value) bool { return v != python.None && v.Type() != python.StrType }

func compare(in *python.Interp, op py.Operator, self, other value) value {
	if !numeric(other) {
		return python.NotImplemented
	}
	return operation{func(x, y float64) float64 {
		if math.IsNaN(x) || math.IsNaN(y) {
			return fromBool(op == py.NotEq)
		}
		return fromBool(bool(python.Ordered(op, int(fromBool(x > y)-fromBool(x < y)))))
	}, truth}.combine(in, asArray(in, self), asArray(in, other)).value()
}

func remainder(in *python.Interp, a, b *array) *array {
	return operation{func(x, y float64) float64 {
		in.Budget.Step(libm.ModSteps(x, y))
		r := libm.Mod(x, y)
		if r != 0 && r < 0 != (y < 0) {
			return r + y
		}
		return r
	}, whole}.combine(in, a, b)
}

func (op operation) function(in *python.Interp, c python.Call) value {
	args := bind(in, c, "x1", "x2")
	return op.combine(in, asArray(in, args[0]), asArray(in, args[1])).value()
}

func commonType(a, b *array) dtype {
	if a.weak && b.dtype == single || b.weak && a.dtype == single {
		return single
	}
	return promote(a.dtype, b.dtype)
}

func (op operation) combine(in *python.Interp, a, b *array) *array {
	t := commonType(a, b)
	out := newArray(in, op.result(t), broadcast(in, a.shape, b.shape)...)
	in.Budget.Step(len(out.data))
	for i := range out.data {
		out.data[i] = out.dtype.round(in, op.f(t.round(in, a.at(out.shape, i)), t.round(in, b.at(out.shape, i))))
	}
	return out
}

func broadcast(in *python.Interp, a, b []int) []int {
	long, short := a, b
	if len(a) < len(b) {
		long, short = b, a
	}
	shape := slices.Clone(long)
	for i, n := range short {
		if at := &shape[len(long)-len(short)+i]; *at == 1 {
			*at = n
		} else if n != 1 && n != *at {
			in.Raise(python.ValueError, "operands could not be broadcast together with shapes %s %s ", shapeText(a), shapeText(b))
		}
	}
	return shape
}

// at returns element i of a, once stretched to shape.
func (a *array) at(shape []int, i int) float64 {
	offset, stride := 0, 1
	for axis, n := range slices.Backward(a.shape) {
		stretched := shape[len(shape)-len(a.shape)+axis]
		offset += i % stretched % n * stride
		i, stride = i/stretched, stride*n
	}
	return a.data[offset]
}

func where(in *python.Interp, c python.Call) value {
	args := bind(in, c, "condition", "x?", "y?")
	if args[1] == nil || args[2] == nil {
		unmodelled(in, "where(condition)")
	}
	condition, x, y := asArray(in, args[0]), asArray(in, args[1]), asArray(in, args[2])
	out := newArray(in, commonType(x, y), broadcast(in, condition.shape, broadcast(in, x.shape, y.shape))...)
	for i := range out.data {
		chosen := y
		if condition.at(out.shape, i) != 0 {
			chosen = x
		}
		out.data[i] = out.dtype.round(in, chosen.at(out.shape, i))
	}
	return out.value()
}

func clip(in *python.Interp, c python.Call) value {
	args := bind(in, c, "a", "a_min?", "a_max?", "min?", "max?")
	a := asArray(in, args[0])
	for i, bound := range args[1:] {
		if python.Given(bound) {
			a = []operation{maximum, minimum}[i%2].combine(in, a, asArray(in, bound))
		}
	}
	return a.value()
}

func round(in *python.Interp, c python.Call) value {
	args := bind(in, c, "a", "decimals?")
	a, scale := asArray(in, args[0]), math.Pow10(in.IntOr(args[1], 0))
	return a.apply(in, a.dtype, func(x float64) float64 { return math.RoundToEven(x*scale) / scale }).value()
}
