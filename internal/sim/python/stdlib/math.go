package stdlib

import (
	"cmp"
	"math"
	"math/big"

	"antlion/internal/lists"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/libm"
)

var realFunctions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": libm.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "log1p": math.Log1p,
	"sin": libm.Sin, "cos": libm.Cos, "tan": libm.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
	"fabs": math.Abs, "erf": math.Erf, "erfc": math.Erfc, "gamma": math.Gamma,
	"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
	"radians": func(x float64) float64 { return x * (math.Pi / 180) },
}

var mathFunctions = withRealFunctions(python.Natives{
	"floor": mathRounder(math.Floor), "ceil": mathRounder(math.Ceil), "trunc": mathRounder(math.Trunc),
	"pow": mathOfTwo(libm.Pow), "atan2": mathOfTwo(math.Atan2), "fmod": mathOfTwo(libm.Mod),
	"copysign": mathOfTwo(math.Copysign), "hypot": mathOfTwo(math.Hypot),
	"isnan":    mathTest(math.IsNaN),
	"isinf":    mathTest(func(x float64) bool { return math.IsInf(x, 0) }),
	"isfinite": mathTest(isFinite),
	"log": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "x", "base?")
		result := python.Value(python.Float(logarithm(in, args[0], libm.Log)))
		if args[1] != nil {
			return in.Binary(pysyntax.Div, result, python.Float(logarithm(in, args[1], libm.Log)))
		}
		return result
	},
	"log2": func(in *python.Interp, c python.Call) python.Value {
		return python.Float(logarithm(in, in.Bind(c, "x")[0], libm.Log2))
	},
	"log10": func(in *python.Interp, c python.Call) python.Value {
		return python.Float(logarithm(in, in.Bind(c, "x")[0], libm.Log10))
	},
	"frexp": func(in *python.Interp, c python.Call) python.Value {
		mantissa, exponent := math.Frexp(in.Float(in.Bind(c, "x")[0]))
		return in.NewTuple(python.Float(mantissa), python.Int(exponent))
	},
	"dist": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "p", "q")
		p, q := floatsOf(in, args[0]), floatsOf(in, args[1])
		if len(p) != len(q) {
			in.Raise(python.ValueError, "both points must have the same number of dimensions")
		}
		for i := range p {
			p[i] = (p[i] - q[i]) * (p[i] - q[i])
		}
		return python.Float(math.Sqrt(exactSum(in, p)))
	},
	"isclose": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "a", "b", "rel_tol?", "abs_tol?")
		a, b := in.Float(args[0]), in.Float(args[1])
		tolerance := max(floatOr(in, args[2], 1e-9)*max(math.Abs(a), math.Abs(b)), floatOr(in, args[3], 0))
		return python.Bool(a == b || isFinite(a-b) && math.Abs(a-b) <= tolerance)
	},
	"modf": func(in *python.Interp, c python.Call) python.Value {
		whole, fraction := math.Modf(in.Float(in.Bind(c, "x")[0]))
		return in.NewTuple(python.Float(fraction), python.Float(whole))
	},
	"fsum": func(in *python.Interp, c python.Call) python.Value {
		return python.Float(exactSum(in, floatsOf(in, in.Bind(c, "seq")[0])))
	},
	"prod": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "iterable", "start?")
		product := cmp.Or[python.Value](args[1], python.Int(1))
		for v := range in.Each(args[0]) {
			product = in.Binary(pysyntax.Mult, product, v)
		}
		return product
	},
	"gcd": func(in *python.Interp, c python.Call) python.Value {
		divisor := new(big.Int)
		for _, arg := range c.Args {
			divisor = greatestDivisor(in, divisor, in.Big(arg))
		}
		return in.NewInt(divisor)
	},
	"lcm": func(in *python.Interp, c python.Call) python.Value {
		multiple := python.Value(python.Int(1))
		for _, arg := range c.Args {
			n := new(big.Int).Abs(in.Big(arg))
			if n.Sign() == 0 {
				return python.Int(0)
			}
			multiple = in.Binary(pysyntax.Mult, multiple, in.NewInt(n.Quo(n, greatestDivisor(in, n, in.Big(multiple)))))
		}
		return multiple
	},
	"isqrt": func(in *python.Interp, c python.Call) python.Value {
		n := in.Big(in.Bind(c, "n")[0])
		if n.Sign() < 0 {
			in.Raise(python.ValueError, "isqrt() argument must be nonnegative")
		}
		in.Budget.Step(len(n.Bits()) * len(n.Bits()))
		return in.NewInt(new(big.Int).Sqrt(n))
	},
	"factorial": func(in *python.Interp, c python.Call) python.Value {
		n := in.Int(in.Bind(c, "n")[0])
		if n < 0 {
			in.Raise(python.ValueError, "factorial() not defined for negative values")
		}
		return fallingProduct(in, n, n)
	},
	"perm": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "n", "k?")
		return fallingProduct(in, in.Int(args[0]), in.IntOr(args[1], in.Int(args[0])))
	},
	"comb": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "n", "k")
		n, k := in.Int(args[0]), in.Int(args[1])
		if k <= n {
			k = min(k, n-k)
		}
		return in.Binary(pysyntax.FloorDiv, fallingProduct(in, n, k), fallingProduct(in, min(n, k), min(n, k)))
	},
})

func fillMath(_ *python.Interp, m *python.Module) {
	m.Functions(mathFunctions)
	m.Set("pi", python.Float(math.Pi))
	m.Set("e", python.Float(math.E))
	m.Set("tau", python.Float(2*math.Pi))
	m.Set("inf", python.Float(math.Inf(1)))
	m.Set("nan", python.Float(math.NaN()))
}

// withRealFunctions adds realFunctions to a table.
func withRealFunctions(table python.Natives) python.Natives {
	for name, fn := range realFunctions {
		table[name] = func(in *python.Interp, c python.Call) python.Value {
			x := in.Float(in.Bind(c, "x")[0])
			in.Budget.Step(libm.Steps)
			return checkedReal(in, fn(x), x)
		}
	}
	return table
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// checkedReal raises where C would have set errno.
func checkedReal(in *python.Interp, result, input float64) python.Value {
	if math.IsNaN(result) && !math.IsNaN(input) {
		in.Raise(python.ValueError, "math domain error")
	}
	if math.IsInf(result, 0) && isFinite(input) {
		in.Raise(python.OverflowError, "math range error")
	}
	return python.Float(result)
}

func mathOfTwo(fn func(x, y float64) float64) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "x", "y")
		x, y := in.Float(args[0]), in.Float(args[1])
		in.Budget.Step(libm.Steps)
		return checkedReal(in, fn(x, y), x/2+y/2)
	}
}

func mathTest(test func(float64) bool) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		return python.Bool(test(in.Float(in.Bind(c, "x")[0])))
	}
}

func mathRounder(round func(float64) float64) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		x := in.Bind(c, "x")[0]
		if n := python.AsBig(x); n != nil {
			return in.NewInt(n)
		}
		return in.Call(python.IntType, python.Float(round(in.Float(x))))
	}
}

// logarithm also takes an int that is too large for a float.
func logarithm(in *python.Interp, v python.Value, log func(float64) float64) float64 {
	in.Budget.Step(libm.Steps)
	if n := python.AsBig(v); n != nil && n.Sign() > 0 && n.BitLen() > 1000 {
		in.Budget.Scan(n.BitLen() / 4)
		var mantissa big.Float
		exponent := new(big.Float).SetInt(n).MantExp(&mantissa)
		x, _ := mantissa.Float64()
		return log(x) + log(2)*float64(exponent)
	}
	x := in.Float(v)
	if x <= 0 {
		in.Raise(python.ValueError, "math domain error")
	}
	return log(x)
}

func greatestDivisor(in *python.Interp, a, b *big.Int) *big.Int {
	in.Budget.Step(1 + len(a.Bits())*len(b.Bits())/8)
	return new(big.Int).GCD(nil, nil, a, b)
}

// fallingProduct is n × (n-1) × …, with k factors.
func fallingProduct(in *python.Interp, n, k int) python.Value {
	if n < 0 || k < 0 {
		in.Raise(python.ValueError, "n must be a non-negative integer")
	}
	product := big.NewInt(1)
	for i := 0; i < k && product.Sign() != 0; i++ {
		in.Budget.Step(1 + len(product.Bits())/16)
		if product.Mul(product, big.NewInt(int64(n-i))).BitLen() > python.MaxIntBits {
			in.OutOfMemory()
		}
	}
	return in.NewInt(product)
}

func floatOr(in *python.Interp, v python.Value, otherwise float64) float64 {
	if !python.Given(v) {
		return otherwise
	}
	return in.Float(v)
}

func floatsOf(in *python.Interp, iterable python.Value) []float64 {
	return lists.Map(in.Collect(iterable), in.Float)
}

// exactSum rounds only once.
func exactSum(in *python.Interp, numbers []float64) float64 {
	const everyBit = 2200
	in.Budget.Step(4 * len(numbers))
	sum, special := new(big.Float).SetPrec(everyBit), 0.0
	for _, x := range numbers {
		if isFinite(x) {
			sum.Add(sum, big.NewFloat(x))
		} else {
			special += x
		}
	}
	rounded, _ := sum.Float64()
	return rounded + special
}
