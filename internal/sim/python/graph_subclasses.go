package python

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed graph_classes.txt
var loadedClassList string

// loadedClasses returns the subclasses of object in a real server. init sets it, as they refer back to it.
var loadedClasses func() []*Type

func readLoadedClasses() (classes []*Type) {
	modelled := map[string]*Type{}
	for _, t := range slices.Concat(builtinClasses(), []*Type{
		AsyncGeneratorType, BuiltinType, CellType, CodeType, CoroutineType, FrameType, FunctionType, GeneratorType,
		MethodDescriptorType, MethodType, ModuleType, NoneType, TracebackType, UnionType,
		BuiltinImporterType, FrozenImporterType, ModuleSpecType, PathFinderType, FileLoaderType,
	}) {
		// A partial class is left out, since hasattr on it is true for any name.
		if !t.Partial {
			modelled[t.Path()] = t
		}
	}
	for line := range strings.Lines(loadedClassList) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] == "#":
		case modelled[fields[0]] != nil:
			classes = append(classes, modelled[fields[0]])
		default:
			classes = append(classes, newStandInClass(fields[0], fields[1:]).Constructor(constructStandIn))
		}
	}
	return classes
}

func builtinClasses() (classes []*Type) {
	for _, name := range sortedKeys(builtins) {
		if t, ok := builtins[name].(*Type); ok && t.Name == name {
			classes = append(classes, t)
		}
	}
	return classes
}

// newStandInClass returns a class that has only its name and the names of its methods.
func newStandInClass(path string, methods []string) *Type {
	class := NewType(path, ObjectType)
	for _, name := range methods {
		class.Methods(Natives{name: gapNative(path + "." + name)})
	}
	return writtenInPython(class)
}

// constructStandIn hands the call to the model's own class of that name.
func constructStandIn(in *Interp, c Call) Value {
	class := constructorOf(c.Self.(*Type))
	return in.CallKw(in.Member(class.Module, class.Name), c.Args, c.Kwargs)
}

// subclasses returns t.__subclasses__().
func (in *Interp) subclasses(t *Type) *List {
	var candidates, found []*Type
	switch {
	case t == ObjectType:
		candidates = loadedClasses()
	case !t.Own():
		in.Budget.Step(4 * len(builtins))
		candidates = append(builtinClasses(), SourceFileLoaderType)
	}
	in.Budget.Step(len(candidates) + len(in.classes))
	for _, class := range slices.Concat(candidates, in.classes) {
		if slices.Contains(class.Bases, t) {
			found = append(found, class)
		}
	}
	list := in.NewList(typeValues(found)...)
	if t == ObjectType || !t.Own() && len(found) == 0 {
		list.Pick = in.pickClass
	}
	return list
}

// pickClass returns __subclasses__()[i]. The index was found on another interpreter, so the class takes its name from
// our list but can act as any of the classes that exploits pick by index.
func (in *Interp) pickClass(i int) Value {
	const pickedSize = 4 << 10
	in.Budget.Alloc(pickedSize)
	all := loadedClasses()
	class := newStandInClass(all[(i%len(all)+len(all))%len(all)].Path(), []string{"__init__", "__enter__", "__exit__", "close"})
	writtenInPython(class.ClassMethods(loaderMethods()).StaticMethods(Natives{"get_data": loaderGetData}))
	class.Partial = true
	remember(&in.picked, class, true)
	return class.Constructor(constructPicked)
}

// constructPicked guesses from the arguments which class the payload meant to pick.
func constructPicked(in *Interp, c Call) Value {
	if len(c.Args)+len(c.Kwargs) == 0 {
		return in.NewObject(c.Self.(*Type), "_module", in.ModuleOrGap("warnings"))
	}
	if path, ok := c.Arg(0).(*Str); ok && len(c.Kwargs) == 0 && len(c.Args) <= 2 && looksLikeDataFile(path.Text) {
		return in.Call(in.Member("io", "open"), c.Args...)
	}
	if _, isPath := c.Arg(1).(*Str); isPath && len(c.Args) == 2 {
		return in.Call(SourceFileLoaderType, c.Args...)
	}
	return in.CallKw(in.Member("subprocess", "Popen"), c.Args, c.Kwargs)
}

func looksLikeDataFile(text string) bool {
	return strings.ContainsAny(text, "/.") && !strings.Contains(text, " ") && !strings.Contains(text, "bin/")
}

// globalsOfPicked returns globals that merge those of every module that exploits pick a class to reach.
func (in *Interp) globalsOfPicked(class *Type) *Dict {
	if in.pickedGlobals == nil {
		in.pickedGlobals = in.NewDict("__name__", Const(class.Module), "__builtins__", in.Builtins.Dict, "sys", in.ModuleOrGap("sys"))
		in.pickedGlobals.Missing = func(key string) Value {
			for _, module := range []string{"os", hostModule, "subprocess", "warnings", "_frozen_importlib_external"} {
				if v := in.GlobalsOf(module).Name(key); v != nil {
					return v
				}
			}
			return nil
		}
	}
	return in.pickedGlobals
}

// inheritedInit returns the __init__ of a modelled class that is really written
// in Python and so has its own, or else nil.
func (in *Interp) inheritedInit(class *Type) Value {
	if class.Own() || slices.Contains(nativeModules, class.Module) || class.Lookup("__init__") != ObjectType.shared["__init__"] ||
		slices.Contains(loadedClasses(), class) {
		return nil
	}
	in.Budget.Alloc(ObjectSize)
	return &Builtin{Name: "__init__", Owner: class, Python: true, Fn: func(*Interp, Call) Value { return nil }}
}
