package python

import (
	"bytes"
	"fmt"
	"slices"
)

type byteArrayMethods map[string]func(in *Interp, b *Bytes, c Call) Value

// A memoryview is an Object whose Base is what it views, so it reads as bytes anywhere.
var memoryViewType = NewType("memoryview", ObjectType)

func defineByteArray(t *Type) {
	t.Constant("__hash__", None)
	for name, method := range (byteArrayMethods{
		"__setitem__": byteArraySet, "__delitem__": byteArrayDelete, "__iadd__": byteArrayAdd, "__imul__": byteArrayRepeat,
		"append": byteArrayAppend, "extend": byteArrayExtend, "insert": byteArrayInsert, "pop": byteArrayPop,
		"remove": byteArrayRemove, "reverse": byteArrayReverse,
		"copy":  func(in *Interp, b *Bytes, _ Call) Value { return in.Call(ByteArrayType, b) },
		"clear": func(_ *Interp, b *Bytes, _ Call) Value { *b = Bytes{Mutable: true}; return nil },
	}) {
		t.Methods(Natives{name: func(in *Interp, c Call) Value { return method(in, in.writableBytes(c.Self), c) }})
	}
}

func (in *Interp) writableBytes(v Value) *Bytes {
	b, ok := v.(*Bytes)
	if !ok || !b.Mutable {
		in.Raise(TypeError, "cannot modify read-only memory")
	}
	return b
}

// spliceBytes replaces count bytes from start. No code of the payload's may
// run between working out those numbers and calling it.
func (in *Interp) spliceBytes(b *Bytes, start, count int, data ...byte) {
	in.Budget.AllocEach(max(len(data)-count, 0), 2)
	if in.Budget.Scan(len(data)); len(data) != count {
		in.Budget.Scan(len(b.Data) - start)
	}
	b.Data, b.Origin = slices.Replace(b.Data, start, start+count, data...), in.taint.built()
}

func (in *Interp) characterCode(v Value) byte {
	code := in.byteValue(v, "byte")
	in.Decoded("character codes")
	return code
}

// byteArraySlice resolves a slice, which may run __index__.
func (in *Interp) byteArraySlice(b *Bytes, slice *Slice) (start, step, count int) {
	length := len(b.Data)
	if start, step, count = in.SliceIndices(slice, length); len(b.Data) != length {
		in.Raise(RuntimeError, "bytearray changed size during slicing")
	}
	return start, step, count
}

func byteArraySet(in *Interp, b *Bytes, c Call) Value {
	args := in.Bind(c, "key", "value")
	slice, ok := args[0].(*Slice)
	if !ok {
		code := in.characterCode(args[1])
		in.spliceBytes(b, in.bytesPosition(b, args[0]), 1, code)
		return nil
	}
	data := in.bytesOfItems(args[1], "bytearray")
	start, step, count := in.byteArraySlice(b, slice)
	if step == 1 {
		in.spliceBytes(b, start, count, data...)
		return nil
	}
	if len(data) != count {
		in.Raise(ValueError, "attempt to assign bytes of size %d to extended slice of size %d", len(data), count)
	}
	in.payRunes(count)
	for n, code := range data {
		b.Data[start+n*step] = code
	}
	b.Origin = in.taint.built()
	return nil
}

func byteArrayDelete(in *Interp, b *Bytes, c Call) Value {
	key := in.Bind(c, "key")[0]
	slice, ok := key.(*Slice)
	if !ok {
		in.spliceBytes(b, in.bytesPosition(b, key), 1)
		return nil
	}
	start, step, count := in.byteArraySlice(b, slice)
	if step == 1 {
		in.spliceBytes(b, start, count)
		return nil
	}
	in.payRunes(len(b.Data))
	kept := b.Data[:0]
	for i, code := range b.Data {
		if n := (i - start) / step; (i-start)%step != 0 || n < 0 || n >= count {
			kept = append(kept, code)
		}
	}
	b.Data, b.Origin = kept, in.taint.built()
	return nil
}

func byteArrayAdd(in *Interp, b *Bytes, c Call) Value {
	Expect[*Bytes](in, in.Bind(c, "other")[0], "can't concat %s to bytearray")
	byteArrayExtend(in, b, c)
	return c.Receiver
}

func byteArrayRepeat(in *Interp, b *Bytes, c Call) Value {
	count := in.Int(in.Bind(c, "count")[0])
	data := []byte(in.repeatText(in.strandOf(b).text, count))
	in.spliceBytes(b, 0, len(b.Data), data...)
	return c.Receiver
}

func byteArrayAppend(in *Interp, b *Bytes, c Call) Value {
	code := in.characterCode(in.Bind(c, "item")[0])
	in.spliceBytes(b, len(b.Data), 0, code)
	return nil
}

func byteArrayExtend(in *Interp, b *Bytes, c Call) Value {
	data := in.bytesOfItems(in.Bind(c, "iterable")[0], "bytearray")
	in.spliceBytes(b, len(b.Data), 0, data...)
	return nil
}

func byteArrayInsert(in *Interp, b *Bytes, c Call) Value {
	args := in.Bind(c, "index", "item")
	at, code := in.Int(args[0]), in.characterCode(args[1])
	if at < 0 {
		at = max(at+len(b.Data), 0)
	}
	in.spliceBytes(b, min(at, len(b.Data)), 0, code)
	return nil
}

func byteArrayPop(in *Interp, b *Bytes, c Call) Value {
	at := in.IntOr(in.Bind(c, "index?")[0], -1)
	if len(b.Data) == 0 {
		in.Raise(IndexError, "pop from empty bytearray")
	}
	at = in.strandPosition(at, len(b.Data), "pop index")
	code := b.Data[at]
	in.spliceBytes(b, at, 1)
	return Int(code)
}

func byteArrayRemove(in *Interp, b *Bytes, c Call) Value {
	code := in.byteValue(in.Bind(c, "value")[0], "byte")
	in.Budget.Scan(len(b.Data))
	at := bytes.IndexByte(b.Data, code)
	if at < 0 {
		in.Raise(ValueError, "value not found in bytearray")
	}
	in.spliceBytes(b, at, 1)
	return nil
}

func byteArrayReverse(in *Interp, b *Bytes, _ Call) Value {
	in.Budget.Scan(len(b.Data))
	in.Decoded("reversed")
	slices.Reverse(b.Data)
	b.Origin = in.taint.built()
	return nil
}

func defineMemoryView(t *Type) {
	t.Partial = true
	nothing := func(*Interp, Call) Value { return nil }
	t.Constructor(func(in *Interp, c Call) Value { return in.newMemoryView(in.Bind(c, "object")[0]) })
	t.Comparisons(strandCompare).Methods(Natives{
		"__len__": bytesLen, "__iter__": bytesIterate, "hex": bytesHex, "release": nothing, "__exit__": nothing,
		"__enter__":   func(_ *Interp, c Call) Value { return c.Receiver },
		"__repr__":    func(in *Interp, c Call) Value { return in.NewStr(fmt.Sprintf("<memory at %#x>", in.ID(c.Receiver))) },
		"__setitem__": func(in *Interp, c Call) Value { return byteArraySet(in, in.writableBytes(c.Self), c) },
		"__getitem__": func(in *Interp, c Call) Value {
			item := bytesItem(in, c)
			if item.Type() == IntType {
				return item
			}
			return in.newMemoryView(item)
		},
		"tobytes": func(in *Interp, c Call) Value { return in.Call(BytesType, c.Self) },
		"tolist":  func(in *Interp, c Call) Value { return in.NewList(in.Collect(c.Self)...) },
	}).Getters(Getters{
		"obj":      func(_ *Interp, self Value) Value { return self },
		"nbytes":   func(in *Interp, self Value) Value { return Int(in.Len(self)) },
		"readonly": func(_ *Interp, self Value) Value { return Bool(self.Type() == BytesType) },
	}).Constant("itemsize", Int(1)).Constant("ndim", Int(1)).Constant("format", Const("B"))
}

func (in *Interp) newMemoryView(v Value) Value {
	b := Expect[*Bytes](in, v, "memoryview: a bytes-like object is required, not '%s'")
	in.Budget.Alloc(ObjectSize)
	return &Object{Class: memoryViewType, Base: b}
}
