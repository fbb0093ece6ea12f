package python

import (
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// CPython's limit on converting between an int and decimal text.
const (
	intMaxDigits   = 4300
	intDigitAdvice = "use sys.set_int_max_str_digits() to increase the limit"
)

const intDigits = "0123456789abcdefghijklmnopqrstuvwxyz"

var intPrefixes = map[string]int{"0x": 16, "0o": 8, "0b": 2}

func (in *Interp) intDigitLimit() string {
	if in.Minor < 11 {
		return strconv.Itoa(intMaxDigits)
	}
	return plural(intMaxDigits, "digit")
}

func constructInt(in *Interp, c Call) Value {
	args := in.Bind(c, "x?", "base?")
	v, base := args[0], 10
	if v == nil {
		return Int(0)
	}
	text, isText := in.numeralText(v)
	if args[1] != nil {
		if base = in.Int(args[1]); base < 0 || base == 1 || base > 36 {
			in.Raise(ValueError, "int() base must be >= 2 and <= 36, or 0")
		}
		if !isText {
			in.Raise(TypeError, "int() can't convert non-string with explicit base")
		}
	}
	if !isText {
		return in.intFromObject(v)
	}
	n := in.intParse(strings.ToLower(text), base)
	if n == nil {
		in.Raise(ValueError, "invalid literal for int() with base %d: %.200s", base, in.Repr(v))
	}
	return in.NewInt(n)
}

func (in *Interp) intFromObject(v Value) Value {
	result := in.Special(v, "__int__")
	if result == nil {
		result = in.specialOr(v, "__index__", "int() argument must be a string, a bytes-like object or a real number, not '%s'")
	}
	n := AsBig(in.Known(result))
	if n == nil {
		in.Raise(TypeError, "__int__ returned non-int (type %s)", result.Type().Name)
	}
	return in.NewInt(n)
}

// numeralText returns a str or bytes trimmed, and with its digits in ASCII.
func (in *Interp) numeralText(v Value) (text string, ok bool) {
	switch v := in.wholly(v).(type) {
	case *Str:
		text = v.Text
	case *Bytes:
		text = string(v.Data)
	default:
		return "", false
	}
	in.Budget.Step(2 + len(text))
	return strings.Map(numeralDigit, strings.TrimSpace(text)), true
}

// numeralDigit relies on each script's digits being a run of ten, from zero.
func numeralDigit(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// intParse reads lower-case text, or returns nil.
func (in *Interp) intParse(text string, base int) *big.Int {
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if radix := intPrefixes[text[:min(len(text), 2)]]; radix != 0 && (base == 0 || base == radix) {
		text, base = strings.TrimPrefix(text[2:], "_"), radix
	}
	if base == 0 && strings.HasPrefix(text, "0") && strings.Trim(text, "0_") != "" {
		return nil
	} else if base == 0 {
		base = 10
	}
	isStray := func(r rune) bool { return r != '_' && !strings.ContainsRune(intDigits[:base], r) }
	if strings.Contains("_"+text+"_", "__") || strings.ContainsFunc(text, isStray) {
		return nil
	}
	text = strings.ReplaceAll(text, "_", "")
	if bits.OnesCount(uint(base)) > 1 && len(text) > intMaxDigits {
		in.Raise(ValueError, "Exceeds the limit (%s) for integer string conversion: value has %d digits; %s", in.intDigitLimit(), len(text), intDigitAdvice)
	}
	size := len(text) * bits.Len(uint(base-1))
	in.intPayProduct(size, size)
	n, _ := new(big.Int).SetString(text, base)
	if negative {
		n.Neg(n)
	}
	return n
}

// intLittleEndian reads a byteorder argument.
func (in *Interp) intLittleEndian(c Call, order Value) bool {
	if order == nil && in.Minor < 11 {
		in.Raise(TypeError, "%s() missing required argument 'byteorder' (pos 2)", c.Name)
	}
	if order == nil {
		return false
	}
	name := in.Text(order)
	if name != "little" && name != "big" {
		in.Raise(ValueError, "byteorder must be either 'little' or 'big'")
	}
	return name == "little"
}

func intToBytes(in *Interp, c Call) Value {
	args := in.Bind(c, "length?", "byteorder?", "signed?")
	n, length := AsBig(c.Self), in.IntOr(args[0], 1)
	little, signed, negative := in.intLittleEndian(c, args[1]), in.Flag(args[2]), n.Sign() < 0
	if length < 0 {
		in.Raise(ValueError, "length argument must be non-negative")
	}
	if negative && !signed {
		in.Raise(OverflowError, "can't convert negative int to unsigned")
	}
	in.Afford(length, 1)
	if negative {
		n = new(big.Int).Not(n)
	}
	if size := n.BitLen(); size > 8*length || signed && size > 0 && size == 8*length {
		in.Raise(OverflowError, "int too big to convert")
	}
	data := n.FillBytes(make([]byte, length))
	if negative {
		for i := range data {
			data[i] = ^data[i]
		}
	}
	if little {
		slices.Reverse(data)
	}
	in.Decoded("integer")
	return in.NewBytes(data)
}

func intFromBytes(in *Interp, c Call) Value {
	args := in.Bind(c, "bytes", "byteorder?", "signed?")
	source := in.wholly(args[0])
	if source.Type() == StrType || AsBig(source) != nil {
		in.Raise(TypeError, "cannot convert '%s' object to bytes", source.Type().Name)
	}
	data := slices.Clone(in.Data(in.Call(BytesType, source)))
	in.Budget.Scan(4 * len(data))
	if in.intLittleEndian(c, args[1]) {
		slices.Reverse(data)
	}
	n := new(big.Int).SetBytes(data)
	if in.Flag(args[2]) && n.BitLen() == 8*len(data) && len(data) > 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	return in.Call(c.Self, in.NewInt(n))
}

// wholly is Known, but also abandons the running function if only part of v is unknown.
func (in *Interp) wholly(v Value) Value {
	known := in.Known(v)
	if OriginOf(v).Unknown {
		in.Known(in.NewOpaque(pathOf(v)))
	}
	return known
}
