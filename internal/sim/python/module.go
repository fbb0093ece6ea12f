package python

import (
	"strings"

	"antlion/internal/sim/pysyntax"
)

// ModuleType is the type of a [Module].
var ModuleType = NewType("module", ObjectType)

// A Module is a module. Dict.Missing can supply members when they are first needed.
type Module struct {
	Name string
	Dict *Dict
	// Complete says that every real member is modelled, so a missing one is an
	// AttributeError and not a gap.
	Complete bool
	// Python says that the real module is written in Python, and so are its functions.
	Python bool
}

func (*Module) Type() *Type { return ModuleType }

// NewModule returns a module with no members.
func NewModule(name string) *Module {
	m := &Module{Name: name, Dict: &Dict{}}
	m.Set("__name__", Const(name))
	return m
}

// Set defines a member.
func (m *Module) Set(name string, v Value) { m.Dict.SetName(name, v) }

// SetEach defines one value under several names, which have spaces between them.
func (m *Module) SetEach(names string, v Value) {
	for name := range strings.FieldsSeq(names) {
		m.Set(name, v)
	}
}

// Classes defines each class under its own name.
func (m *Module) Classes(classes ...*Type) {
	for _, class := range classes {
		m.Set(class.Name, class)
	}
}

// Functions defines functions, in the order of their names.
func (m *Module) Functions(functions Natives) {
	defined := make([]Builtin, len(functions))
	for i, name := range sortedKeys(functions) {
		defined[i] = Builtin{Name: name, Module: m.Name, Fn: functions[name], Python: m.Python}
		m.Set(name, &defined[i])
	}
}

// moduleSize is what loading a module is charged.
const moduleSize = 8 << 10

// FindModule returns a module from sys.modules or the library, or nil. Unlike
// an import by the code, it is not reported.
func (in *Interp) FindModule(name string) Value {
	if m := in.Modules.peek(name); m != nil || in.Library == nil {
		return m
	}
	m := in.Library(in, name)
	if m == nil {
		return nil
	}
	in.Budget.Alloc(moduleSize)
	in.Modules.SetName(name, m)
	return m
}

// Import returns the named module on the code's behalf. via is as in [Observation].
func (in *Interp) Import(name *Str, via string) Value {
	in.Budget.Scan(len(name.Text))
	m := in.FindModule(name.Text)
	if m == nil && (in.Explore || name.Origin.Unknown) {
		m = in.NewOpaque(name.Text)
		in.noteUnmodelled(name.Text)
	}
	in.Report(Observation{Action: ImportModule, Name: name.Text, Origin: name.Origin, Via: via, Result: m})
	if m == nil {
		missing, _, _ := strings.Cut(name.Text, ".")
		if in.FindModule(missing) != nil {
			missing = name.Text
		}
		in.Raise(ModuleNotFoundError, "No module named '%s'", missing)
	}
	return m
}

// ImportTop is Import, but returns the outermost package, as "import a.b" does.
func (in *Interp) ImportTop(name *Str, via string) Value {
	m := in.Import(name, via)
	top, _, dotted := strings.Cut(name.Text, ".")
	if !dotted {
		return m
	}
	if m = in.FindModule(top); m == nil {
		m = in.NewOpaque(top)
	}
	return m
}

func (in *Interp) moduleAttr(m *Module, name string) Value {
	if strings.HasPrefix(name, "__") {
		return nil
	}
	if sub := in.Modules.peek(m.Name + "." + name); sub != nil || m.Complete {
		return sub
	}
	return in.Gap(m.Name + "." + name)
}

func (in *Interp) requireImporter(f *Frame) {
	if !in.Explore && builtinsSeen(f).Name("__import__") == nil {
		in.Raise(ImportError, "__import__ not found")
	}
}

func (in *Interp) execImport(f *Frame, n *pysyntax.Import) {
	in.requireImporter(f)
	for _, alias := range n.Names {
		name := f.Code.name(alias.Name)
		if alias.AsName != "" {
			in.store(f, alias.AsName, in.Import(name, ""))
		} else {
			top, _, _ := strings.Cut(alias.Name, ".")
			in.store(f, top, in.ImportTop(name, ""))
		}
	}
}

func (in *Interp) execImportFrom(f *Frame, n *pysyntax.ImportFrom) {
	in.requireImporter(f)
	if n.Level > 0 {
		in.Raise(ImportError, "attempted relative import with no known parent package")
	}
	if n.Module == "__future__" {
		return
	}
	m := in.Import(f.Code.name(n.Module), "")
	for _, alias := range n.Names {
		if alias.Name == "*" {
			in.importAll(f, m)
			continue
		}
		var v Value
		if in.Catch(AttributeError, func() { v = in.Reach(m, f.Code.name(alias.Name), "import") }) {
			if v = in.FindModule(n.Module + "." + alias.Name); v == nil {
				in.Raise(ImportError, "cannot import name '%s' from '%s' (unknown location)", alias.Name, n.Module)
			}
		}
		if alias.AsName != "" {
			in.store(f, alias.AsName, v)
		} else {
			in.store(f, alias.Name, v)
		}
	}
}

func (in *Interp) importAll(f *Frame, from Value) {
	m, ok := from.(*Module)
	if !ok {
		return
	}
	in.Budget.Step(m.Dict.Len())
	for _, name := range m.Dict.Names() {
		if !strings.HasPrefix(name, "_") {
			in.store(f, name, m.Dict.Name(name))
		}
	}
}
