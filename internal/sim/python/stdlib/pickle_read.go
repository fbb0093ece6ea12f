package stdlib

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim/python"
)

// maxListing bounds the readable form of binary data.
const maxListing = 64 << 10

// A byteReader reads binary data. Past the end it gives what there is and notes that.
type byteReader struct {
	data []byte
	cut  bool
}

func (r *byteReader) take(n int) []byte {
	if n < 0 || n > len(r.data) {
		n, r.cut = len(r.data), true
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// number reads an unsigned little-endian integer of up to eight bytes.
func (r *byteReader) number(size int) int {
	var padded [8]byte
	copy(padded[:], r.take(size))
	return int(binary.LittleEndian.Uint64(padded[:]))
}

func (r *byteReader) line() []byte {
	return bytes.TrimSuffix(r.take(lineLength(r.data)), []byte("\n"))
}

func lineLength(data []byte) int {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1
	}
	return -1
}

// A pickleOp is an instruction, with its operand if it has one.
type pickleOp struct {
	name    string
	operand python.Value
}

type operandReader func(in *python.Interp, r *byteReader) python.Value

// pickleOps names the opcodes of all protocols. Those that differ only in the form of their operand share a name.
var pickleOps = map[byte]struct {
	name    string
	operand operandReader
}{
	'(': {"MARK", nil}, '.': {"STOP", nil}, '0': {"POP", nil}, '1': {"POP_MARK", nil}, '2': {"DUP", nil},
	'N': {"VALUE", fixedOperand(python.None)}, 0x88: {"VALUE", fixedOperand(python.Bool(true))}, 0x89: {"VALUE", fixedOperand(python.Bool(false))},
	'I': {"VALUE", decimalOperand}, 'L': {"VALUE", decimalOperand}, 'K': {"VALUE", numberOperand(1)}, 'M': {"VALUE", numberOperand(2)},
	'J':  {"VALUE", func(_ *python.Interp, r *byteReader) python.Value { return python.Int(int32(r.number(4))) }},
	0x8a: {"VALUE", longOperand(1)}, 0x8b: {"VALUE", longOperand(4)}, 'F': {"VALUE", decimalFloatOperand}, 'G': {"VALUE", floatOperand},
	'S': {"VALUE", quotedOperand}, 'V': {"VALUE", escapedOperand}, 'U': {"VALUE", textOperand(1)}, 'T': {"VALUE", textOperand(4)},
	0x8c: {"VALUE", textOperand(1)}, 'X': {"VALUE", textOperand(4)}, 0x8d: {"VALUE", textOperand(8)},
	'C': {"VALUE", bytesOperand(1)}, 'B': {"VALUE", bytesOperand(4)}, 0x8e: {"VALUE", bytesOperand(8)}, 0x96: {"BYTEARRAY", bytesOperand(8)},
	']': {"EMPTY_LIST", nil}, 'l': {"LIST", nil}, 'a': {"APPEND", nil}, 'e': {"APPENDS", nil},
	'}': {"EMPTY_DICT", nil}, 'd': {"DICT", nil}, 's': {"SETITEM", nil}, 'u': {"SETITEMS", nil},
	't': {"TUPLE", nil}, ')': {"SHORT_TUPLE", fixedOperand(python.Int(0))}, 0x85: {"SHORT_TUPLE", fixedOperand(python.Int(1))},
	0x86: {"SHORT_TUPLE", fixedOperand(python.Int(2))}, 0x87: {"SHORT_TUPLE", fixedOperand(python.Int(3))},
	0x8f: {"EMPTY_SET", nil}, 0x90: {"ADDITEMS", nil}, 0x91: {"FROZENSET", nil},
	'g': {"GET", decimalOperand}, 'h': {"GET", numberOperand(1)}, 'j': {"GET", numberOperand(4)},
	'p': {"PUT", decimalOperand}, 'q': {"PUT", numberOperand(1)}, 'r': {"PUT", numberOperand(4)}, 0x94: {"MEMOIZE", nil},
	'c': {"GLOBAL", nameOperand}, 0x93: {"STACK_GLOBAL", nil}, 'i': {"INST", nameOperand}, 'o': {"OBJ", nil},
	'R': {"REDUCE", nil}, 'b': {"BUILD", nil}, 0x81: {"NEWOBJ", nil}, 0x92: {"NEWOBJ_EX", nil},
	0x80: {"PROTO", numberOperand(1)}, 0x95: {"FRAME", numberOperand(8)}, 0x98: {"READONLY_BUFFER", nil},
	'P': {"EXTERNAL", escapedOperand}, 'Q': {"PERSISTENT_ID", nil}, 0x97: {"EXTERNAL", nil},
	0x82: {"EXTERNAL", numberOperand(1)}, 0x83: {"EXTERNAL", numberOperand(2)}, 0x84: {"EXTERNAL", numberOperand(4)},
}

func fixedOperand(v python.Value) operandReader {
	return func(*python.Interp, *byteReader) python.Value { return v }
}

func numberOperand(size int) operandReader {
	return func(_ *python.Interp, r *byteReader) python.Value { return python.Int(r.number(size)) }
}

func textOperand(size int) operandReader {
	return func(in *python.Interp, r *byteReader) python.Value { return loadedText(in, r.take(r.number(size))) }
}

func loadedText(in *python.Interp, data []byte) *python.Str {
	return loadedStr(in, strings.ToValidUTF8(string(data), "\uFFFD"))
}

func bytesOperand(size int) operandReader {
	return func(in *python.Interp, r *byteReader) python.Value {
		return in.NewBytes(slices.Clone(r.take(r.number(size))))
	}
}

func longOperand(size int) operandReader {
	return func(in *python.Interp, r *byteReader) python.Value {
		data := slices.Clone(r.take(r.number(size)))
		slices.Reverse(data)
		n := new(big.Int).SetBytes(data)
		if len(data) > 0 && data[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
		return in.NewInt(n)
	}
}

func decimalOperand(in *python.Interp, r *byteReader) python.Value {
	digits := strings.TrimSuffix(string(r.line()), "L")
	if digits == "00" || digits == "01" {
		return python.Bool(digits == "01")
	}
	return tolerantly(in, "pickle", func() python.Value { return in.Call(python.IntType, in.NewStr(digits)) })
}

func decimalFloatOperand(in *python.Interp, r *byteReader) python.Value {
	text := string(r.line())
	in.Budget.Floats(text)
	f, _ := strconv.ParseFloat(text, 64)
	return python.Float(f)
}

func floatOperand(_ *python.Interp, r *byteReader) python.Value {
	var padded [8]byte
	copy(padded[:], r.take(len(padded)))
	return python.Float(math.Float64frombits(binary.BigEndian.Uint64(padded[:])))
}

func quotedOperand(in *python.Interp, r *byteReader) python.Value {
	text := strings.TrimSuffix(string(r.line()), "\r")
	if isQuoted(text) {
		text = strings.TrimSuffix(text[1:], text[:1])
	}
	return loadedText(in, []byte(unescapeBackslashes(text, `abfnrtvx01234567\'"`)))
}

func escapedOperand(in *python.Interp, r *byteReader) python.Value {
	return loadedText(in, []byte(unescapeBackslashes(string(r.line()), "uU")))
}

// unescapeBackslashes undoes the escapes that start with one of letters.
func unescapeBackslashes(text, letters string) string {
	var plain strings.Builder
	for text != "" {
		if len(text) > 1 && text[0] == '\\' && strings.IndexByte(letters, text[1]) >= 0 {
			if r, _, rest, err := strconv.UnquoteChar(text, text[1]); err == nil {
				plain.WriteRune(r)
				text = rest
				continue
			}
		}
		plain.WriteByte(text[0])
		text = text[1:]
	}
	return plain.String()
}

func nameOperand(in *python.Interp, r *byteReader) python.Value {
	return in.NewTuple(loadedText(in, bytes.TrimSpace(r.line())), loadedText(in, bytes.TrimSpace(r.line())))
}

// disassemble reads up to STOP. fault is what CPython would raise at the first damage.
func disassemble(in *python.Interp, data []byte) (ops []pickleOp, fault *python.Exception) {
	r := &byteReader{data: data}
	for len(r.data) > 0 {
		in.Budget.Step(4)
		code := r.take(1)
		spec, known := pickleOps[code[0]]
		if !known {
			if in.Explore {
				continue
			}
			return ops, in.NewException(unpicklingError, in.NewStr("invalid load key, "+in.Repr(in.NewBytes(code))[1:]+"."))
		}
		in.Budget.Alloc(5 * python.SlotSize) // with what growing the slice leaves behind
		op := pickleOp{name: spec.name}
		if spec.operand != nil {
			op.operand = spec.operand(in, r)
		}
		if r.cut && !in.Explore {
			return ops, in.NewException(unpicklingError, python.Const("pickle data was truncated"))
		}
		if ops = append(ops, op); op.name == "STOP" {
			return ops, nil
		}
	}
	return ops, in.NewException(python.EOFError, python.Const("Ran out of input"))
}

func listPickle(in *python.Interp, ops []pickleOp) string {
	var listing strings.Builder
	for _, op := range ops {
		if listing.Len() > maxListing {
			break
		}
		if op.name == "MEMOIZE" || op.name == "FRAME" {
			continue
		}
		if listing.WriteString(op.name); op.operand != nil {
			listing.WriteString(" " + in.Repr(op.operand))
		}
		listing.WriteByte('\n')
	}
	in.Budget.Alloc(listing.Len())
	return listing.String()
}
