package python

import (
	"math"
	"math/cmplx"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python/libm"
	"antlion/internal/text/pyjson"
)

func defineComplex(t *Type) {
	itself := func(_ *Interp, c Call) Value { return c.Self }
	t.Constructor(constructComplex).Comparisons(complexCompare).Methods(Natives{
		"__repr__": complexRepr, "__pos__": itself, "__complex__": itself,
		"__bool__":  func(_ *Interp, c Call) Value { return Bool(c.Self != Complex(0)) },
		"__neg__":   func(_ *Interp, c Call) Value { return -c.Self.(Complex) },
		"__abs__":   func(in *Interp, c Call) Value { return Float(cmplx.Abs(in.complexOf(c.Self))) },
		"conjugate": func(in *Interp, c Call) Value { return Complex(cmplx.Conj(in.complexOf(c.Self))) },
		"__hash__": func(in *Interp, c Call) Value {
			return floatHash(real(in.complexOf(c.Self))) + 1000003*floatHash(imag(in.complexOf(c.Self)))
		},
	}).Getters(Getters{
		"real": func(_ *Interp, self Value) Value { return Float(real(self.(Complex))) },
		"imag": func(_ *Interp, self Value) Value { return Float(imag(self.(Complex))) },
	})
	for name, op := range map[string]func(in *Interp, x, y complex128) Value{
		"add": func(_ *Interp, x, y complex128) Value { return Complex(x + y) },
		"sub": func(_ *Interp, x, y complex128) Value { return Complex(x - y) },
		"mul": func(_ *Interp, x, y complex128) Value { return Complex(x * y) },
		"pow": (*Interp).complexPower,
		"truediv": func(in *Interp, x, y complex128) Value {
			if y == 0 {
				in.Raise(ZeroDivisionError, "complex division by zero")
			}
			return Complex(x / y)
		},
	} {
		t.Methods(numberOperator(name, func(in *Interp, a, b Value) Value {
			if a.Type() != b.Type() && !numberIsReal(a) && !numberIsReal(b) {
				return NotImplemented
			}
			return op(in, in.complexOf(a), in.complexOf(b))
		}))
	}
}

func (in *Interp) complexOf(v Value) complex128 {
	if z, ok := Unwrap(v).(Complex); ok {
		return complex128(z)
	}
	if z, ok := in.Special(v, "__complex__").(Complex); ok {
		return complex128(z)
	}
	return complex(in.Float(v), 0)
}

func constructComplex(in *Interp, c Call) Value {
	args := in.Bind(c, "real?", "imag?")
	var z complex128
	if args[0] != nil {
		if text, ok := in.numeralText(args[0]); ok && args[1] == nil {
			return in.complexParse(strings.ToLower(text))
		}
		z = in.complexOf(args[0])
	}
	if args[1] != nil {
		w := in.complexOf(args[1])
		if imag(z) == 0 {
			// Adding a zero would lose the sign of -0.0.
			return Complex(complex(real(z)-imag(w), real(w)))
		}
		z = complex(real(z)-imag(w), imag(z)+real(w))
	}
	return Complex(z)
}

func (in *Interp) complexParse(text string) Value {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		text = strings.TrimSpace(text[1 : len(text)-1])
	}
	realText, imagText := text, "0"
	if body, ok := strings.CutSuffix(text, "j"); ok {
		// The imaginary part starts at the last sign that is not an exponent's.
		split := strings.LastIndexAny(strings.NewReplacer("e+", "ee", "e-", "ee").Replace(body), "+-")
		if realText, imagText = "0", body; split > 0 {
			realText, imagText = body[:split], body[split:]
		}
		if strings.Trim(imagText, "+-") == "" {
			imagText += "1"
		}
	}
	x, realOK := in.floatParse(realText)
	y, imagOK := in.floatParse(imagText)
	if !realOK || !imagOK {
		in.Raise(ValueError, "complex() arg is a malformed string")
	}
	return Complex(complex(x, y))
}

func complexRepr(in *Interp, c Call) Value {
	z := in.complexOf(c.Self)
	x, y := strings.TrimSuffix(pyjson.FloatRepr(real(z)), ".0"), strings.TrimSuffix(pyjson.FloatRepr(imag(z)), ".0")
	if x == "0" {
		return in.NewStr(y + "j")
	}
	if y[0] != '-' {
		y = "+" + y
	}
	return in.NewStr("(" + x + y + "j)")
}

func complexCompare(in *Interp, op py.Operator, self, other Value) Value {
	switch z := self.(Complex); {
	case op != py.Eq && op != py.NotEq:
	case other.Type() == ComplexType, numberIsReal(other) && imag(z) != 0:
		return Bool((self == other) == (op == py.Eq))
	case numberIsReal(other):
		return floatCompare(in, op, Float(real(z)), other)
	}
	return NotImplemented
}

func (in *Interp) complexPower(x, y complex128) Value {
	const mostMultiplications = 100 // CPython's threshold for polar form
	n := real(y)
	switch {
	case x == 0 && (n < 0 || imag(y) != 0):
		in.Raise(ZeroDivisionError, "0.0 to a negative or complex power")
	case x == 0 && y != 0:
		return Complex(0)
	case imag(y) != 0 || n != math.Trunc(n) || math.Abs(n) > mostMultiplications:
		in.Budget.Step(4 * libm.Steps)
		radius, angle := math.Hypot(real(x), imag(x)), math.Atan2(imag(x), real(x))
		length, phase := libm.Pow(radius, n)/libm.Exp(angle*imag(y)), angle*n+imag(y)*libm.Log(radius)
		return Complex(complex(length*libm.Cos(phase), length*libm.Sin(phase)))
	}
	result := complex128(1)
	for rest := int(math.Abs(n)); rest > 0; rest, x = rest>>1, x*x {
		if rest&1 == 1 {
			result *= x
		}
	}
	if n < 0 {
		result = 1 / result
	}
	return Complex(result)
}
