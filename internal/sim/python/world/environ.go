package world

import (
	"cmp"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

// defineEnviron adds the environment's functions, and None for the members that setEnviron sets later.
func defineEnviron(m *python.Module) {
	m.Set("environ", python.None)
	m.Set("environb", python.None)
	m.Functions(shared(func(w *world) functions {
		return functions{"getenv getenvb": w.getenvOr, "putenv": w.putenv, "unsetenv": w.unsetenv}
	}))
}

func (w *world) setEnviron(m *python.Module) {
	if w.environ == nil {
		w.environ = w.NewObject(environType)
	}
	m.Set("environ", w.environ)
	m.Set("environb", w.environ)
}

var environType = makePlain(python.NewType("os._Environ", python.ObjectType)).Methods(shared((*world).environMethods)).
	Getters(python.Getters{"_data": func(in *python.Interp, _ value) value { return worldOf(in).wholeEnviron() }})

func (w *world) environMethods() functions {
	lookUp := func(c call) value {
		key := w.required(c, 0, "key")
		v := w.getenv(key)
		if v == nil {
			w.Throw(w.NewException(python.KeyError, key))
		}
		return v
	}
	return functions{
		"__getitem__": lookUp, "get": w.getenvOr, "__setitem__": w.putenv, "__delitem__": w.unsetenv,
		"__contains__": func(c call) value { return w.fact("os.environ", python.Bool(w.getenv(w.required(c, 0, "key")) != nil)) },
		"copy":         func(call) value { return w.wholeEnviron() },
		"keys values items __iter__ __len__ __or__ __ror__": func(c call) value {
			return w.CallMethod(w.wholeEnviron(), c.Name, c.Args...)
		},
		"__repr__": func(call) value { return w.NewStr("environ(" + w.Repr(w.wholeEnviron()) + ")") },
		"pop": func(c call) value {
			v := w.getenvOr(c)
			w.unsetenv(c)
			return v
		},
		"setdefault": func(c call) value {
			if w.getenv(w.required(c, 0, "key")) == nil {
				w.putenv(c)
			}
			return lookUp(c)
		},
		"update": func(c call) value {
			for key, v := range as[*python.Dict](w, w.Known(w.CallKw(python.DictType, c.Args, c.Kwargs))).All() {
				w.putenv(call{Args: []value{key, v}})
			}
			return nil
		},
	}
}

// getenv reads a variable, and returns nil if it is not set.
func (w *world) getenv(key value) value {
	name := w.text(key)
	if isOpaque(key) {
		w.Cause(effect.ReadEnv, "", "")
		return w.unknown("os.environ[]")
	}
	w.Cause(effect.ReadEnv, name, "")
	text, set := w.Host.Getenv(name)
	origin, own := w.assigned[name]
	switch {
	case w.Host.Placeholder && (!own || !set):
		return w.unknown("$" + name)
	case !set:
		return nil
	}
	return w.str(text, origin)
}

func (w *world) getenvOr(c call) value {
	return cmp.Or(w.getenv(w.required(c, 0, "key")), argument(c, 1, "default"))
}

func (w *world) wholeEnviron() value {
	w.Cause(effect.ReadEnv, "", "")
	if w.Host.Placeholder {
		return w.unknown("os.environ")
	}
	all := w.NewDict()
	for v := range w.Host.Environ() {
		all.Set(w.Interp, w.NewStr(v.Name), w.str(v.Value, w.assigned[v.Name]))
	}
	return all
}

func (w *world) putenv(c call) value {
	w.Budget.Step(host.MaxVariables)
	name := w.text(w.required(c, 0, "key"))
	err := w.Host.Setenv(name, w.text(w.required(c, 1, "value")))
	if w.check(err, ""); err == nil {
		w.assigned[name] = w.Tainted()
	}
	return nil
}

func (w *world) unsetenv(c call) value {
	w.Budget.Step(host.MaxVariables)
	name := w.text(w.required(c, 0, "key"))
	w.Host.Unsetenv(name)
	delete(w.assigned, name)
	return nil
}
