// Package numpy models the part of NumPy that scoring and sums use: arrays of
// bool, int64, float32 and float64, their arithmetic, and the common reductions.
// Anything else is a gap.
package numpy

import (
	"math"

	"antlion/internal/sim/python"
)

type value = python.Value

// members are shared by all interpreters. init adds the functions and the scalar types.
var members = map[string]value{
	"pi": python.Float(math.Pi), "e": python.Float(math.E), "inf": python.Float(math.Inf(1)), "nan": python.Float(math.NaN()),
	"newaxis": python.None, "ndarray": arrayType,
}

// The tables are joined here because their functions refer back to the types that get them as methods.
func init() {
	define(createFunctions)
	define(elementwiseFunctions)
	define(statistics)
	defineWithMethods(shapeFunctions)
	defineWithMethods(reductions)
	defineWithMethods(python.Natives{"clip": clip, "round": round})
	members["matmul"], members["amin"], members["amax"] = members["dot"], members["min"], members["max"]
	methods(conversions)
	methods(textMethods)
	for names, op := range operations {
		operator(names[0], op.combine)
		define(python.Natives{names[1]: op.function})
	}
	operator("mod", remainder)
	operator("matmul", dot)
	defineUnary()
	defineScalars()
	arrayType.Partial = true
	arrayType.Constructor(func(in *python.Interp, _ python.Call) value { return in.Gap("numpy.ndarray()") })
	arrayType.Methods(arrayMethods).Getters(arrayGetters).Comparisons(compare)
}

// Member returns a member of the numpy module, or nil.
func Member(name string) value { return members[name] }

// LinalgMember returns a member of numpy.linalg, or nil.
func LinalgMember(name string) value {
	if name == "norm" {
		return normFunction
	}
	return nil
}

func define(functions python.Natives) {
	for name, fn := range functions {
		members[name] = &python.Builtin{Name: name, Module: "numpy", Fn: fn, Python: true}
	}
}

// defineWithMethods makes each function a method too, whose instance is the first argument.
func defineWithMethods(functions python.Natives) {
	define(functions)
	for name, fn := range functions {
		methods(python.Natives{name: func(in *python.Interp, c python.Call) value {
			c.Args, c.Receiver = append([]value{c.Receiver}, c.Args...), nil
			return fn(in, c)
		}})
	}
}

// methods defines methods of arrays and of all the scalar types.
func methods(table python.Natives) {
	arrayType.Methods(table)
	for _, t := range scalarTypes {
		t.Methods(table)
	}
}

// unmodelled abandons the running function, whose result becomes a gap.
func unmodelled(in *python.Interp, what string) { in.Known(in.Gap("numpy." + what)) }

// bind is Bind, except that an argument which is not modelled is a gap and no error.
func bind(in *python.Interp, c python.Call, params ...string) []value {
	args := in.Bind(c, append(params, "...")...)
	bound := 0
	for _, arg := range args {
		if arg != nil {
			bound++
		}
	}
	if bound < len(c.Args)+len(c.Kwargs) {
		unmodelled(in, c.Name+"(...)")
	}
	return args
}
