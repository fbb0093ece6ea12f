package stdlib

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

// minPickleFrame is the least data that is put in a frame.
const minPickleFrame = 4

// A pickler writes protocol 4.
type pickler struct {
	in   *python.Interp
	out  []byte
	memo map[python.Value]int
}

func pickleDumps(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "obj", "protocol?", "...")
	protocol := in.IntOr(args[1], defaultPickleProtocol)
	switch {
	case protocol > highestPickleProtocol:
		in.Raise(python.ValueError, "pickle protocol must be <= %d", highestPickleProtocol)
	case protocol < 0:
		protocol = highestPickleProtocol
	case protocol < defaultPickleProtocol:
		in.Gap("pickle.dumps(protocol)") // the bytes differ, but they load as they should
	}
	p := &pickler{in: in, memo: map[python.Value]int{}}
	p.save(args[0])
	p.write(".")
	header := []byte{0x80, byte(protocol)}
	if len(p.out) >= minPickleFrame {
		header = binary.LittleEndian.AppendUint64(append(header, 0x95), uint64(len(p.out)))
	}
	return in.NewBytes(append(header, p.out...))
}

func (p *pickler) write(data string) {
	p.in.Budget.Alloc(2 * len(data))
	p.out = append(p.out, data...)
}

func littleEndian(n, size int) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(n))[:size])
}

// counted writes n after the opcode for one byte or that for four.
func (p *pickler) counted(short, long string, n int) {
	if n <= math.MaxUint8 {
		p.write(short + littleEndian(n, 1))
	} else {
		p.write(long + littleEndian(n, 4))
	}
}

func (p *pickler) remember(v python.Value) {
	p.in.Budget.Alloc(python.ObjectSize)
	if _, again := p.memo[v]; again {
		v = p.in.NewTuple() // a cycle through it has been written; this only takes up the place
	}
	p.memo[v] = len(p.memo)
	p.write("\x94")
}

func (p *pickler) save(v python.Value) {
	in := p.in
	in.Budget.Step(4)
	defer in.Budget.Leave(in.Budget.Enter())
	if place, found := p.memo[v]; found {
		p.counted("h", "j", place)
		return
	}
	switch v := v.(type) {
	case python.Bool:
		p.write(map[python.Bool]string{true: "\x88", false: "\x89"}[v])
	case python.Int, python.BigInt:
		p.integer(python.AsBig(v))
	case python.Float:
		p.write("G" + string(binary.BigEndian.AppendUint64(nil, math.Float64bits(float64(v)))))
	case *python.Str:
		p.counted("\x8c", "X", len(in.Text(v)))
		p.write(v.Text)
		p.remember(v)
	case *python.Bytes:
		p.bytes(v)
	case *python.Tuple:
		p.tuple(v)
	case *python.List:
		p.write("]")
		p.remember(v)
		p.batch(slices.Clone(v.Items), 1, "a", "e")
	case *python.Dict:
		p.write("}")
		p.remember(v)
		var items []python.Value
		for key, value := range v.All() {
			items = append(items, key, value)
		}
		p.batch(items, 2, "s", "u")
	default:
		p.object(v)
	}
}

func (p *pickler) bytes(v *python.Bytes) {
	if v.Mutable {
		p.reduce(v, python.ByteArrayType, p.in.NewTuple(p.in.NewBytes(slices.Clone(p.in.Data(v)))))
		return
	}
	p.counted("C", "B", len(p.in.Data(v)))
	p.write(string(v.Data))
	p.remember(v)
}

func (p *pickler) integer(n *big.Int) {
	switch small := int(n.Int64()); {
	case n.Sign() >= 0 && n.BitLen() <= 8:
		p.write("K" + littleEndian(small, 1))
	case n.Sign() >= 0 && n.BitLen() <= 16:
		p.write("M" + littleEndian(small, 2))
	case n.IsInt64() && small == int(int32(small)):
		p.write("J" + littleEndian(small, 4))
	default:
		data := make([]byte, n.BitLen()/8+1)
		mask := new(big.Int).Lsh(big.NewInt(1), uint(8*len(data)))
		mask.Sub(mask, big.NewInt(1)).And(mask, n).FillBytes(data)
		slices.Reverse(data)
		p.counted("\x8a", "\x8b", len(data))
		p.write(string(data))
	}
}

// batch writes items, which come in groups of size, and the opcode for one group or for many.
func (p *pickler) batch(items []python.Value, size int, one, many string) {
	if len(items) > size {
		p.write("(")
		one = many
	}
	for _, item := range items {
		p.save(item)
	}
	if len(items) > 0 {
		p.write(one)
	}
}

func (p *pickler) tuple(v *python.Tuple) {
	const short = ")\x85\x86\x87"
	n := min(len(v.Items), len(short)-1)
	if n == 0 {
		p.write(")")
		return
	}
	p.batch(v.Items, n, short[n:n+1], "t")
	p.remember(v)
}

func (p *pickler) global(v python.Value, module, name string) {
	dumped(p.in).Set(p.in, python.Const(module+"."+name), v)
	p.save(python.Const(module))
	p.save(python.Const(name))
	p.write("\x93")
	p.remember(v)
}

func (p *pickler) reduce(v, fn, args python.Value) {
	p.save(fn)
	p.save(args)
	p.write("R")
	p.remember(v)
}

func (p *pickler) object(v python.Value) {
	in := p.in
	switch v := v.(type) {
	case *python.Builtin:
		module, name, _ := strings.Cut(v.Path(), ".")
		p.global(v, module, name)
	case *python.Function:
		p.global(v, "__main__", v.Code.Qualname)
	case *python.Type:
		p.global(v, v.Module, v.Name)
	case *python.Opaque:
		module, name, _ := strings.Cut(v.Path, ".")
		p.global(v, module, name)
	case *python.Method:
		p.global(v, v.Self.Type().Module, v.Self.Type().Name+"."+in.Str(in.Attr(v.Func, "__name__")))
	default:
		p.instance(v)
	}
}

// reduction returns what the payload's own __reduce_ex__ or __reduce__ gives for v, or nil.
func reduction(in *python.Interp, v python.Value) []python.Value {
	if _, own := v.Type().Lookup("__reduce_ex__").(*python.Function); own {
		return in.Collect(in.CallMethod(v, "__reduce_ex__", python.Int(defaultPickleProtocol)))
	}
	if _, own := v.Type().Lookup("__reduce__").(*python.Function); own {
		return in.Collect(in.CallMethod(v, "__reduce__"))
	}
	return nil
}

func (p *pickler) instance(v python.Value) {
	in, class := p.in, v.Type()
	var state python.Value
	switch parts := reduction(in, v); {
	case v == python.None:
		p.write("N")
	case len(parts) >= 2:
		p.reduce(v, parts[0], parts[1])
		state = python.Call{Args: parts}.Arg(2)
	case class.Path() == "set", class.Path() == "frozenset":
		p.reduce(v, class, in.NewTuple(in.NewList(in.Collect(v)...)))
	case class.Own():
		state = p.plainInstance(v)
	case class == python.ModuleType, class == python.CodeType, class.Name == "generator":
		in.Raise(python.TypeError, "cannot pickle '%s' object", class.Name)
	default:
		in.Known(in.Gap("pickle.dumps(" + class.Path() + ")"))
	}
	if python.Given(state) {
		p.save(state)
		p.write("b")
	}
}

func (p *pickler) plainInstance(v python.Value) (state python.Value) {
	args := p.in.NewTuple()
	if base := python.Unwrap(v); base != v {
		args = p.in.NewTuple(base)
	}
	p.save(v.Type())
	p.save(args)
	p.write("\x81")
	p.remember(v)
	if _, own := v.Type().Lookup("__getstate__").(*python.Function); own {
		return p.in.CallMethod(v, "__getstate__")
	}
	if o, ok := v.(*python.Object); ok && o.Dict != nil && o.Dict.Len() > 0 {
		return o.Dict
	}
	return nil
}
