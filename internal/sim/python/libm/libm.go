// Package libm has the elementary functions whose last digit people notice. Go's
// are often one bit away from the C library's, which CPython prints. These work
// with twice the precision and round once.
package libm

import (
	"math"
	"math/bits"
)

// Steps is the price of one call.
const Steps = 24

// A wide is the unrounded sum hi + lo.
type wide struct{ hi, lo float64 }

var (
	one    = wide{hi: 1}
	ln2    = wide{math.Ln2, 2.3190468138462996e-17}
	ln10   = wide{math.Ln10, -2.1707562233822494e-16}
	halfPi = wide{math.Pi / 2, 6.123233995736766e-17}
)

func sum(a, b float64) wide {
	s := a + b
	part := s - a
	return wide{s, (a - (s - part)) + (b - part)}
}

func (a wide) plus(b wide) wide {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	// The conversion stops the compiler from fusing this product with a later sum.
	p := float64(a.hi * b.hi)
	return sum(p, math.FMA(a.hi, b.hi, -p)+a.hi*b.lo+a.lo*b.hi)
}

func (a wide) over(b wide) wide {
	q := a.hi / b.hi
	return sum(q, (math.FMA(-q, b.hi, a.hi)+a.lo-q*b.lo)/b.hi)
}

// exp returns e**x as mantissa × 2**exponent.
func exp(x wide) (mantissa wide, exponent int) {
	k := math.Round(x.hi / math.Ln2)
	x, mantissa = x.plus(ln2.times(wide{hi: -k})), one
	for n := 18.0; n > 0; n-- {
		mantissa = one.plus(mantissa.times(x.over(wide{hi: n})))
	}
	return mantissa, int(k)
}

// log improves Go's answer by one round of Newton's method.
func log(x float64) wide {
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = 2*m, e-1
	}
	guess := math.Log(m)
	inverse, k := exp(wide{hi: -guess})
	miss := inverse.times(wide{hi: math.Ldexp(m, k)}).plus(wide{hi: -1})
	return ln2.times(wide{hi: float64(e)}).plus(sum(guess, miss.hi))
}

func ordinary(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// Exp returns e**x.
func Exp(x float64) float64 {
	if rough := math.Exp(x); !ordinary(rough) {
		return rough
	}
	m, k := exp(wide{hi: x})
	return math.Ldexp(m.hi, k)
}

// Pow returns x**y.
func Pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if size := math.Abs(rough); !ordinary(size) || size == 1 || y == 2 || y == 0.5 {
		return rough
	}
	m, k := exp(log(math.Abs(x)).times(wide{hi: y}))
	return math.Copysign(math.Ldexp(m.hi, k), rough)
}

func logIn(base wide, x float64) float64 {
	if !ordinary(x) {
		return math.Log(x)
	}
	return log(x).over(base).hi
}

// Log returns the natural logarithm.
func Log(x float64) float64 { return logIn(one, x) }

// Log2 returns the binary logarithm.
func Log2(x float64) float64 { return logIn(ln2, x) }

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 { return logIn(ln10, x) }

// reducible reports whether halfPi has enough digits for x.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 1e9 }

// sine returns sin(x + quarters × π/2).
func sine(x float64, quarters int) wide {
	const halfPiRest = -1.4973849048591698e-33
	k := math.Round(x / halfPi.hi)
	r := wide{hi: x}
	for _, part := range []float64{halfPi.hi, halfPi.lo, halfPiRest} {
		r = r.plus(wide{hi: part}.times(wide{hi: -k}))
	}
	quarters += int(k)
	first, n := r, 23.0
	if quarters&1 == 1 {
		first, n = one, 22
	}
	square, series := r.times(r), one
	for ; n > 1; n -= 2 {
		series = one.plus(series.times(square.over(wide{hi: -n * (n - 1)})))
	}
	return series.times(first).times(wide{hi: float64(1 - quarters&2)})
}

// Sin returns the sine.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return sine(x, 0).hi
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return sine(x, 1).hi
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return sine(x, 0).over(sine(x, 1)).hi
}

// Mod is [math.Mod], which takes a round for each bit of the quotient. This takes one for each word.
func Mod(x, y float64) float64 {
	if y == 0 || math.IsInf(x, 0) || !(math.Abs(x) > math.Abs(y)) {
		return math.Mod(x, y)
	}
	const precision = 53
	xFraction, xExponent := math.Frexp(math.Abs(x))
	yFraction, yExponent := math.Frexp(math.Abs(y))
	divisor := uint64(yFraction * (1 << precision))
	rest := uint64(xFraction*(1<<precision)) % divisor
	for left := xExponent - yExponent; left > 0; left -= 64 {
		shift := min(left, 64)
		rest = bits.Rem64(rest>>(64-shift), rest<<shift, divisor)
	}
	return math.Copysign(math.Ldexp(float64(rest), yExponent-precision), x)
}

// ModSteps is the price of [Mod], which only a huge quotient makes slow.
func ModSteps(x, y float64) int {
	if math.Abs(x/y) > 1<<64 {
		return Steps
	}
	return 0
}
