package stdlib

import (
	"cmp"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

const (
	defaultPickleProtocol = 4
	highestPickleProtocol = 5
)

var (
	pickleError     = python.NewType("_pickle.PickleError", python.ExceptionType)
	picklingError   = python.NewType("_pickle.PicklingError", pickleError)
	unpicklingError = python.NewType("_pickle.UnpicklingError", pickleError)

	// python2Modules are renamed on loading, as old pickles and their imitators expect.
	python2Modules = map[string]string{"__builtin__": "builtins", "copy_reg": "copyreg", "commands": "subprocess", "urllib2": "urllib.request", "nt": "os"}
)

var unpicklerType = partialType("_pickle.Unpickler").Constructor(func(in *python.Interp, c python.Call) python.Value {
	return in.NewObject(c.Self.(*python.Type), "_file", in.Bind(c, "file", "...")[0])
}).Methods(python.Natives{
	"load": func(in *python.Interp, c python.Call) python.Value {
		return unpickle(in, in.CallMethod(in.Attr(c.Receiver, "_file"), "read"), "pickle.Unpickler.load",
			in.Attr(c.Receiver, "find_class"))
	},
	"find_class": findClass,
})

func fillPickle(_ *python.Interp, m *python.Module) {
	loads := func(in *python.Interp, c python.Call) python.Value {
		return unpickle(in, in.Bind(c, "data", "...")[0], m.Name+"."+c.Name, &python.Builtin{Name: "find_class", Module: m.Name, Fn: findClass})
	}
	m.Functions(python.Natives{"loads": loads, "_loads": loads, "load": loadFromFile(loads), "dumps": pickleDumps, "dump": dumpToFile(pickleDumps)})
	m.Classes(pickleError, picklingError, unpicklingError, unpicklerType)
	m.Set("_Unpickler", unpicklerType)
	m.Set("DEFAULT_PROTOCOL", python.Int(defaultPickleProtocol))
	m.Set("HIGHEST_PROTOCOL", python.Int(highestPickleProtocol))
}

// dumped holds the functions, classes and code that this interpreter has
// serialised, under what was written for them, so that loading gives them back.
func dumped(in *python.Interp) *python.Dict { return moduleCache(in, "_pickle") }

// moduleCache returns a table that lasts as long as the interpreter has this module.
func moduleCache(in *python.Interp, module string) *python.Dict {
	const name = "_cache"
	m, ok := in.FindModule(module).(*python.Module)
	if !ok {
		return in.NewDict()
	}
	table, ok := m.Dict.Name(name).(*python.Dict)
	if !ok {
		table = in.NewDict()
		m.Set(name, table)
	}
	return table
}

func findClass(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "module", "name")
	return findGlobal(in, scannedText(in, args[0]), scannedText(in, args[1]))
}

// findGlobal returns module.name for data that names it, which is not an import by the code.
func findGlobal(in *python.Interp, module, name string) python.Value {
	if v := dumped(in).Name(module + "." + name); v != nil {
		return v
	}
	v := in.FindModule(cmp.Or(python2Modules[module], module))
	if v == nil && !in.Explore {
		in.Raise(python.ModuleNotFoundError, "No module named '%s'", module)
	} else if v == nil {
		v = in.NewOpaque(module)
	}
	for part := range strings.SplitSeq(name, ".") {
		v = in.Attr(v, part)
	}
	return v
}

// An unpickler is pickle's stack machine.
type unpickler struct {
	in        *python.Interp
	findClass python.Value
	stack     []python.Value
	marks     []int
	memo      *python.Dict
}

func unpickle(in *python.Interp, data python.Value, via string, findClass python.Value) python.Value {
	// Text in place of bytes would fail, but it shows what was meant.
	if s, ok := data.(*python.Str); ok && in.Explore {
		in.Taint(s.Origin)
		data = in.NewBytes([]byte(s.Text))
	}
	ops, fault := disassemble(in, scannedData(in, data))
	in.AddLayer("pickle", via, listPickle(in, ops))
	u := &unpickler{in: in, findClass: findClass, memo: in.NewDict()}
	for _, op := range ops {
		in.Budget.Step(4)
		if v := tolerantly(in, "pickle", func() python.Value { return u.run(op) }); v != nil {
			u.stack = append(u.stack, v)
		}
	}
	if fault != nil && !in.Explore {
		in.Throw(fault)
	}
	return u.pop()
}

func (u *unpickler) popN(n int) []python.Value {
	if n > len(u.stack) && !u.in.Explore {
		u.in.Raise(unpicklingError, "unpickling stack underflow")
	}
	for n > len(u.stack) {
		u.stack = slices.Insert(u.stack, 0, python.Value(u.in.NewOpaque("pickle")))
	}
	top := slices.Clone(u.stack[len(u.stack)-n:])
	u.stack = u.stack[:len(u.stack)-n]
	return top
}

func (u *unpickler) pop() python.Value { return u.popN(1)[0] }

func (u *unpickler) top() python.Value {
	v := u.pop()
	u.stack = append(u.stack, v)
	return v
}

func (u *unpickler) popMark() []python.Value {
	if len(u.marks) == 0 {
		u.in.Raise(unpicklingError, "could not find MARK")
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.popN(max(0, len(u.stack)-mark))
}

// run carries out an instruction and returns what to push, or nil.
func (u *unpickler) run(op pickleOp) python.Value {
	in := u.in
	switch op.name {
	case "VALUE":
		return op.operand
	case "MARK":
		u.marks = append(u.marks, len(u.stack))
	case "POP":
		u.pop()
	case "POP_MARK":
		u.popMark()
	case "DUP":
		return u.top()
	case "PUT":
		u.memo.Set(in, op.operand, u.top())
	case "MEMOIZE":
		u.memo.Set(in, python.Int(u.memo.Len()), u.top())
	case "GET":
		v := u.memo.Get(in, op.operand)
		if v == nil {
			in.Raise(unpicklingError, "Memo value not found at index %s", in.Repr(op.operand))
		}
		return v
	case "PERSISTENT_ID":
		u.pop()
		return in.Gap("pickle.persistent_load()")
	case "EXTERNAL":
		return in.Gap("pickle.persistent_load()")
	default:
		return u.container(op)
	}
	return nil
}

func (u *unpickler) container(op pickleOp) python.Value {
	in := u.in
	switch op.name {
	case "EMPTY_LIST":
		return in.NewList()
	case "EMPTY_DICT":
		return in.NewDict()
	case "EMPTY_SET":
		return in.Call(in.Attr(in.Builtins, "set"))
	case "BYTEARRAY":
		return in.Call(python.ByteArrayType, op.operand)
	case "LIST":
		return in.NewList(u.popMark()...)
	case "TUPLE":
		return in.NewTuple(u.popMark()...)
	case "SHORT_TUPLE":
		return in.NewTuple(u.popN(in.Int(op.operand))...)
	case "FROZENSET":
		return in.Call(in.Attr(in.Builtins, "frozenset"), in.NewList(u.popMark()...))
	case "DICT":
		items := u.popMark()
		u.stack = append(u.stack, in.NewDict())
		u.setItems(items)
	case "SETITEM":
		u.setItems(u.popN(2))
	case "SETITEMS":
		u.setItems(u.popMark())
	case "APPEND":
		u.addItems("append", u.popN(1))
	case "APPENDS":
		u.addItems("append", u.popMark())
	case "ADDITEMS":
		u.addItems("add", u.popMark())
	default:
		return u.object(op)
	}
	return nil
}

func (u *unpickler) setItems(items []python.Value) {
	for i := 0; i+1 < len(items); i += 2 {
		u.in.SetItem(u.top(), items[i], items[i+1])
	}
}

func (u *unpickler) addItems(method string, items []python.Value) {
	for _, item := range items {
		u.in.CallMethod(u.top(), method, item)
	}
}

func (u *unpickler) object(op pickleOp) python.Value {
	in := u.in
	switch op.name {
	case "GLOBAL":
		return in.Call(u.findClass, in.Collect(op.operand)...)
	case "STACK_GLOBAL":
		return in.Call(u.findClass, u.popN(2)...)
	case "INST":
		return in.Call(in.Call(u.findClass, in.Collect(op.operand)...), u.popMark()...)
	case "OBJ":
		if items := u.popMark(); len(items) > 0 {
			return in.Call(items[0], items[1:]...)
		}
	case "REDUCE":
		items := u.popN(2)
		return in.Call(items[0], in.Collect(items[1])...)
	case "NEWOBJ_EX":
		u.pop()
		fallthrough
	case "NEWOBJ":
		items := u.popN(2)
		return in.CallMethod(items[0], "__new__", append(items[:1:1], in.Collect(items[1])...)...)
	case "BUILD":
		state := u.pop()
		setState(in, u.top(), state)
	}
	return nil
}

func setState(in *python.Interp, instance, state python.Value) {
	if hook := in.FindAttr(instance, "__setstate__"); hook != nil && hook.Type() != python.OpaqueType {
		in.Call(hook, state)
		return
	}
	parts := []python.Value{state}
	if pair, ok := state.(*python.Tuple); ok {
		parts = pair.Items
	}
	for _, part := range parts {
		in.Budget.Step(1)
		if attrs, ok := part.(*python.Dict); ok {
			for _, name := range in.Collect(attrs) {
				in.SetAttr(instance, in.Name(name), in.Item(attrs, name), "pickle")
			}
		}
	}
}
