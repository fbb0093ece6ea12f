package python

import (
	"slices"
	"strings"
)

// The classes of the import machinery.
var (
	BuiltinImporterType  = NewType("_frozen_importlib.BuiltinImporter", ObjectType)
	FrozenImporterType   = NewType("_frozen_importlib.FrozenImporter", ObjectType)
	ModuleSpecType       = NewType("_frozen_importlib.ModuleSpec", ObjectType)
	PathFinderType       = NewType("_frozen_importlib_external.PathFinder", ObjectType)
	FileLoaderType       = NewType("_frozen_importlib_external.FileLoader", ObjectType)
	SourceFileLoaderType = NewType("_frozen_importlib_external.SourceFileLoader", FileLoaderType)
)

// loaderMethods do not depend on their instance, so they also serve as class methods.
func loaderMethods() Natives {
	return Natives{
		"load_module": func(in *Interp, c Call) Value {
			name := in.Bind(c, "fullname?")[0]
			if path := in.FindAttr(c.Self, "path"); path != nil && path.Type() == StrType && name == nil {
				name = in.moduleAtPath(in.Attr(c.Self, "name"), path)
			}
			return in.Import(in.Name(OrNone(name)), "load_module")
		},
		"create_module": func(in *Interp, c Call) Value { return in.ImportSpec(in.Bind(c, "spec")[0], "create_module") },
		"exec_module":   func(*Interp, Call) Value { return nil },
		"find_spec":     func(in *Interp, c Call) Value { return in.NewSpec(in.Name(in.Bind(c, "fullname", "...")[0])) },
		"find_module":   func(_ *Interp, c Call) Value { return c.Self },
	}
}

// loaderGetData reads the file that its last argument names, however it was bound.
func loaderGetData(in *Interp, c Call) Value {
	path := OrNone(c.Arg(max(0, len(c.Args)-1)))
	return in.CallMethod(in.Call(in.Member("io", "open"), path, Const("rb")), "read")
}

func defineLoaders() {
	for _, class := range []*Type{BuiltinImporterType, FrozenImporterType, PathFinderType} {
		class.ClassMethods(loaderMethods()).Constructor(func(in *Interp, _ Call) Value { return in.NewObject(class) })
	}
	FileLoaderType.Methods(loaderMethods()).StaticMethods(Natives{"get_data": loaderGetData})
	FileLoaderType.Constructor(func(in *Interp, c Call) Value {
		args := in.Bind(c, "fullname", "path")
		return in.NewObject(c.Self.(*Type), "name", args[0], "path", args[1])
	})
	ModuleSpecType.Constructor(func(in *Interp, c Call) Value {
		args := in.Bind(c, "name", "loader", "...")
		return in.NewObject(c.Self.(*Type), "name", args[0], "loader", args[1], "origin", None)
	})
	for _, class := range []*Type{FileLoaderType, ModuleSpecType} {
		class.Methods(Natives{"__init__": func(*Interp, Call) Value { return nil }})
	}
	for _, class := range []*Type{BuiltinImporterType, FrozenImporterType, PathFinderType, FileLoaderType, ModuleSpecType} {
		writtenInPython(class)
	}
}

// writtenInPython gives the methods of a shared type their module's globals.
func writtenInPython(class *Type) *Type {
	for name, v := range class.shared {
		if b, ok := v.(*Builtin); ok && name != "__new__" {
			b.Python = true
		}
	}
	return class
}

func (in *Interp) loaderOf(module string) Value {
	if slices.Contains(nativeModules, module) {
		return BuiltinImporterType
	}
	return in.NewObject(SourceFileLoaderType, "name", Const(module), "path", in.NewStr(in.moduleFile(module)))
}

// NewSpec returns the spec of the named module.
func (in *Interp) NewSpec(name *Str) *Object {
	origin := Const("built-in")
	if !slices.Contains(nativeModules, name.Text) {
		origin = in.NewStr(in.moduleFile(name.Text))
	}
	return in.NewObject(ModuleSpecType, "name", name, "loader", in.loaderOf(name.Text), "origin", origin)
}

// ImportSpec returns the module that a spec describes. via is as in [Observation].
func (in *Interp) ImportSpec(spec Value, via string) Value {
	return in.Import(in.Name(in.moduleAtPath(in.Attr(spec, "name"), OrNone(in.FindAttr(spec, "origin")))), via)
}

// moduleAtPath returns the common module whose file path is, or else name: the
// code may load a file under any name it likes.
func (in *Interp) moduleAtPath(name, path Value) Value {
	if file, ok := path.(*Str); ok && in.moduleFile(in.Name(name).Text) != file.Text {
		for _, module := range commonModules {
			if strings.HasSuffix(file.Text, "/"+module+".py") {
				return Const(module)
			}
		}
	}
	return name
}
