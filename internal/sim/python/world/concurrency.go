package world

import (
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

// Nothing here runs alongside anything else: a thread, process or task runs to
// its end as soon as it is started.

func (w *world) fillThread(m *python.Module) {
	w.define(m, functions{"start_new_thread start_new": func(c call) value {
		w.apart(func() value { return w.apply(w.required(c, 0, "function"), c.Arg(1), c.Arg(2)) })
		return python.Int(w.ID(c.Arg(0)))
	}})
}

// apart runs fn as another thread would, and returns a future of its outcome.
func (w *world) apart(fn func() value) *future {
	w.Budget.Alloc(python.ObjectSize)
	f := &future{instance: instance{w.futureClass()}}
	if w.Explore {
		f.result = fn() // catching would stop analysis at the first error
	} else {
		f.failure = w.Try(func() { f.result = fn() })
	}
	return f
}

// apply calls fn with an optional sequence and dict of arguments.
func (w *world) apply(fn, args, keywords value) value {
	var kwargs []python.Kwarg
	if d, ok := keywords.(*python.Dict); ok {
		w.Budget.Step(d.Len())
		for _, name := range d.Names() {
			kwargs = append(kwargs, python.Kwarg{Name: name, Value: d.Name(name)})
		}
	}
	return w.CallKw(fn, w.items(args), kwargs)
}

// callArgument calls the argument at i with those after it.
func (w *world) callArgument(c call, i int) value {
	fn := w.required(c, i, "fn")
	return w.CallKw(fn, c.Args[min(i+1, len(c.Args)):], c.Kwargs)
}

// A future is always done.
type future struct {
	instance
	result  value
	failure *python.Exception
}

func (w *world) futureClass() *python.Type {
	return w.class("concurrent.futures.Future", func(t *python.Type) {
		t.Methods(w.natives(functions{"done ready": always(python.Bool(true)), "cancel cancelled": always(python.Bool(false)), "wait": nothing}))
		methodsOf(w, t, map[string]func(*future, call) value{
			"result get": func(f *future, _ call) value {
				if f.failure != nil {
					w.Throw(f.failure)
				}
				return f.result
			},
			"exception": func(f *future, _ call) value {
				if f.failure == nil {
					return nil
				}
				return f.failure
			},
		})
	})
}

// threadClass stores the parameters named, of which a timer's function is the target.
func (w *world) threadClass(name, parameters string) *python.Type {
	return w.plainClass(name, functions{
		"__init__": func(c call) value {
			for i, parameter := range strings.Fields(parameters) {
				w.setField(c.Self, "_"+strings.Replace(parameter, "function", "target", 1), argument(c, i, parameter))
			}
			return nil
		},
		"run": func(c call) value {
			if target := field(c.Self, "_target"); python.Given(target) {
				w.apply(target, field(c.Self, "_args"), field(c.Self, "_kwargs"))
			}
			return nil
		},
		"start":    func(c call) value { w.apart(func() value { return w.CallMethod(c.Receiver, "run") }); return nil },
		"is_alive": always(python.Bool(false)),

		"join cancel terminate kill setDaemon": nothing,
	})
}

func (w *world) lockClass() *python.Type {
	return w.plainClass("_thread.lock", functions{"acquire": always(python.Bool(true)), "release": nothing})
}

func (w *world) fillThreading(m *python.Module) {
	const parameters = "group target name args kwargs"
	m.SetEach("Lock RLock Semaphore BoundedSemaphore", w.lockClass())
	if m.Name == "threading" {
		m.Set("Thread", w.threadClass("threading.Thread", parameters))
		m.Set("Timer", w.threadClass("threading.Timer", "interval function args kwargs"))
		return
	}
	m.Set("Process", w.threadClass("multiprocessing.Process", parameters))
	w.define(m, functions{"cpu_count": w.cpuCount})
	apply := func(c call) value {
		return w.apply(w.required(c, 0, "func"), argument(c, 1, "args"), argument(c, 2, "kwds"))
	}
	pool := w.plainClass("multiprocessing.pool.Pool", functions{
		"apply":       apply,
		"apply_async": func(c call) value { return w.apart(func() value { return apply(c) }) },
		"map imap imap_unordered starmap": func(c call) value {
			var results []value
			for item := range w.Each(w.required(c, 1, "iterable")) {
				if c.Name != "starmap" {
					item = w.NewTuple(item)
				}
				results = append(results, w.apply(w.required(c, 0, "func"), item, nil))
			}
			return w.NewList(results...)
		},
		"join terminate": nothing,
	})
	m.SetEach("Pool ThreadPool", pool)
}

func (w *world) fillFutures(m *python.Module) {
	for _, name := range []string{"ThreadPoolExecutor", "ProcessPoolExecutor"} {
		m.Set(name, w.plainClass("concurrent.futures."+name, functions{
			"submit": func(c call) value { return w.apart(func() value { return w.callArgument(c, 0) }) },
			"map": func(c call) value {
				return w.Iter(w.NewList(w.Collect(w.Call(w.Attr(w.Builtins, "map"), c.Args...))...))
			},
			"shutdown": nothing,
		}))
	}
	m.Set("TimeoutError", python.TimeoutError)
	w.define(m, functions{
		"as_completed": func(c call) value { return w.Iter(w.required(c, 0, "fs")) },
		"wait":         func(c call) value { return w.NewTuple(w.NewList(w.items(c.Arg(0))...), w.NewList()) },
	})
}

func (w *world) fillAsyncio(m *python.Module) {
	await := func(c call) value { return w.Await(w.required(c, 0, "coro")) }
	loop := w.plainClass("asyncio.BaseEventLoop", functions{
		"run_until_complete create_task":        await,
		"run_in_executor call_later":            func(c call) value { return w.callArgument(c, 1) },
		"call_soon call_soon_threadsafe":        func(c call) value { return w.callArgument(c, 0) },
		"run_forever stop set_default_executor": nothing,
	})
	setRedirections(m)
	m.Set("TimeoutError", python.TimeoutError)
	m.SetEach("Lock Semaphore", w.lockClass())
	w.define(m, functions{
		"run create_task ensure_future wait_for shield":  await,
		"get_event_loop new_event_loop get_running_loop": func(call) value { return w.NewObject(loop) },

		"set_event_loop": nothing,
		"to_thread":      func(c call) value { return w.callArgument(c, 0) },
		"sleep": func(c call) value {
			w.Cause(effect.Sleep, w.Str(w.required(c, 0, "delay")), "")
			return argument(c, 1, "result")
		},
		"gather": func(c call) value {
			return w.NewList(lists.Map(c.Args, w.Await)...)
		},
		"create_subprocess_shell": func(c call) value {
			return w.launch(call{Name: c.Name, Args: []value{w.required(c, 0, "cmd")}, Kwargs: c.Kwargs}, true)
		},
		"create_subprocess_exec": func(c call) value {
			return w.launch(call{Name: c.Name, Args: []value{w.NewTuple(c.Args...)}, Kwargs: c.Kwargs}, false)
		},
		"open_connection": func(c call) value {
			s := w.dial(w.hostPort(w.required(c, 0, "host"), w.required(c, 1, "port")))
			return w.NewTuple(w.socketStream(s), w.socketStream(s))
		},
	})
}
