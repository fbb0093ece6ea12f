// Package pycode holds what the personas share in answering from the evaluator:
// a product's own modules, written in Python.
package pycode

import (
	"cmp"
	"fmt"

	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// moduleSize is what an instance is charged before any of it runs.
const moduleSize = 1 << 10

// A Source is a module of the product, parsed once and shared by all requests.
// Each top-level statement binds one name, and runs only when that name is
// needed: a request pays for what it uses, and a secret is read only if asked for.
type Source struct {
	text, filename string
	names          []string
	statements     map[string]*pysyntax.Module
}

// MustParse parses an embedded module, which claims to be the named file.
func MustParse(text, filename string) *Source {
	module, faults := pysyntax.Parse(text)
	if len(faults) > 0 {
		panic(fmt.Sprintf("%s, line %d: %s", filename, faults[0].Line, faults[0].Msg))
	}
	s := &Source{text: text, filename: filename, statements: map[string]*pysyntax.Module{}}
	for _, statement := range module.Body {
		name := boundBy(statement)
		s.names = append(s.names, name)
		s.statements[name] = &pysyntax.Module{Body: []pysyntax.Stmt{statement}}
	}
	return s
}

func boundBy(statement pysyntax.Stmt) string {
	switch n := statement.(type) {
	case *pysyntax.FunctionDef:
		return n.Name
	case *pysyntax.ClassDef:
		return n.Name
	case *pysyntax.Assign:
		return n.Targets[0].(*pysyntax.Name).ID
	case *pysyntax.Import:
		return cmp.Or(n.Names[0].AsName, n.Names[0].Name)
	case *pysyntax.ImportFrom:
		return cmp.Or(n.Names[0].AsName, n.Names[0].Name)
	}
	panic(fmt.Sprintf("a top-level %T binds no name", statement))
}

// Module returns a new instance. given holds what the source uses without defining it.
func (s *Source) Module(in *python.Interp, name string, given map[string]python.Value) *python.Module {
	in.Budget.Alloc(moduleSize)
	m := python.NewModule(name)
	m.Python = true
	m.Set("__file__", python.Const(s.filename))
	m.Set("__builtins__", in.Builtins.Dict)
	started := map[string]bool{}
	m.Dict.Missing = func(key string) python.Value {
		// The evaluator asks for __spec__ before it hands out the whole table.
		if key == "__spec__" {
			for _, member := range s.names {
				m.Dict.Name(member)
			}
		}
		statement := s.statements[key]
		if statement == nil || started[key] {
			return given[key]
		}
		started[key] = true
		code := python.NewCode(statement, s.text, s.filename)
		code.Unit.Product = true
		in.Run(code, m.Dict, nil)
		return m.Dict.Name(key)
	}
	return m
}
