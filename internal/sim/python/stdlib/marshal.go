package stdlib

import (
	"math"
	"math/big"
	"slices"

	"antlion/internal/sim/python"
)

const (
	marshalRefFlag   = 0x80
	marshalDigitBits = 15
	// codeHeaderSize is that of the numbers that start a code object. Python 3.8 to 3.10 have one more.
	codeHeaderSize = 20
)

func fillMarshal(_ *python.Interp, m *python.Module) {
	m.Set("version", python.Int(4))
	m.Functions(python.Natives{
		"loads": marshalLoads, "load": loadFromFile(marshalLoads), "dumps": marshalDumps,
		"dump": dumpToFile(marshalDumps),
	})
}

// marshalDumps writes a value's text behind a code object's tag, and keeps the value to give back.
func marshalDumps(in *python.Interp, c python.Call) python.Value {
	v := in.Known(in.Bind(c, "value", "...")[0])
	text := in.Repr(v)
	if code, ok := v.(*python.Code); ok {
		text += "\n" + code.Unit.Source
	}
	in.Gap("marshal.dumps()") // these are not CPython's bytes
	data := "\xe3" + string(make([]byte, codeHeaderSize)) + "s" + littleEndian(len(text), 4) + text
	dumped(in).Set(in, python.Const(data), v)
	return in.NewBytes([]byte(data))
}

func marshalLoads(in *python.Interp, c python.Call) python.Value {
	data := scannedData(in, in.Bind(c, "bytes", "...")[0])
	via := "marshal." + c.Name
	if v := dumped(in).Name(string(data)); v != nil {
		in.AddLayer("marshal", via, string(data[min(len(data), codeHeaderSize+6):]))
		return v
	}
	u := &unmarshaller{in: in, byteReader: byteReader{data: data}}
	v := u.read()
	switch {
	case in.Explore && (u.cut || u.unknown):
		u.salvage(data)
	case u.cut:
		in.Raise(python.EOFError, "EOF read where object expected")
	case u.unknown:
		in.Raise(python.ValueError, "bad marshal data (unknown type code)")
	case !u.hasCode:
		in.AddLayer("marshal", via, in.Repr(v))
		return v
	}
	source := u.reconstruct(in)
	layer := in.AddLayer("marshal", via, source)
	if !in.Explore {
		in.Gap("marshal.loads(code)")
	}
	code := in.Compile(source, "<marshal>", false)
	code.Unit.Layer = layer
	return code
}

type unmarshaller struct {
	byteReader
	codeContent
	in               *python.Interp
	refs             []python.Value
	unknown, hasCode bool
}

func (u *unmarshaller) read() python.Value {
	u.in.Budget.Step(4)
	defer u.in.Budget.Leave(u.in.Budget.Enter())
	tag, place := byte(u.number(1)), len(u.refs)
	if u.cut || u.unknown {
		return python.None
	}
	if tag&marshalRefFlag == 0 {
		return u.value(tag)
	}
	u.in.Budget.Alloc(python.SlotSize)
	u.refs = append(u.refs, python.None)
	v := u.value(tag &^ marshalRefFlag)
	u.refs[place] = v
	return v
}

func (u *unmarshaller) value(tag byte) python.Value {
	in := u.in
	switch tag {
	case 'N', 'S':
		return python.None
	case '.':
		return python.Ellipsis
	case 'T', 'F':
		return python.Bool(tag == 'T')
	case 'i':
		return python.Int(int32(u.number(4)))
	case 'l':
		return u.long()
	case 'g':
		return python.Float(u.float())
	case 'y':
		return python.Complex(complex(u.float(), u.float()))
	case 's':
		return bytesOperand(4)(in, &u.byteReader)
	case 'u', 't', 'a', 'A':
		return loadedText(in, u.take(u.number(4)))
	case 'z', 'Z':
		return loadedText(in, u.take(u.number(1)))
	case 'r':
		if place := u.number(4); place < len(u.refs) {
			return u.refs[place]
		}
	case 'c':
		return u.code()
	default:
		return u.container(tag)
	}
	u.unknown = true
	return python.None
}

func (u *unmarshaller) container(tag byte) python.Value {
	in := u.in
	switch tag {
	case ')':
		return in.NewTuple(u.items(u.number(1))...)
	case '(':
		return in.NewTuple(u.items(u.number(4))...)
	case '[':
		return in.NewList(u.items(u.number(4))...)
	case '<':
		return in.Call(in.Attr(in.Builtins, "set"), in.NewList(u.items(u.number(4))...))
	case '>':
		return in.Call(in.Attr(in.Builtins, "frozenset"), in.NewList(u.items(u.number(4))...))
	case ':':
		return &python.Slice{Start: u.read(), Stop: u.read(), Step: u.read()}
	case '{':
		dict := in.NewDict()
		for len(u.data) > 0 && u.data[0] != '0' && !u.unknown {
			dict.Set(in, u.read(), u.read())
		}
		u.take(1)
		return dict
	}
	u.unknown = true
	return python.None
}

func (u *unmarshaller) float() float64 { return math.Float64frombits(uint64(u.number(8))) }

func (u *unmarshaller) items(count int) (items []python.Value) {
	for ; count > 0 && !u.cut && !u.unknown; count-- {
		items = append(items, u.read())
	}
	return items
}

func (u *unmarshaller) long() python.Value {
	count := int(int32(u.number(4)))
	digits, n := u.take(2*max(count, -count)), new(big.Int)
	u.in.Budget.Step(len(digits) * (1 + len(digits)/512))
	for i := len(digits) - 2; i >= 0; i -= 2 {
		n.Lsh(n, marshalDigitBits).Add(n, big.NewInt(int64(digits[i])|int64(digits[i+1])<<8))
	}
	if count < 0 {
		n.Neg(n)
	}
	return u.in.NewInt(n)
}

// code notes a code object's names and constants. The data itself shows which version's layout it has.
func (u *unmarshaller) code() python.Value {
	u.hasCode = true
	if u.take(codeHeaderSize); len(u.data) > 4 && slices.Contains([]byte("sr"), u.data[4]&^marshalRefFlag) {
		u.take(4)
	}
	u.read() // the instructions
	constants, names := u.read(), u.read()
	u.read() // the local variables
	_, since311 := u.read().(*python.Bytes)
	u.items(3) // names of the file and function, and either cell variables or a qualified name
	u.take(4)  // the first line
	if u.read(); since311 {
		u.read()
	}
	u.note(u.in, constants, names)
	return python.None
}
