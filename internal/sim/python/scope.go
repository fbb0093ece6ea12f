package python

import (
	"antlion/internal/lists"
	py "antlion/internal/sim/pysyntax"
)

// A scope is what the compiler would know of a block's names.
type scope struct {
	// function says that its variables are private, and not items of a namespace.
	function, comprehension bool
	yields, async           bool
	bindings                map[string]binding
	// locals are in order of appearance, starting with the parameters.
	locals []string
	// parameterSize is the work of binding the parameters, as bytes to scan.
	parameterSize int
}

type binding uint8

const (
	free binding = iota
	local
	global
	nonlocal
)

func (s *scope) bind(name string) {
	if name != "" && s.bindings[name] == free {
		s.bindings[name] = local
		s.locals = append(s.locals, name)
	}
}

func (in *Interp) analyseScope(node py.Node) scope {
	s := scope{function: true, bindings: map[string]binding{}}
	visit := func(n py.Node) bool {
		in.Budget.Step(1)
		return s.visit(n)
	}
	for _, param := range parameterNames(argumentsOf(node)) {
		s.bind(param)
		s.parameterSize += SlotSize + len(param)
	}
	switch n := node.(type) {
	case *py.FunctionDef:
		s.async = n.Async
	case *py.ClassDef:
		s.function = false
	case *py.Lambda:
		py.Inspect(n.Body, visit)
	default:
		s.comprehension = true
		for _, clause := range clausesOf(node) {
			py.Inspect(clause.Target, visit)
		}
	}
	for _, stmt := range bodyOf(node) {
		py.Inspect(stmt, visit)
	}
	return s
}

func (s *scope) visit(node py.Node) bool {
	switch n := node.(type) {
	case *py.Name:
		if n.Ctx != py.Load {
			s.bind(n.ID)
		}
	case *py.Global:
		s.declare(n.Names, global)
	case *py.Nonlocal:
		s.declare(n.Names, nonlocal)
	case *py.Yield, *py.YieldFrom:
		s.yields = true
	case *py.Alias:
		s.bind(boundName(n))
	case *py.ExceptHandler:
		s.bind(n.Name)
	case *py.MatchAs:
		s.bind(n.Name)
	case *py.MatchStar:
		s.bind(n.Name)
	case *py.MatchMapping:
		s.bind(n.Rest)
	case *py.FunctionDef:
		s.bind(n.Name)
		return false
	case *py.ClassDef:
		s.bind(n.Name)
		return false
	case *py.Lambda:
		return false
	case *py.Comprehension:
		// Its target is the comprehension's own, but := in a condition binds here.
		for _, condition := range n.Ifs {
			py.Inspect(condition, s.visit)
		}
		return false
	}
	return true
}

func (s *scope) declare(names []string, as binding) {
	for _, name := range names {
		s.bindings[name] = as
	}
}

func bodyOf(node py.Node) []py.Stmt {
	switch n := node.(type) {
	case *py.Module:
		return n.Body
	case *py.FunctionDef:
		return n.Body
	case *py.ClassDef:
		return n.Body
	}
	return nil
}

func argumentsOf(node py.Node) *py.Arguments {
	switch n := node.(type) {
	case *py.FunctionDef:
		return n.Args
	case *py.Lambda:
		return n.Args
	}
	return &py.Arguments{}
}

func clausesOf(node py.Node) []*py.Comprehension {
	switch n := node.(type) {
	case *py.ListComp:
		return n.Generators
	case *py.SetComp:
		return n.Generators
	case *py.DictComp:
		return n.Generators
	case *py.GeneratorExp:
		return n.Generators
	}
	return nil
}

// parameters returns a function's parameters in the order of co_varnames.
func parameters(args *py.Arguments) (all []*py.Arg) {
	for _, group := range [][]*py.Arg{args.PosOnlyArgs, args.Args, args.KwOnlyArgs, {args.VarArg, args.KwArg}} {
		for _, arg := range group {
			if arg != nil {
				all = append(all, arg)
			}
		}
	}
	return all
}

func parameterNames(args *py.Arguments) []string {
	return lists.Map(parameters(args), func(arg *py.Arg) string { return arg.Arg })
}
