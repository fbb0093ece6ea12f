package python

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

const byteValues = 256

var bytesIteratorType = NewIteratorType("bytes_iterator")

func defineBytes(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		args := in.Bind(c, "source?", "encoding?", "errors?")
		b := in.NewBytes(in.bytesFrom(c, args[0], args[1], args[2]))
		b.Mutable = t == ByteArrayType
		return b
	})
	t.Methods(Natives{
		"__len__": bytesLen, "__getitem__": bytesItem, "__iter__": bytesIterate, "decode": bytesDecode, "hex": bytesHex,
	})
	t.ClassMethods(Natives{"fromhex": bytesFromHex}).StaticMethods(Natives{"maketrans": bytesMakeTrans})
	strandMethods{"__repr__": bytesRepr, "__str__": bytesRepr, "translate": bytesTranslate}.define(t)
	if t == BytesType {
		t.Methods(Natives{"__bytes__": func(_ *Interp, c Call) Value { return c.Self }})
	}
}

func (in *Interp) bytesFrom(c Call, source, encoding, errors Value) []byte {
	text, isStr := in.Known(source).(*Str)
	switch {
	case isStr && encoding == nil:
		in.Raise(TypeError, "string argument without an encoding")
	case isStr:
		encodingName, errorsName := in.codecArguments(c, encoding, errors)
		return in.Encode(text.Text, encodingName, errorsName)
	case encoding != nil:
		in.Raise(TypeError, "encoding without a string argument")
	case source == nil:
		return nil
	}
	if converted := in.Special(source, "__bytes__"); converted != nil {
		source = converted
	} else if actsAsIndex(source) {
		count := in.Int(source)
		if count < 0 {
			in.Raise(ValueError, "negative count")
		}
		in.Afford(count, 1)
		return make([]byte, count)
	}
	return in.bytesOfItems(source, c.Name)
}

// bytesOfItems returns a copy of bytes, or the numbers that an iterable yields.
func (in *Interp) bytesOfItems(source Value, typeName string) (data []byte) {
	if b, ok := in.Known(source).(*Bytes); ok {
		in.Afford(len(b.Data), 1)
		in.Budget.Scan(len(b.Data))
		return bytes.Clone(b.Data)
	}
	if class := source.Type(); class.Lookup("__iter__") == nil && class.Lookup("__getitem__") == nil {
		in.Raise(TypeError, "cannot convert '%s' object to %s", class.Name, typeName)
	}
	noun := "byte"
	if typeName == "bytes" {
		noun = "bytes"
	}
	for item := range in.Each(source) {
		data = append(data, in.byteValue(item, noun))
	}
	if len(data) > 0 {
		in.Decoded("character codes")
	}
	return data
}

func (in *Interp) byteValue(v Value, noun string) byte {
	n := in.Int(v)
	if n < 0 || n >= byteValues {
		in.Raise(ValueError, "%s must be in range(0, 256)", noun)
	}
	return byte(n & 0xFF)
}

func bytesRepr(s strand, c Call) Value {
	if s.mutable {
		return s.in.NewStr(c.Receiver.Type().Name + "(" + s.quoted() + ")")
	}
	return s.in.NewStr(s.quoted())
}

func bytesLen(in *Interp, c Call) Value { return Int(len(in.Data(c.Self))) }

func bytesItem(in *Interp, c Call) Value {
	key := in.Bind(c, "key")[0]
	slice, ok := key.(*Slice)
	if !ok {
		i := in.bytesPosition(c.Self, key)
		return Int(in.Data(c.Self)[i])
	}
	data := in.Data(c.Self)
	start, step, count := in.SliceIndices(slice, len(data))
	if step < 0 {
		in.Decoded("reversed")
	}
	in.Afford(count, 1)
	part := in.NewBytes(make([]byte, count))
	part.Mutable = c.Self.Type() == ByteArrayType
	for n := range count {
		part.Data[n] = data[start+n*step]
	}
	return part
}

// bytesPosition checks an index, after any __index__ has had its chance to change self.
func (in *Interp) bytesPosition(self, key Value) int {
	name, noun := "byte", "index"
	if self.Type() == ByteArrayType {
		name, noun = "bytearray", "bytearray index"
	}
	if !actsAsIndex(key) {
		in.Raise(TypeError, "%s indices must be integers or slices, not %s", name, key.Type().Name)
	}
	i := in.Int(key)
	return in.strandPosition(i, len(in.Data(self)), noun)
}

func bytesIterate(in *Interp, c Call) Value {
	next := 0
	return in.NewIterator(bytesIteratorType, func() Value {
		data := in.Data(c.Self)
		if next++; next > len(data) {
			return nil
		}
		return Int(data[next-1])
	})
}

func bytesDecode(in *Interp, c Call) Value {
	args := in.Bind(c, "encoding?", "errors?")
	encoding, errors := in.codecArguments(c, args[0], args[1])
	return in.NewStr(in.Decode(in.Data(c.Self), encoding, errors))
}

func bytesHex(in *Interp, c Call) Value {
	args := in.Bind(c, "sep?", "bytes_per_sep?")
	group, data := in.IntOr(args[1], 1), in.Data(c.Self)
	in.Afford(len(data), 4)
	in.payRunes(2 * len(data))
	if args[0] == nil || group == 0 {
		return in.NewStr(hex.EncodeToString(data))
	}
	sep, out := in.strandOf(args[0]).text, strBuffer{in: in}
	if len(sep) != 1 {
		in.Raise(ValueError, "sep must be length 1.")
	}
	for i := range data {
		if i > 0 && (group > 0 && (len(data)-i)%group == 0 || group < 0 && i%group == 0) {
			out.add(sep)
		}
		out.data = hex.AppendEncode(out.data, data[i:i+1])
	}
	return in.NewStr(out.String())
}

func bytesFromHex(in *Interp, c Call) Value {
	arg := in.Bind(c, "string")[0]
	Expect[*Str](in, arg, "fromhex() argument must be str, not %s")
	text := in.Text(arg)
	in.payRunes(2 * len(text))
	var data []byte
	for at := 0; at < len(text); at++ {
		if strings.IndexByte(" \t\n\r\v\f", text[at]) >= 0 {
			continue
		}
		if digits := leadingHexDigits(text[at:], 2); digits < 2 {
			in.Raise(ValueError, "non-hexadecimal number found in fromhex() arg at position %d", at+digits)
		}
		n, _ := strconv.ParseUint(text[at:at+2], 16, 8)
		data = append(data, byte(n))
		at++
	}
	in.Decoded("hex")
	if c.Self == BytesType {
		return in.NewBytes(data)
	}
	return in.Call(c.Self, in.NewBytes(data))
}

func leadingHexDigits(text string, limit int) int {
	text = text[:min(limit, len(text))]
	return len(text) - len(strings.TrimLeft(text, "0123456789abcdefABCDEF"))
}

func bytesIdentityTable() []byte {
	table := make([]byte, byteValues)
	for i := range table {
		table[i] = byte(i & 0xFF)
	}
	return table
}

func bytesMakeTrans(in *Interp, c Call) Value {
	args := in.Bind(c, "frm", "to")
	from, to, table := in.Data(args[0]), in.Data(args[1]), bytesIdentityTable()
	if len(from) != len(to) {
		in.Raise(ValueError, "maketrans arguments must have same length")
	}
	in.payRunes(len(from))
	for i, b := range from {
		table[b] = to[i]
	}
	return in.NewBytes(table)
}

func bytesTranslate(s strand, c Call) Value {
	args, table := s.in.Bind(c, "table", "delete?"), bytesIdentityTable()
	if args[0] != None {
		if table = s.in.Data(args[0]); len(table) != byteValues {
			s.in.Raise(ValueError, "translation table must be 256 characters long")
		}
	}
	var unwanted []byte
	if args[1] != nil {
		unwanted = s.in.Data(args[1])
	}
	s.in.payRunes(len(s.text) + len(unwanted))
	var deleted [byteValues]bool
	for _, b := range unwanted {
		deleted[b] = true
	}
	out := make([]byte, 0, len(s.text))
	for _, b := range []byte(s.text) {
		if !deleted[b] {
			out = append(out, table[b])
		}
	}
	s.in.Decoded("translate")
	return s.result(string(out))
}
