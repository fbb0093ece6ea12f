package numpy

import (
	"math"
	"slices"

	"antlion/internal/sim/python"
)

// A reduction turns a run of elements into one.
type reduction struct {
	f      func(in *python.Interp, run []float64) float64
	result func(dtype) dtype
}

var normFunction = &python.Builtin{Name: "norm", Module: "numpy.linalg", Fn: norm, Python: true}

func pure(f func([]float64) float64, result func(dtype) dtype) python.Native {
	return reduction{func(_ *python.Interp, run []float64) float64 { return f(run) }, result}.function
}

func countNonzero(run []float64) (n float64) {
	for _, x := range run {
		n += fromBool(x != 0)
	}
	return n
}

var reductions = python.Natives{
	"sum": pure(sum, whole), "mean": pure(mean, dtype.inexact), "var": spread(false), "std": spread(true),
	"min": extreme("minimum", slices.Min, false), "argmin": extreme("minimum", slices.Min, true),
	"max": extreme("maximum", slices.Max, false), "argmax": extreme("maximum", slices.Max, true),
	"any": pure(countNonzero, truth),
	"all": pure(func(run []float64) float64 { return fromBool(!slices.Contains(run, 0)) }, truth),
	"prod": pure(func(run []float64) float64 {
		total := 1.0
		for _, x := range run {
			total *= x
		}
		return total
	}, whole),
	"dot": func(in *python.Interp, c python.Call) value {
		args := bind(in, c, "a", "b")
		return dot(in, asArray(in, args[0]), asArray(in, args[1])).value()
	},
}

var statistics = python.Natives{
	"average": pure(mean, dtype.inexact), "median": reduction{median, dtype.inexact}.function,
	"count_nonzero": func(in *python.Interp, c python.Call) value {
		a := asArray(in, bind(in, c, "a")[0])
		in.Budget.Scan(8 * len(a.data))
		return python.Int(countNonzero(a.data))
	},
}

func (r reduction) function(in *python.Interp, c python.Call) value {
	args := bind(in, c, "a", "axis?")
	return r.along(in, asArray(in, args[0]), args[1])
}

// along reduces one axis, or the whole array if none is given.
func (r reduction) along(in *python.Interp, a *array, axis value) value {
	in.Budget.Step(len(a.data) / 2)
	if !python.Given(axis) {
		return scalar(in, r.result(a.dtype), r.f(in, a.data)).value()
	}
	k := in.Int(axis)
	if k < -len(a.shape) || k >= len(a.shape) {
		in.Raise(python.ValueError, "axis %d is out of bounds for array of dimension %d", k, len(a.shape))
	}
	k = (k + len(a.shape)) % len(a.shape)
	out := newArray(in, r.result(a.dtype), slices.Concat(a.shape[:k], a.shape[k+1:])...)
	run, inner := newArray(in, a.dtype, a.shape[k]).data, product(a.shape[k+1:])
	for i := range out.data {
		for j := range run {
			run[j] = a.data[(i/inner*len(run)+j)*inner+i%inner]
		}
		out.data[i] = out.dtype.round(in, r.f(in, run))
	}
	return out.value()
}

// sum adds in NumPy's pairwise order, on which the last digit depends.
func sum(run []float64) (total float64) {
	const lanes, block = 8, 128
	if len(run) > block {
		half := len(run) / 2 / lanes * lanes
		return sum(run[:half]) + sum(run[half:])
	}
	var p [lanes]float64
	even := len(run) / lanes * lanes
	for i, x := range run[:even] {
		p[i%lanes] += x
	}
	total = ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]))
	for _, x := range run[even:] {
		total += x
	}
	return total
}

func mean(run []float64) float64 { return sum(run) / float64(len(run)) }

func median(in *python.Interp, run []float64) float64 {
	if len(run) == 0 || slices.ContainsFunc(run, math.IsNaN) {
		return math.NaN()
	}
	return mean(sorted(in, run)[(len(run)-1)/2 : len(run)/2+1])
}

// sumOf adds up f of each element.
func sumOf(in *python.Interp, run []float64, f func(float64) float64) float64 {
	return sum((&array{shape: []int{len(run)}, data: run}).apply(in, double, f).data)
}

func spread(root bool) python.Native {
	return func(in *python.Interp, c python.Call) value {
		args := bind(in, c, "a", "axis?", "ddof?")
		lost := in.IntOr(args[2], 0)
		return reduction{func(in *python.Interp, run []float64) float64 {
			centre := mean(run)
			variance := sumOf(in, run, func(x float64) float64 { return (x - centre) * (x - centre) }) / float64(max(0, len(run)-lost))
			if root {
				return math.Sqrt(variance)
			}
			return variance
		}, dtype.inexact}.along(in, asArray(in, args[0]), args[1])
	}
}

// extreme returns the function that finds the least or greatest element, or its position.
func extreme(name string, pick func([]float64) float64, position bool) python.Native {
	r := reduction{result: same, f: func(in *python.Interp, run []float64) float64 {
		if len(run) == 0 {
			in.Raise(python.ValueError, "zero-size array to reduction operation %s which has no identity", name)
		}
		found := pick(run)
		if position {
			return float64(slices.IndexFunc(run, func(x float64) bool { return x == found || math.IsNaN(x) }))
		}
		return found
	}}
	if position {
		r.result = func(dtype) dtype { return integer }
	}
	return r.function
}

func norm(in *python.Interp, c python.Call) value {
	args := bind(in, c, "x", "ord?", "axis?")
	a, order := asArray(in, args[0]), 2.0
	if python.Given(args[1]) {
		if args[1].Type() == python.StrType || len(a.shape) > 1 && !python.Given(args[2]) {
			unmodelled(in, "linalg.norm(matrix, ord)")
		}
		if order = in.Float(args[1]); order != 1 && order != 2 {
			unmodelled(in, "linalg.norm(ord)")
		}
	}
	return reduction{func(in *python.Interp, run []float64) float64 {
		if order == 1 {
			return sumOf(in, run, math.Abs)
		}
		return math.Sqrt(sumOf(in, run, func(x float64) float64 { return x * x }))
	}, dtype.inexact}.along(in, a, args[2])
}

func dot(in *python.Interp, a, b *array) *array {
	if len(a.shape) == 0 || len(b.shape) == 0 {
		return multiply.combine(in, a, b)
	}
	if len(b.shape) > 2 {
		unmodelled(in, "dot(tensor)")
	}
	last := len(a.shape) - 1
	n, columns := a.shape[last], product(b.shape[1:])
	if n != b.shape[0] {
		in.Raise(python.ValueError, "shapes %s and %s not aligned: %d (dim %d) != %d (dim 0)", shapeText(a.shape), shapeText(b.shape), n, last, b.shape[0])
	}
	out := newArray(in, promote(a.dtype, b.dtype), slices.Concat(a.shape[:last], b.shape[1:])...)
	in.Budget.Step(len(out.data) * n / 4)
	for i := range out.data {
		total := 0.0
		for j := range n {
			total += a.data[i/columns*n+j] * b.data[j*columns+i%columns]
		}
		out.data[i] = out.dtype.round(in, total)
	}
	return out
}
