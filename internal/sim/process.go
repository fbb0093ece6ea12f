package sim

import (
	"fmt"
	"strings"

	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
	"antlion/internal/sim/shell"
)

// runPython is the python command.
func (m *Machine) runPython(h *host.Host, args []string, stdin []byte, waited bool) shell.Result {
	if slept := m.Slept; !waited {
		defer func() { m.Slept = slept }()
	}
	m.Budget.Step(processSteps)
	m.Budget.Alloc(processSize)
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "-"; args = args[1:] {
		switch option := args[0]; {
		case option == "-V" || option == "--version":
			return shell.Result{Stdout: fmt.Appendf(nil, "Python %s\n", python.ReleaseOf(m.Minor))}
		case strings.HasPrefix(option, "-c") && len(option) > 2:
			return m.runProgram(h, option[2:], "<string>", append([]string{"-c"}, args[1:]...), stdin)
		case strings.HasSuffix(option, "c") && len(args) > 1:
			return m.runProgram(h, args[1], "<string>", append([]string{"-c"}, args[2:]...), stdin)
		case option == "-m" && len(args) > 1:
			m.noteGap("shell", "python -m "+args[1])
			return shell.Result{}
		}
	}
	if len(args) == 0 || args[0] == "-" {
		return m.runProgram(h, string(stdin), "<stdin>", args, nil)
	}
	source, err := h.ReadFile(args[0])
	if errno, failed := err.(host.Errno); failed { //nolint:errorlint // the host never wraps its errors
		return shell.Result{Status: 2, Stderr: fmt.Appendf(nil, "python3: can't open file '%s': [Errno %d] %v\n", h.Abs(args[0]), int(errno), err)}
	}
	return m.runProgram(h, string(source), h.Abs(args[0]), args, stdin)
}

func (m *Machine) runProgram(h *host.Host, source, filename string, argv []string, stdin []byte) (result shell.Result) {
	in := m.python(h, nil)
	e, _ := in.Do(func() {
		if strings.Contains(source, "argv") || len(stdin) > 0 {
			passArguments(in, argv, stdin)
		}
		in.Run(in.Compile(source, filename, false), in.Main.Dict, nil)
	})
	if e != nil {
		result.Status = 1
		in.Do(func() { result.Status, result.Stderr = exitWith(in, e, filename) })
	}
	result.Stdout = []byte(in.Stdout.String())
	return result
}

func passArguments(in *python.Interp, argv []string, stdin []byte) {
	list := in.NewList()
	for _, arg := range argv {
		list.Items = append(list.Items, in.NewStr(arg))
	}
	sys := in.FindModule("sys")
	in.SetAttr(sys, python.Const("argv"), list, "")
	in.SetAttr(sys, python.Const("stdin"), in.Call(in.Member("io", "StringIO"), in.NewStr(strings.ToValidUTF8(string(stdin), "\ufffd"))), "")
}

func exitWith(in *python.Interp, e *python.Exception, filename string) (status int, stderr []byte) {
	if e.Class.Extends(python.SystemExit) {
		switch code := in.Attr(e, "code"); {
		case code == python.None:
			return 0, nil
		case python.AsBig(code) != nil:
			return in.Int(code) & 0xff, nil
		default:
			return 1, []byte(in.Str(code) + "\n")
		}
	}
	line := 1
	if e.Site.Unit != nil {
		line = e.Site.Unit.Line(e.Site.Span.Start)
	}
	summary := strings.TrimSuffix(strings.TrimPrefix(e.Class.Path(), "__main__.")+": "+in.Str(e), ": ")
	return 1, fmt.Appendf(nil, "Traceback (most recent call last):\n  File \"%s\", line %d, in <module>\n%s\n", filename, line, summary)
}
