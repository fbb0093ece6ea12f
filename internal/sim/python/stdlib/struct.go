package stdlib

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

var structError = python.NewType("struct.error", python.ExceptionType)

var structSizes = map[byte]int{
	'x': 1, 'c': 1, 'b': 1, 'B': 1, '?': 1, 's': 1, 'h': 2, 'H': 2, 'i': 4, 'I': 4, 'l': 4, 'L': 4, 'f': 4,
	'q': 8, 'Q': 8, 'd': 8, 'n': 8, 'N': 8, 'P': 8,
}

type structField struct {
	code         byte
	offset, size int
}

// A structLayout is a format, as a 64-bit little-endian machine reads it.
type structLayout struct {
	fields    []structField
	size      int
	bigEndian bool
}

func fillStruct(_ *python.Interp, m *python.Module) {
	m.Set("error", structError)
	m.Functions(python.Natives{
		"pack": structPack,
		"calcsize": func(in *python.Interp, c python.Call) python.Value {
			return python.Int(parseLayout(in, in.Bind(c, "format")[0]).size)
		},
		"unpack": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "format", "buffer")
			layout, data := parseLayout(in, args[0]), in.Data(args[1])
			if len(data) != layout.size {
				in.Raise(structError, "unpack requires a buffer of %d bytes", layout.size)
			}
			return layout.unpack(in, data)
		},
		"unpack_from": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "format", "buffer", "offset?")
			layout, offset, data := parseLayout(in, args[0]), in.IntOr(args[2], 0), in.Data(args[1])
			if offset < 0 {
				offset += len(data)
			}
			if offset < 0 || len(data)-offset < layout.size {
				in.Raise(structError, "unpack_from requires a buffer of at least %d bytes "+
					"for unpacking %d bytes at offset %d (actual buffer size is %d)",
					layout.size+offset, layout.size, offset, len(data))
			}
			return layout.unpack(in, data[offset:])
		},
	})
}

func parseLayout(in *python.Interp, v python.Value) (layout structLayout) {
	format, native, count := string(asciiData(in, v)), true, -1
	if format != "" && strings.IndexByte("@=<>!", format[0]) >= 0 {
		native, layout.bigEndian, format = format[0] == '@', format[0] == '>' || format[0] == '!', format[1:]
	}
	in.Budget.Step(len(format))
	for _, code := range []byte(format) {
		switch {
		case code >= '0' && code <= '9':
			count = 10*max(0, count) + int(code-'0')
			in.Afford(count, 1)
		case code == 'e', code == 'p':
			in.Known(in.Gap("struct format " + string(code)))
		case structSizes[code] > 0:
			layout.add(in, code, max(count, -count), native)
			count = -1
		case code != ' ':
			in.Raise(structError, "bad char in struct format")
		}
	}
	return layout
}

func (l *structLayout) add(in *python.Interp, code byte, count int, native bool) {
	size := structSizes[code]
	if native && code|0x20 == 'l' {
		size = 8
	}
	if native {
		l.size += -l.size & (size - 1)
	}
	switch code {
	case 'x':
		l.size, count = l.size+count, 0
	case 's':
		size, count = count, 1
	}
	in.Budget.AllocEach(count, 2*python.SlotSize)
	for range count {
		l.fields, l.size = append(l.fields, structField{code, l.size, size}), l.size+size
	}
}

func (f structField) signed() bool { return strings.IndexByte("bhilqn", f.code) >= 0 }

func structPack(in *python.Interp, c python.Call) python.Value {
	layout := parseLayout(in, in.Bind(c, "format", "...")[0])
	if len(c.Args)-1 != len(layout.fields) {
		in.Raise(structError, "pack expected %d items for packing (got %d)", len(layout.fields), len(c.Args)-1)
	}
	in.Afford(layout.size, 1)
	data := make([]byte, layout.size)
	for i, f := range layout.fields {
		place := data[f.offset : f.offset+f.size]
		if f.code == 's' || f.code == 'c' {
			copy(place, in.Data(c.Args[i+1]))
		} else if copy(place, littleEndian(int(f.bits(in, c.Args[i+1])), f.size)); layout.bigEndian {
			slices.Reverse(place)
		}
	}
	return in.NewBytes(data)
}

func (f structField) bits(in *python.Interp, v python.Value) uint64 {
	switch f.code {
	case 'f':
		return uint64(math.Float32bits(float32(in.Float(v))))
	case 'd':
		return math.Float64bits(in.Float(v))
	case '?':
		v = python.Bool(in.Truth(v))
	}
	n := python.AsBig(in.Known(v))
	if n == nil {
		in.Raise(structError, "required argument is not an integer")
	}
	low, high := int64(0), uint64(math.MaxUint64)>>(64-8*f.size)
	if f.signed() {
		high >>= 1
		low = -int64(high) - 1
	}
	if n.IsInt64() && n.Sign() < 0 && n.Int64() >= low {
		return uint64(n.Int64())
	}
	if !n.IsUint64() || n.Uint64() > high {
		in.Raise(structError, "'%c' format requires %d <= number <= %d", f.code, low, high)
	}
	return n.Uint64()
}

func (l *structLayout) unpack(in *python.Interp, data []byte) python.Value {
	values := make([]python.Value, len(l.fields))
	for i, f := range l.fields {
		raw := slices.Clone(data[f.offset : f.offset+f.size])
		if f.code == 's' || f.code == 'c' {
			values[i] = in.NewBytes(raw)
			continue
		}
		if l.bigEndian {
			slices.Reverse(raw)
		}
		switch bits, unused := (&byteReader{data: raw}).number(f.size), 64-8*f.size; {
		case f.code == 'f':
			values[i] = python.Float(math.Float32frombits(uint32(bits)))
		case f.code == 'd':
			values[i] = python.Float(math.Float64frombits(uint64(bits)))
		case f.code == '?':
			values[i] = python.Bool(bits != 0)
		case f.signed():
			values[i] = python.Int(bits << unused >> unused)
		default:
			values[i] = in.NewInt(new(big.Int).SetUint64(uint64(bits)))
		}
	}
	return in.NewTuple(values...)
}
