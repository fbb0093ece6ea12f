package e2e

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func (r released) keepsGoAPI(t *testing.T) {
	load := func(dir string) (public []*types.Package) {
		all, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes},
			"./alerts/...", "./capture/...", "./emulators/...", "./storage/...")
		if err != nil || len(all) == 0 || packages.PrintErrors(all) > 0 {
			t.Fatalf("load %s: %v", dir, err)
		}
		for _, p := range all {
			if !strings.Contains(p.PkgPath, "/internal/") {
				public = append(public, p.Types)
			}
		}
		return public
	}
	for _, change := range breakingChanges(load(r.source), load("..")) {
		t.Error(change)
	}
}

// breakingChanges asks apidiff, except about changed types: it takes a type that has moved to another package for a
// new one, though an alias keeps programs compiling. So types are compared by a listing, which follows aliases.
func breakingChanges(released, current []*types.Package) (changes []string) {
	report := apidiff.ModuleChanges(
		&apidiff.Module{Path: "antlion", Packages: released}, &apidiff.Module{Path: "antlion", Packages: current})
	for _, change := range report.Changes {
		if !change.Compatible && !strings.Contains(change.Message, ": changed from ") {
			changes = append(changes, change.Message)
		}
	}
	kept := listAPI(current, released)
	for _, fact := range listAPI(released, released) {
		if !slices.Contains(kept, fact) {
			changes = append(changes, "gone or changed: "+fact)
		}
	}
	return changes
}

// exported yields each exported object with its qualified name.
func exported(public []*types.Package) iter.Seq2[string, types.Object] {
	return func(yield func(string, types.Object) bool) {
		for _, p := range public {
			for _, name := range p.Scope().Names() {
				if token.IsExported(name) && !yield(p.Path()+"."+name, p.Scope().Lookup(name)) {
					return
				}
			}
		}
	}
}

// An apiListing has a line for each thing that a program can rely on.
type apiListing struct {
	facts []string
	// names holds what the release calls each of its public types, wherever that is defined now.
	names map[*types.TypeName]string
	// public are the types that a program can name, and listed those whose members are among the facts.
	public, listed map[*types.TypeName]bool
}

func listAPI(public, released []*types.Package) []string {
	defined := map[string]bool{}
	for name, object := range exported(released) {
		typ, ok := object.(*types.TypeName)
		defined[name] = ok && !typ.IsAlias()
	}
	l := apiListing{
		names: map[*types.TypeName]string{}, public: map[*types.TypeName]bool{}, listed: map[*types.TypeName]bool{},
	}
	for name, object := range exported(public) {
		_, isType := object.(*types.TypeName)
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok && isType {
			if l.public[named.Obj()] = true; defined[name] {
				l.names[named.Obj()] = name
			}
		}
	}
	for name, object := range exported(public) {
		l.add("%s is a %T of %s", name, object, l.spell(object.Type()))
		if constant, ok := object.(*types.Const); ok {
			l.add("%s = %s", name, constant.Val().ExactString())
		}
	}
	return l.facts
}

func (l *apiListing) add(format string, args ...any) {
	l.facts = append(l.facts, fmt.Sprintf(format, args...))
}

// spell writes a type without aliases or the names of parameters, and lists the module's types that it meets.
func (l *apiListing) spell(typ types.Type) string {
	switch t := types.Unalias(typ).(type) {
	case *types.Named:
		name := l.nameOf(t.Origin())
		for argument := range t.TypeArgs().Types() {
			name += "[" + l.spell(argument) + "]"
		}
		return name
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), l.spell(t.Elem()))
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Chan:
		return fmt.Sprintf("chan(%d) %s", t.Dir(), l.spell(t.Elem()))
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Signature:
		return fmt.Sprintf("func%s(%s, variadic %t) (%s)",
			l.spellConstraints(t.TypeParams()), l.spellAll(t.Params()), t.Variadic(), l.spellAll(t.Results()))
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			fields = append(fields, l.spellField(t, i))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		if t.IsMethodSet() {
			var methods []string
			for m := range t.Methods() {
				methods = append(methods, m.Name()+" "+l.spell(m.Type()))
			}
			return "interface{" + strings.Join(methods, "; ") + "}"
		}
	}
	return typ.String()
}

func (l *apiListing) spellAll(values *types.Tuple) string {
	var spelt []string
	for v := range values.Variables() {
		spelt = append(spelt, l.spell(v.Type()))
	}
	return strings.Join(spelt, ", ")
}

func (l *apiListing) spellConstraints(parameters *types.TypeParamList) (spelt string) {
	for p := range parameters.TypeParams() {
		spelt += "[" + l.spell(p.Constraint()) + "]"
	}
	return spelt
}

func (l *apiListing) spellField(s *types.Struct, i int) string {
	f := s.Field(i)
	return fmt.Sprintf("%s %s %q, embedded %t", f.Name(), l.spell(f.Type()), s.Tag(i), f.Embedded())
}

// nameOf gives an internal type without its package or members, since a program can only pass such values on.
func (l *apiListing) nameOf(t *types.Named) string {
	if p := t.Obj().Pkg(); p == nil {
		return t.Obj().Name()
	} else if !strings.HasPrefix(p.Path(), "antlion/") {
		return p.Path() + "." + t.Obj().Name()
	}
	name := cmp.Or(l.names[t.Obj()], t.Obj().Name())
	promised := l.public[t.Obj()] || !strings.Contains(t.Obj().Pkg().Path(), "/internal/")
	if promised && !l.listed[t.Obj()] {
		l.listed[t.Obj()] = true
		l.addMembers(name+l.spellConstraints(t.TypeParams()), t)
	}
	return name
}

func (l *apiListing) addMembers(name string, t *types.Named) {
	if types.Comparable(t) {
		l.add("%s is comparable", name)
	}
	for prefix, receiver := range map[string]types.Type{"": t, "*": types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if m.Obj().Exported() {
				l.add("%s%s has the method %s %s", prefix, name, m.Obj().Name(), l.spell(m.Type()))
			}
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		l.add("%s is a struct", name)
		l.addFields(name, under)
		// An unkeyed literal needs the order. Go's own promise lets it break when a field is added.
		fields := slices.Collect(under.Fields())
		if !slices.ContainsFunc(fields, func(f *types.Var) bool { return !f.Exported() }) {
			for i, f := range fields {
				for _, later := range fields[i+1:] {
					l.add("%s has %s before %s", name, f.Name(), later.Name())
				}
			}
		}
	case *types.Interface:
		// No program can implement one with a hidden method, so it may grow.
		if !slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			l.add("%s is %s", name, l.spell(under))
		}
	default:
		l.add("%s is %s", name, l.spell(under))
	}
}

func (l *apiListing) addFields(name string, s *types.Struct) {
	for i := range s.NumFields() {
		f := s.Field(i)
		if f.Exported() {
			l.add("%s has the field %s", name, l.spellField(s, i))
		} else if f.Embedded() {
			embedded := f.Type()
			if pointer, ok := embedded.(*types.Pointer); ok {
				embedded = pointer.Elem()
			}
			if promoted, ok := embedded.Underlying().(*types.Struct); ok {
				l.addFields(name, promoted)
			}
		}
	}
}

// toyPackages are type-checked in order, and may import earlier ones.
type toyPackages map[string]*types.Package

func (p toyPackages) Import(path string) (*types.Package, error) { return p[path], nil }

func (p toyPackages) check(t *testing.T, path, source string) []*types.Package {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "toy.go", source, 0)
	noErrors(t, err)
	p[path], err = (&types.Config{Importer: p}).Check(path, files, []*ast.File{file}, nil)
	noErrors(t, err)
	return []*types.Package{p[path]}
}

func TestTheAPICheckAllowsAMoveAndNothingElse(t *testing.T) {
	const moved = `
		type Role string
		const Admin Role = "admin"
		type Token struct { Name string "json"; Role Role; Scope Scope }
		func (Token) Allows(Role) bool { return true }
		type Reader interface{ Read() Token }
		type Scope struct{ Wide bool }
	`
	const forward = `
		type Store struct{}
		func (*Store) Tokens(limit int) []Token { return nil }
	`
	released := toyPackages{}.check(t, "antlion/storage", "package storage"+moved+forward)
	const current = "package access" + moved + `
		package storage
		import "antlion/internal/access"
		type (Role = access.Role; Token = access.Token; Reader = access.Reader; Scope = access.Scope)
		const Admin = access.Admin` + forward
	for name, edit := range map[string][2]string{
		"only moved":          {},
		"field removed":       {`; Role Role`, ``},
		"field retyped":       {`Role Role;`, `Role string;`},
		"tag changed":         {`"json"`, `"other"`},
		"fields swapped":      {`Role Role; Scope Scope`, `Scope Scope; Role Role`},
		"not comparable":      {`Wide bool`, `Wide bool; More []int`},
		"method removed":      {`Allows`, `allows`},
		"method retyped":      {`Allows(Role)`, `Allows(string)`},
		"method on a pointer": {`func (Token)`, `func (*Token)`},
		"interface grown":     {`Read() Token`, `Read() Token; Close()`},
		"type redefined":      {`Role = access.Role`, `Role access.Role`},
		"constant changed":    {`"admin"`, `"root"`},
		"constant untyped":    {`Admin Role`, `Admin`},
		"alias removed":       {`; Reader = access.Reader`, ``},
		"forward removed":     {`Tokens(`, `tokens(`},
		"forward retyped":     {`[]Token`, `[]Scope`},
	} {
		toy := toyPackages{}
		internal, public, _ := strings.Cut(strings.Replace(current, edit[0], edit[1], 1), "package storage")
		toy.check(t, "antlion/internal/access", internal)
		changes := breakingChanges(released, toy.check(t, "antlion/storage", "package storage"+public))
		if (len(changes) == 0) != (name == "only moved") {
			t.Errorf("%s: %q", name, changes)
		}
	}
}
