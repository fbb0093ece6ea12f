package python

import (
	"slices"
	"sync"

	py "antlion/internal/sim/pysyntax"
)

// builtins is the content of the builtins module. init adds the functions, types and exceptions.
var builtins = map[string]Value{
	"None": None, "NotImplemented": NotImplemented, "Ellipsis": Ellipsis, "True": Bool(true), "False": Bool(false),
	"IOError": OSError, "EnvironmentError": OSError, "__loader__": BuiltinImporterType,
}

var builtinFunctions = Natives{
	"print": builtinPrint, "input": builtinInput, "exit": builtinExit, "quit": builtinExit,
	"len": builtinLen, "isinstance": builtinIsInstance, "issubclass": builtinIsSubclass,
	"divmod": builtinDivmod, "pow": builtinPow, "round": builtinRound,
	"abs": func(in *Interp, c Call) Value {
		return in.specialOr(in.bindPositional(c, "x")[0], "__abs__", "bad operand type for abs(): '%s'")
	},
	"callable": func(in *Interp, c Call) Value { return Bool(Callable(in.knownAsGiven(in.Bind(c, "obj")[0]))) },
	"hash":     func(in *Interp, c Call) Value { return Int(in.Hash(in.knownAsGiven(in.Bind(c, "obj")[0]))) },
	"id":       func(in *Interp, c Call) Value { return Int(in.ID(in.Bind(c, "obj")[0])) },

	"iter": builtinIter, "next": builtinNext, "sum": builtinSum, "sorted": builtinSorted,
	"all": func(in *Interp, c Call) Value { return in.seekTruth(c, false) },
	"any": func(in *Interp, c Call) Value { return in.seekTruth(c, true) },
	"max": func(in *Interp, c Call) Value { return in.extreme(c, py.Gt) },
	"min": func(in *Interp, c Call) Value { return in.extreme(c, py.Lt) },
	"aiter": func(in *Interp, c Call) Value {
		return in.specialOr(in.Bind(c, "iterable")[0], "__aiter__", "'%s' object is not an async iterable")
	},
	"anext": func(in *Interp, c Call) Value {
		args := in.Bind(c, "iterator", "default?")
		if args[1] != nil {
			return in.Gap("anext(default)")
		}
		return in.specialOr(args[0], "__anext__", "'%s' object is not an async iterator")
	},

	"chr":   strFromCode,
	"ord":   strCode,
	"repr":  func(in *Interp, c Call) Value { return in.NewStr(in.Repr(in.Bind(c, "obj")[0])) },
	"ascii": func(in *Interp, c Call) Value { return in.NewStr(in.ASCII(in.Bind(c, "obj")[0])) },
	"bin":   integerIn("b"), "oct": integerIn("o"), "hex": integerIn("x"), "format": builtinFormat,

	"getattr": builtinGetattr,
	"hasattr": builtinHasattr,
	"setattr": func(in *Interp, c Call) Value {
		args := in.Bind(c, "object", "name", "value")
		in.SetAttr(args[0], in.Name(args[1]), args[2], "setattr")
		return nil
	},
	"delattr": func(in *Interp, c Call) Value {
		args := in.Bind(c, "object", "name")
		in.SetAttr(args[0], in.Name(args[1]), nil, "delattr")
		return nil
	},
	"vars":       builtinVars,
	"dir":        builtinDir,
	"globals":    func(in *Interp, _ Call) Value { return in.Caller().Globals },
	"locals":     func(in *Interp, _ Call) Value { return in.Locals(in.Caller()) },
	"eval":       builtinEval,
	"exec":       builtinEval,
	"compile":    builtinCompile,
	"__import__": builtinImport,
	"open":       func(in *Interp, c Call) Value { return in.CallKw(in.Member("io", "open"), c.Args, c.Kwargs) },
	"breakpoint": func(in *Interp, _ Call) Value { return in.Gap("breakpoint()") },

	"__build_class__": func(in *Interp, _ Call) Value { return in.Gap("__build_class__") },
}

// A typeRow is a type and the functions that define its attributes. A later one may replace what an earlier one did.
type typeRow struct {
	class *Type
	sets  []func(*Type)
}

func row(class *Type, sets ...func(*Type)) typeRow { return typeRow{class, sets} }

// builtinTypes are in the builtins module.
var builtinTypes = []typeRow{
	row(ObjectType, defineObject, defineInstanceAttributes),
	row(TypeType, defineType, defineUnionOperator),
	row(IntType, defineInt, defineIntArithmetic, formattedBy((*Interp).formatInt)),
	row(BoolType, defineBool), // after int, whose operators it wraps
	row(FloatType, defineFloat, defineFloatArithmetic, formattedBy((*Interp).formatFloat)),
	row(ComplexType, defineComplex, formattedBy((*Interp).formatComplex)),
	row(StrType, defineStrand, defineStr, unicodeMethods.define, defineStrFormat, formattedBy((*Interp).formatStr)),
	row(BytesType, defineStrand, defineBytes),
	row(ByteArrayType, defineStrand, defineBytes, defineByteArray),
	row(memoryViewType, defineMemoryView),
	row(ListType, defineSequence, defineList),
	row(TupleType, defineSequence, defineTuple),
	row(rangeType, defineRange),
	row(SliceType, defineSlice),
	row(DictType, defineDict, defineDictViews),
	row(setType, defineSet, defineMutableSet),
	row(frozenSetType, defineSet, defineFrozenSet),
	row(PropertyType, defineProperty),
	row(StaticMethodType, defineWrappedMethod, defineStaticCall),
	row(ClassMethodType, defineWrappedMethod),
	row(superType, defineSuper),
	row(BaseException, defineBaseException),
	row(NewIteratorType("enumerate").Constructor(newEnumerate)),
	row(NewIteratorType("filter").Constructor(newFilter)),
	row(NewIteratorType("map").Constructor(newMap)),
	row(NewIteratorType("reversed").Constructor(newReversed)),
	row(NewIteratorType("zip").Constructor(newZip)),
}

// internalTypes are reached only through their instances, or the types module.
var internalTypes = []typeRow{
	row(NoneType, defineSingleton),
	row(NotImplemented.Type(), defineSingleton),
	row(Ellipsis.Type(), defineSingleton),
	row(FunctionType, defineCallable, defineBinding, defineFunction),
	row(MethodType, defineCallable, defineMethodEquality, defineMethod),
	row(BuiltinType, defineCallable, defineMethodEquality),
	row(MethodDescriptorType, defineCallable, defineBinding),
	row(fieldType, defineBinding),
	row(CellType, defineCell),
	row(CodeType, defineCode),
	row(FrameType, defineFrame),
	row(TracebackType, defineTraceback),
	row(ModuleType, defineModule),
	row(UnionType, defineUnionOperator, defineUnion),
}

// Go lets no variable's initialiser refer back to that variable. Methods reach their own types and the
// builtins through the evaluator, so the tables are applied here.
func init() {
	for _, r := range slices.Concat(builtinTypes, internalTypes) {
		for _, define := range r.sets {
			define(r.class)
		}
	}
	defineExceptions()
	defineIterators()
	defineGenerators()
	defineLoaders()
	loadedClasses = sync.OnceValue(readLoadedClasses)

	for _, r := range builtinTypes {
		builtins[r.class.Name] = r.class
	}
	for _, t := range exceptionTypes {
		builtins[t.Name] = t
	}
	for name, fn := range builtinFunctions {
		builtins[name] = &Builtin{Name: name, Module: "builtins", Fn: fn}
	}
	// The site module adds these, so they lead to its globals.
	for _, name := range []string{"help", "copyright", "credits", "license"} {
		builtins[name] = &Builtin{Name: name, Module: "_sitebuiltins", Python: true, Fn: gapNative(name)}
	}
}
