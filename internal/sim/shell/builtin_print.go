package shell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// isDashBuiltin reports whether the process is one of dash's built-ins, which differ: they know no \x.
func (p *process) isDashBuiltin() bool { return p.builtin && p.sh.dialect == dash }

func builtinEcho(p *process) {
	args, end, escapes := p.args, "\n", p.isDashBuiltin() || p.sh.exploring() // sh may be dash
	if p.isDashBuiltin() && len(args) > 0 && args[0] == "-n" {
		args, end = args[1:], ""
	}
	for ; !p.isDashBuiltin() && len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		if i := strings.LastIndexAny(args[0], "eE"); i >= 0 {
			escapes = args[0][i] == 'e'
		}
	}
	text, stop := strings.Join(args, " "), false
	if escapes {
		text, stop = p.decodeEscapes(text, true)
	}
	if p.print(text); !stop {
		p.print(end)
	}
}

// decodeEscapes replaces backslash escapes. In echo's style an octal one may
// have a 0 before its three digits, and \c stops the output.
func (p *process) decodeEscapes(text string, echoStyle bool) (decoded string, stop bool) {
	p.Budget.Step(len(text) / 4)
	var out []byte
	coded := false
	defer func() {
		if coded {
			p.noteDecoded(decoded, nil, "escapes")
		}
	}()
	for {
		before, rest, found := strings.Cut(text, `\`)
		if out = append(out, before...); !found {
			return string(out), false
		}
		if rest == "" {
			return string(out) + `\`, false
		}
		switch c, simple := rest[0], strings.IndexByte(`abefnrtv\`, rest[0]); {
		case simple >= 0:
			out, text = append(out, "\a\b\x1b\f\n\r\t\v\\"[simple]), rest[1:]
		case c == 'c' && echoStyle:
			return string(out), true
		case c >= '0' && c <= '7':
			if c == '0' && echoStyle {
				rest = rest[1:]
			}
			out, text = appendEscapedByte(out, rest, 8, 3)
			coded = true
		case c == 'x' && !p.isDashBuiltin() && len(rest) > 1 && strings.ContainsAny(rest[1:2], "0123456789abcdefABCDEF"):
			out, text = appendEscapedByte(out, rest[1:], 16, 2)
			coded = true
		default:
			out, text = append(out, '\\'), rest
		}
	}
}

func appendEscapedByte(out []byte, text string, base, maxDigits int) ([]byte, string) {
	for digits := min(maxDigits, len(text)); digits > 0; digits-- {
		if n, err := strconv.ParseUint(text[:digits], base, 16); err == nil {
			return append(out, byte(n)), text[digits:]
		}
	}
	return append(out, 0), text
}

// Six digits keep a width within what package fmt accepts.
var printfDirective = regexp.MustCompile(`^%([-+ #0]*)(\d{0,6}|\*)(\.\d{0,6}|\.\*)?[lh]*([diuoxXeEfgGcsbq%])`)

func builtinPrintf(p *process) {
	args := p.args
	if len(args) > 2 && args[0] == "-v" && p.builtin && p.sh.dialect == bash {
		name := args[1]
		args, p.stdout = args[2:], &output{budget: p.Budget}
		defer func() { p.sh.setString(name, string(p.stdout.data)) }()
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		p.failWith(2, "usage: printf format [arg ...]")
		return
	}
	for f := (formatter{p, args[1:]}); ; {
		before := len(f.left)
		if !f.format(args[0]) || len(f.left) == 0 || len(f.left) == before {
			return
		}
	}
}

// A formatter is printf with the arguments that it has left.
type formatter struct {
	*process
	left []string
}

func (f *formatter) next() (arg string) {
	if len(f.left) > 0 {
		arg, f.left = f.left[0], f.left[1:]
	}
	return arg
}

func (f *formatter) integer() int64 {
	arg := strings.TrimSpace(f.next())
	if len(arg) > 1 && (arg[0] == '\'' || arg[0] == '"') {
		return int64(arg[1])
	}
	n, err := strconv.ParseInt(arg, 0, 64)
	if err != nil && arg != "" {
		f.fail("%s: %s", arg, byDialect(f.sh, "expected numeric value", "invalid number", "invalid number"))
	}
	return n
}

// format goes through the format once, and reports whether printing may go on.
func (f *formatter) format(format string) bool {
	for {
		plain, _, found := strings.Cut(format, "%")
		text, _ := f.decodeEscapes(plain, false)
		if f.print(text); !found {
			return true
		}
		format = format[len(plain):]
		f.Budget.Step(patternSteps)
		directive := printfDirective.FindStringSubmatch(format[:min(len(format), 32)])
		if directive == nil {
			f.failWith(byDialect(f.sh, 2, 1, 1), "%s: invalid directive", format[:min(len(format), 2)])
			return false
		}
		format = format[len(directive[0]):]
		if !f.convert("%"+directive[1]+f.size(directive[2])+f.size(directive[3]), directive[4]) {
			return false
		}
	}
}

// size fills in a width or precision of "*", and pays for it.
func (f *formatter) size(text string) string {
	const limit = 999_999
	if dot, starred := strings.CutSuffix(text, "*"); starred {
		n := max(-limit, min(f.integer(), limit))
		if dot != "" {
			n = max(n, 0)
		}
		text = dot + strconv.FormatInt(n, 10)
	}
	n, _ := strconv.Atoi(strings.TrimLeft(text, ".-"))
	f.Budget.Alloc(n)
	return text
}

func (f *formatter) convert(spec, verb string) (more bool) {
	var value any
	stop := false
	switch verb {
	case "%":
		spec, verb, value = "%", "s", "%"
	case "s":
		value = f.next()
	case "c":
		arg := f.next()
		verb, value = "s", arg[:min(len(arg), 1)]
	case "b":
		verb = "s"
		value, stop = f.decodeEscapes(f.next(), true)
	case "q":
		verb = "s"
		value, _ = syntax.Quote(f.next(), syntax.LangBash)
	case "d", "i":
		verb, value = "d", f.integer()
	case "u":
		verb, value = "d", uint64(f.integer())
	case "o", "x", "X":
		value = uint64(f.integer())
	default:
		number := f.next()
		f.Budget.Floats(number)
		value, _ = strconv.ParseFloat(number, 64)
	}
	fmt.Fprintf(f.stdout, spec+verb, value)
	return !stop
}
