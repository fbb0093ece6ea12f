package pysyntax

import "strings"

type scopeKind uint8

const (
	moduleScope scopeKind = iota
	classScope
	functionScope
	asyncScope
	comprehensionScope
)

// usage is the set of things that a scope has done with a name so far.
type usage uint8

const (
	read usage = 1 << iota
	assigned
	imported
	parameter
	declaredGlobal
	declaredNonlocal
)

type scope struct {
	outer          *scope
	kind           scopeKind
	names          map[string]usage
	declarations   []Name // each spans its global or nonlocal statement
	loops          int
	yields, awaits bool
	valueReturn    *Return
	comprehension  Expr
}

func (c *checker) inScope(kind scopeKind, walk func()) *scope {
	inner := &scope{outer: c.scope, kind: kind, names: make(map[string]usage)}
	c.scope = inner
	walk()
	c.scope = inner.outer
	return inner
}

// encloses reports whether a scope nested in s can declare name nonlocal.
func (s *scope) encloses(name string) bool {
	for ; s.kind != moduleScope; s = s.outer {
		switch use := s.names[name]; {
		case s.kind == classScope:
			if name == "__class__" || name == "__classdict__" {
				return true
			}
		case use&declaredGlobal != 0:
			return false
		case use&(assigned|imported|parameter) != 0:
			return true
		}
	}
	return false
}

func (c *checker) refuseDebug(at Node, name string) {
	if name == "__debug__" {
		c.report(codePass, at, "cannot assign to __debug__")
	}
}

func (c *checker) bind(at Node, name string, how usage) {
	c.refuseDebug(at, name)
	c.scope.names[name] |= how
}

// visitBinding notes what a node does with names.
func (c *checker) visitBinding(node Node) {
	switch n := node.(type) {
	case *Name:
		switch {
		case n.Ctx == Load:
			c.scope.names[n.ID] |= read
		case n.Ctx == Del && n.ID == "__debug__":
			c.report(codePass, n, "cannot delete __debug__")
		default:
			c.bind(n, n.ID, assigned)
		}
	case *FunctionDef:
		c.bind(n, n.Name, assigned)
	case *ClassDef:
		c.bind(n, n.Name, assigned)
	case *ExceptHandler:
		c.bind(n, n.Name, assigned)
	case *MatchAs:
		c.bind(n, n.Name, assigned)
	case *MatchStar:
		c.bind(n, n.Name, assigned)
	case *MatchMapping:
		c.bind(n, n.Rest, assigned)
	case *Alias:
		c.alias(n)
	case *Global:
		c.declare(n.Span, n.Names, "global", declaredGlobal)
	case *Nonlocal:
		c.declare(n.Span, n.Names, "nonlocal", declaredNonlocal)
	}
}

func (c *checker) alias(alias *Alias) {
	name, _, _ := strings.Cut(alias.Name, ".")
	if alias.AsName != "" {
		name = alias.AsName
	}
	if c.bind(alias, name, imported); name == "*" && c.scope.kind != moduleScope {
		c.report(symbolPass, alias, "import * only allowed at module level")
	}
}

func (c *checker) declare(at Span, names []string, keyword string, how usage) {
	for _, name := range names {
		switch use := c.scope.names[name]; {
		case use&parameter != 0:
			c.report(symbolPass, at, "name '%s' is parameter and %s", name, keyword)
		case use&read != 0:
			c.report(symbolPass, at, "name '%s' is used prior to %s declaration", name, keyword)
		case use&assigned != 0:
			c.report(symbolPass, at, "name '%s' is assigned to before %s declaration", name, keyword)
		}
		if c.scope.declarations == nil {
			c.declaring = append(c.declaring, c.scope)
		}
		c.scope.names[name] |= how
		c.scope.declarations = append(c.scope.declarations, Name{Span: at, ID: name})
	}
}

// namedExpr binds the target of := in the nearest scope that is not a comprehension.
func (c *checker) namedExpr(n *NamedExpr) {
	owner := c.scope
	for ; owner.kind == comprehensionScope; owner = owner.outer {
		if owner.names[n.Target.ID]&assigned != 0 {
			c.report(symbolPass, n.Target,
				"assignment expression cannot rebind comprehension iteration variable '%s'", n.Target.ID)
		}
	}
	if owner != c.scope && owner.kind == classScope {
		c.report(symbolPass, n.Target, "assignment expression within a comprehension cannot be used in a class body")
	}
	c.walk(n.Value)
	c.refuseDebug(n.Target, n.Target.ID)
	owner.names[n.Target.ID] |= assigned
}

// resolveDeclarations runs last, as a name may be bound after the function that declares it nonlocal.
func (c *checker) resolveDeclarations() {
	for _, s := range c.declaring {
		for _, d := range s.declarations {
			switch use := s.names[d.ID]; {
			case use&declaredNonlocal == 0:
			case use&declaredGlobal != 0:
				c.report(resolvePass, d, "name '%s' is nonlocal and global", d.ID)
			case s.kind == moduleScope:
				c.report(resolvePass, d, "nonlocal declaration not allowed at module level")
			case !s.outer.encloses(d.ID):
				c.report(resolvePass, d, "no binding for nonlocal '%s' found", d.ID)
			}
		}
	}
}
