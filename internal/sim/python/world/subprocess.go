package world

import (
	"strings"

	"antlion/internal/sim/python"
)

// What subprocess takes in place of a file.
const (
	pipeRequest = python.Int(-1)
	toStdout    = python.Int(-2)
	toNull      = python.Int(-3)
)

func (w *world) fillSubprocess(m *python.Module) {
	setRedirections(m)
	m.Set("Popen", w.processClass())
	base := w.errorClass(m, "SubprocessError", python.ExceptionType)
	w.errorClass(m, "TimeoutExpired", base)
	w.errorClass(m, "CalledProcessError", base)
	w.define(m, functions{
		"run": w.run,
		"call check_call": func(c call) value {
			return field(w.complete(w.spawn(c, false), c, c.Name == "check_call"), "returncode")
		},
		"check_output": func(c call) value {
			p := w.spawn(c, false)
			p.stdout = w.pipe(p, &p.output)
			return field(w.complete(p, c, true), "stdout")
		},
		"getoutput getstatusoutput": w.getOutput,
	})
}

func setRedirections(m *python.Module) {
	m.Set("PIPE", pipeRequest)
	m.Set("STDOUT", toStdout)
	m.Set("DEVNULL", toNull)
}

// spawn starts what Popen's arguments describe. shell says to use one whatever they say.
func (w *world) spawn(c call, shell bool) *process {
	args := w.required(c, 0, "args")
	words := w.words(args)
	if shell = shell || w.Flag(c.Kwarg("shell")); !shell && len(words) > 0 && python.Given(c.Kwarg("executable")) {
		words[0] = w.text(c.Kwarg("executable"))
	}
	p := w.start(words, shell)
	p.class, p.args = w.processClass(), args
	if !shell {
		p.program = words[0]
	}
	if env := c.Kwarg("env"); python.Given(env) && w.Shell != nil && env != value(w.environ) {
		p.line = w.withEnvironment(env, p.line)
	}
	if folder := c.Kwarg("cwd"); python.Given(folder) && w.Shell != nil {
		p.line = w.join([]string{"(cd " + quote(w.text(folder)) + " || exit", p.line, ")"}, "\n")
	}
	for _, option := range []string{"text", "universal_newlines", "encoding", "errors"} {
		p.text = p.text || w.Flag(c.Kwarg(option))
	}
	w.redirect(p, c)
	return p
}

// withEnvironment returns line preceded by what makes env the whole environment.
func (w *world) withEnvironment(env value, line string) string {
	variables, ok := python.Unwrap(env).(*python.Dict)
	if !ok {
		return line
	}
	words := []string{"unset"}
	for v := range w.Host.Environ() {
		words = append(words, quote(v.Name))
	}
	for name, v := range variables.All() {
		words = append(words, "; export", quote(w.join([]string{w.text(name), w.text(v)}, "=")))
	}
	return w.join(append(words, ";", line), " ")
}

func (w *world) redirect(p *process, c call) {
	stdin := python.OrNone(c.Kwarg("stdin"))
	stdout, stderr := python.OrNone(c.Kwarg("stdout")), python.OrNone(c.Kwarg("stderr"))
	_ = w.attach(stdin) || w.attach(stdout) || w.attach(stderr)
	capture := w.Flag(c.Kwarg("capture_output"))
	p.inherits = stdout == python.None && !capture
	if stdin == pipeRequest {
		p.stdin = w.inputPipe(p)
	} else if source, ok := w.descriptor(stdin).(*stream); ok && source.unknown == nil {
		w.feed(p, w.text(w.read(source, -1)))
	}
	if stdout == pipeRequest || capture {
		p.stdout = w.pipe(p, &p.output)
	}
	if p.mergeErrors = stderr == toStdout; stderr == pipeRequest || capture {
		p.stderr = w.pipe(p, &p.errors)
	}
	if file, ok := w.descriptor(stdout).(*stream); ok && file.onDisk {
		output := w.pipe(p, &p.output)
		output.binary = file.binary
		w.write(file, w.read(output, -1))
	}
}

// communicate gives a process its input, and returns its output and errors where they are piped.
func (w *world) communicate(p *process, input value) []value {
	if python.Given(input) {
		w.feed(p, w.text(input))
	}
	w.finish(p)
	results := []value{python.None, python.None}
	for i, s := range []*stream{p.stdout, p.stderr} {
		if s != nil {
			results[i] = w.read(s, -1)
		}
	}
	return results
}

func (w *world) run(c call) value { return w.complete(w.spawn(c, false), c, w.Flag(c.Kwarg("check"))) }

// complete runs a process to its end and returns a CompletedProcess.
func (w *world) complete(p *process, c call, check bool) value {
	printed := w.communicate(p, c.Kwarg("input"))
	result := w.NewObject(w.completedClass(), "args", p.args, "returncode", w.finish(p), "stdout", printed[0], "stderr", printed[1])
	if check {
		w.checkStatus(result)
	}
	return result
}

func (w *world) checkStatus(result value) {
	status, _ := field(result, "returncode").(python.Int)
	if status == 0 {
		return
	}
	args, output := w.Attr(result, "args"), w.Attr(result, "stdout")
	message := w.NewStr("Command '" + w.Str(args) + "' returned non-zero exit status " + w.Str(status) + ".")
	e := w.NewException(w.classes["subprocess.CalledProcessError"], message)
	e.Dict = w.NewDict("returncode", status, "cmd", args, "output", output, "stdout", output, "stderr", w.Attr(result, "stderr"))
	w.Throw(e)
}

func (w *world) completedClass() *python.Type {
	return w.class("subprocess.CompletedProcess", func(t *python.Type) {
		t.Methods(w.natives(functions{
			"check_returncode": func(c call) value { w.checkStatus(c.Self); return nil },
			"__repr__": func(c call) value {
				var parts []string
				for _, name := range []string{"args", "returncode", "stdout", "stderr"} {
					if v := field(c.Self, name); python.Given(v) {
						parts = append(parts, name+"="+w.Repr(v))
					}
				}
				return w.NewStr("CompletedProcess(" + w.join(parts, ", ") + ")")
			},
		}))
	})
}

func (w *world) getOutput(c call) value {
	p := w.start(w.words(w.required(c, 0, "cmd")), true)
	p.text, p.mergeErrors = true, true
	output := w.read(w.pipe(p, &p.output), -1)
	if s, ok := output.(*python.Str); ok {
		output = w.NewStr(strings.TrimSuffix(s.Text, "\n"))
	}
	if c.Name == "getoutput" {
		return output
	}
	return w.NewTuple(w.finish(p), output)
}

// launch is spawn for a process that the code might never wait for.
func (w *world) launch(c call, shell bool) value {
	p := w.spawn(c, shell)
	if p.stdin == nil {
		w.finish(p)
	}
	return p
}

func (w *world) processClass() *python.Type {
	return w.class("subprocess.Popen", func(t *python.Type) {
		w.construct(t, func(c call) value { return w.launch(c, false) })
		t.Methods(w.natives(functions{"__enter__": itself, "kill terminate send_signal": nothing}))
		methodsOf(w, t, map[string]func(*process, call) value{
			"communicate": func(p *process, c call) value { return w.NewTuple(w.communicate(p, argument(c, 0, "input"))...) },
			"wait poll":   func(p *process, _ call) value { return w.finish(p) },
			"__exit__":    func(p *process, _ call) value { w.finish(p); return nil },
		})
		attributesOf(t, w.processAttribute)
	})
}

func (w *world) processAttribute(p *process, name string) value {
	switch s, piped := map[string]*stream{"stdin": p.stdin, "stdout": p.stdout, "stderr": p.stderr}[name]; {
	case s != nil:
		return s
	case piped, name == "returncode" && !p.finished:
		return python.None
	case name == "returncode":
		return w.finish(p)
	case name == "pid":
		return w.fact("pid", python.Int(p.pid))
	case name == "args":
		return p.args
	}
	return nil
}
