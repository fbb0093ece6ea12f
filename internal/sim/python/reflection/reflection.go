// Package reflection holds the modules through which Python code examines and
// drives the interpreter itself: sys, importlib, inspect, operator and the like.
package reflection

import (
	_ "embed"
	"strings"
	"sync"

	"antlion/internal/sim/aliases"
	"antlion/internal/sim/python"
)

var modules = aliases.Expand(map[string]func(*python.Interp, *python.Module){
	"ast": fillAST, "code": fillCode, "cProfile profile pdb": fillProfiler,
	"_frozen_importlib _frozen_importlib_external importlib._bootstrap importlib._bootstrap_external": fillBootstrap,
	"gc": fillCollector, "_imp": fillImp, "importlib": fillImportlib, "importlib.machinery": fillMachinery,
	"importlib.util": fillImportUtilities, "inspect": fillInspect, "operator _operator": fillOperator,
	"pkgutil": fillPkgutil, "pydoc": fillPydoc, "runpy": fillRunpy, "sys": fillSys, "timeit": fillTimeit,
	"traceback": fillTraceback, "types": fillTypes, "warnings": fillWarnings,
})

// Go does not let a variable's initialiser refer back to it, as most of these classes' methods do.
func init() {
	defineNamespace()
	defineStream()
	defineTimer()
	defineInterpreter()
}

// Load returns a new instance of the named module, or nil if it is not one of these.
func Load(in *python.Interp, name string) *python.Module {
	fill := modules[name]
	if fill == nil {
		return nil
	}
	m := python.NewModule(name)
	m.Python = name != "sys" && name != "gc" && name != "_imp" && name != "operator"
	fill(in, m)
	return m
}

//go:embed links.txt
var linkList string

// links says, by module and attribute, which module is held there.
var links = sync.OnceValue(func() map[string]map[string]string {
	all := map[string]map[string]string{}
	for line := range strings.Lines(linkList) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "#" {
			continue
		}
		held := map[string]string{}
		for _, field := range fields[1:] {
			attribute, module, renamed := strings.Cut(field, "=")
			if !renamed {
				module = attribute
			}
			held[attribute] = module
		}
		all[fields[0]] = held
	}
	return all
})

// Link makes m answer for the modules that the real one has imported, such as
// random._os. Whatever m.Dict.Missing already supplies comes first.
func Link(in *python.Interp, m *python.Module) {
	held, before := links()[m.Name], m.Dict.Missing
	if held == nil {
		return
	}
	m.Dict.Missing = func(key string) python.Value {
		if before != nil {
			if v := before(key); v != nil {
				return v
			}
		}
		if module := held[key]; module != "" {
			return in.ModuleOrGap(module)
		}
		return nil
	}
}

func doNothing(*python.Interp, python.Call) python.Value { return nil }

func constant(v python.Value) python.Native {
	return func(*python.Interp, python.Call) python.Value { return v }
}

// ignore defines functions that have no effect worth modelling.
func ignore(m *python.Module, names string) {
	for name := range strings.FieldsSeq(names) {
		m.Functions(python.Natives{name: doNothing})
	}
}

func strList(in *python.Interp, texts ...string) *python.List {
	items := make([]python.Value, len(texts))
	strs := make([]python.Str, len(texts))
	for i, text := range texts {
		strs[i].Text, items[i] = text, &strs[i]
	}
	return in.NewList(items...)
}

// newRecord makes an instance of a [python.NewFieldTuple].
func newRecord(in *python.Interp, class *python.Type, items ...python.Value) python.Value {
	in.Budget.Alloc(python.ObjectSize)
	return &python.Object{Class: class, Base: in.NewTuple(items...)}
}
