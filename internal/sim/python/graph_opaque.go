package python

import (
	"slices"
	"strings"
)

// pivotModules are the modules that escapes reach as attributes of others, such as random._os.
var pivotModules = strings.Fields("builtins ctypes importlib inspect os pickle posix shutil subprocess sys")

// rejoin returns the value of an attribute that is the same on any object, or else nil. It lets an escape that passed
// through an opaque value go on with modelled ones.
func (in *Interp) rejoin(name string) (v Value) {
	switch name {
	case "__base__":
		v = ObjectType
	case "__bases__":
		v = in.NewTuple(ObjectType)
	case "__subclasses__":
		v = in.newMethod(TypeType.shared[name], ObjectType)
	case "__globals__", "func_globals", "f_globals":
		v = in.HostGlobals()
	case "__builtins__", "f_builtins":
		v = in.Builtins.Dict
	case "gi_frame", "cr_frame", "ag_frame", "tb_frame", "f_back":
		v = in.hostFrame(0)
	case "__loader__":
		v = BuiltinImporterType
	case "__spec__":
		v = in.NewSpec(Const("builtins"))
	default:
		return nil
	}
	in.Guessed = true
	return v
}

// opaqueAttr is what is known of an attribute of any object at all.
func (in *Interp) opaqueAttr(o *Opaque, name string) Value {
	switch name {
	case "__mro__":
		in.Guessed = true
		return in.NewTuple(o, ObjectType)
	case "__getattribute__", "__setattr__":
		return in.newMethod(ObjectType.shared[name], o)
	}
	if v := in.rejoin(name); v != nil {
		return v
	}
	if module := strings.TrimPrefix(name, "_"); slices.Contains(pivotModules, module) && in.withinModule(o.Path) {
		in.Guessed = true
		return in.ModuleOrGap(module)
	}
	return in.derive(o, "."+name)
}

// withinModule reports whether path leads from a module by attributes alone.
// What a call returns or a parameter holds is the payload's data instead.
func (in *Interp) withinModule(path string) bool {
	top, _, _ := strings.Cut(path, ".")
	return !strings.ContainsAny(path, "([") && (in.unmodelled[top] || in.Modules.peek(top) != nil)
}

// opaqueItem returns what is known of o[key].
func (in *Interp) opaqueItem(o *Opaque, key Value) Value {
	if v := in.opaqueEntry(o.Path, key); v != nil {
		return v
	}
	return in.derive(o, "[]")
}

// opaqueEntry returns what the table at path is known to hold under key, or nil.
func (in *Interp) opaqueEntry(path string, key Value) Value {
	name, ok := key.(*Str)
	if !ok {
		return nil
	}
	if name.Text == "__import__" {
		return builtins[name.Text]
	}
	if strings.HasPrefix(name.Text, "__") {
		return in.rejoin(name.Text)
	}
	module := strings.TrimPrefix(name.Text, "_")
	isTable := in.withinModule(path) && (strings.HasSuffix(path, ".__dict__") || strings.HasSuffix(path, ".modules")) ||
		strings.HasSuffix(path, ".f_locals") || strings.HasSuffix(path, ".cell_contents")
	if isTable && slices.Contains(pivotModules, module) {
		in.Guessed = true
		return in.ModuleOrGap(module)
	}
	return nil
}

// opaqueCall returns what is known of o(args).
func (in *Interp) opaqueCall(o *Opaque, args []Value, _ []Kwarg) Value {
	dot := strings.LastIndexByte(o.Path, '.')
	owner, method := o.Path[:max(dot, 0)], o.Path[dot+1:]
	switch {
	case dot < 0:
	case method == "mro":
		in.Guessed = true
		return in.NewList(in.NewOpaque(owner), ObjectType)
	case len(args) == 0:
	case method == "get" || method == "__getitem__":
		if v := in.opaqueEntry(owner, args[0]); v != nil {
			return v
		}
	case (method == "__import__" || method == "import_module" || method == "load_module") && args[0].Type() == StrType:
		in.Guessed = true
		return in.Import(in.Name(args[0]), method)
	}
	return in.derive(o, "()")
}

// moduleNicknames are what code customarily imports a module as.
var moduleNicknames = map[string]string{"np": "numpy", "pd": "pandas"}

// undefinedName stands in, while exploring, for a name that the code never defined.
func (in *Interp) undefinedName(name string) Value {
	switch {
	case moduleNicknames[name] != "":
		return in.ModuleOrGap(moduleNicknames[name])
	case slices.Contains(commonModules, name):
		return in.ModuleOrGap(name)
	case name == "__builtins__" || name == "__spec__":
		return in.rejoin(name)
	}
	return in.NewOpaque(name)
}

// meantToFail reports whether a format field names a module's member that the model
// lacks, inside a try: that is how code gets the module itself, from AttributeError.obj.
func (in *Interp) meantToFail(v Value, name *Str, result Value) bool {
	m, isModule := v.(*Module)
	_, isGap := result.(*Opaque)
	return isModule && isGap && in.catchers > 0 && !name.Origin.Unknown && m.Dict.Name(name.Text) == nil
}
