package stdlib

import (
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

var (
	templateError       = python.NewType("jinja2.exceptions.TemplateError", python.ExceptionType)
	templateSyntaxError = python.NewType("jinja2.exceptions.TemplateSyntaxError", templateError)
	undefinedError      = python.NewType("jinja2.exceptions.UndefinedError", templateError)

	jinjaTemplateType    = python.NewType("jinja2.environment.Template", python.ObjectType)
	jinjaEnvironmentType = python.NewType("jinja2.environment.Environment", python.ObjectType)
	undefinedType        = python.NewType("jinja2.runtime.Undefined", python.ObjectType)

	// jinjaClasses and jinjaInstances are the globals of a template, with those that Flask adds.
	jinjaClasses = map[string]*python.Type{
		"cycler": templateClass("jinja2.utils.Cycler"), "joiner": templateClass("jinja2.utils.Joiner"),
		"namespace": templateClass("jinja2.utils.Namespace"), "dict": python.DictType,
	}
	jinjaInstances = map[string]*python.Type{
		"self": templateClass("jinja2.runtime.TemplateReference"), "config": templateClass("flask.config.Config"),
		"request": templateClass("flask.wrappers.Request"), "g": templateClass("flask.ctx._AppCtxGlobals"),
		"session": templateClass("flask.sessions.NullSession"),
	}
)

// undefined is the value of a name that a template was not given.
type undefined string

func (undefined) Type() *python.Type { return undefinedType }

// A template is a Jinja or Mako template that has yet to be rendered.
type template struct {
	class  *python.Type
	source python.Value
}

func (t *template) Type() *python.Type { return t.class }

func templateClass(name string) *python.Type { return python.NewType(name, python.ObjectType) }

// defineTemplateClass gives a class a constructor, and an __init__ that has the globals of a module.
func defineTemplateClass(class *python.Type) {
	class.Partial = true
	class.Constructor(func(in *python.Interp, c python.Call) python.Value {
		instance := in.NewObject(class)
		for _, k := range c.Kwargs {
			instance.Dict.Set(in, python.Const(k.Name), k.Value)
		}
		return instance
	})
	initializer := &python.Builtin{Name: "__init__", Module: "jinja2.utils", Python: true, Fn: func(*python.Interp, python.Call) python.Value { return nil }}
	class.Constant("__init__", initializer)
}

func defineJinja() {
	for _, class := range []*python.Type{jinjaClasses["cycler"], jinjaClasses["joiner"], jinjaClasses["namespace"], jinjaEnvironmentType, undefinedType} {
		defineTemplateClass(class)
	}
	for _, class := range jinjaInstances {
		defineTemplateClass(class)
	}
	jinjaInstances["request"].Getters(python.Getters{"application": func(in *python.Interp, _ python.Value) python.Value { return jinjaGlobal(in, "url_for") }})
	jinjaInstances["self"].Getters(python.Getters{"_TemplateReference__context": func(in *python.Interp, _ python.Value) python.Value {
		context := in.NewDict()
		context.Missing = func(name string) python.Value { return jinjaGlobal(in, name) }
		return context
	}})
	undefinedType.Partial = false
	undefinedType.Methods(python.Natives{
		"__str__":  func(*python.Interp, python.Call) python.Value { return python.Const("") },
		"__len__":  func(*python.Interp, python.Call) python.Value { return python.Int(0) },
		"__iter__": func(in *python.Interp, _ python.Call) python.Value { return in.Iter(in.NewList()) },
	})
	defineTemplateType(jinjaTemplateType, func(in *python.Interp, text string, variables *python.Dict) python.Value {
		return renderJinja(in, text, "jinja2.Template.render", variables)
	})
	jinjaEnvironmentType.Methods(python.Natives{"from_string": func(in *python.Interp, c python.Call) python.Value {
		return &template{jinjaTemplateType, in.Bind(c, "source", "...")[0]}
	}})
}

func fillJinjaUtils(in *python.Interp, m *python.Module) {
	m.Dict.Missing = func(name string) python.Value {
		if slices.Contains(strings.Fields("os sys re json enum"), name) {
			return in.ModuleOrGap(name)
		}
		return nil
	}
}

func fillJinja(_ *python.Interp, m *python.Module) {
	m.Set("Template", jinjaTemplateType)
	// Jinja's sandbox is not enforced, since the point is to see what the template tries to reach.
	m.SetEach("Environment SandboxedEnvironment ImmutableSandboxedEnvironment NativeEnvironment", jinjaEnvironmentType)
	m.Classes(templateError, templateSyntaxError, undefinedError, undefinedType)
}

func defineTemplateType(class *python.Type, render func(in *python.Interp, text string, variables *python.Dict) python.Value) {
	class.Partial = true
	class.Constructor(func(in *python.Interp, c python.Call) python.Value {
		source := c.Kwarg("text")
		if source == nil {
			source = in.Bind(c, "source", "...")[0]
		}
		return &template{class, source}
	})
	class.Methods(python.Natives{"render": func(in *python.Interp, c python.Call) python.Value {
		variables, ok := in.Known(in.CallKw(python.DictType, c.Args, c.Kwargs)).(*python.Dict)
		t, isTemplate := c.Self.(*template)
		if !ok || !isTemplate {
			return in.Gap(class.Path() + ".render()")
		}
		return render(in, in.Text(t.source), variables)
	}})
}

func jinjaGlobal(in *python.Interp, name string) python.Value {
	switch {
	case jinjaClasses[name] != nil:
		return jinjaClasses[name]
	case jinjaInstances[name] != nil:
		return in.NewObject(jinjaInstances[name])
	case name == "range":
		return in.Attr(in.Builtins, name)
	case name == "lipsum", name == "url_for", name == "get_flashed_messages":
		return &python.Builtin{Name: name, Module: "jinja2.utils", Python: true, Fn: func(in *python.Interp, _ python.Call) python.Value { return in.Gap(name + "()") }}
	}
	return nil
}
