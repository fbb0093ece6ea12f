package shell

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func builtinFalse(p *process) { p.status = 1 }

func builtinPwd(p *process) { p.println(p.Host.Dir()) }

func builtinType(p *process) { p.describeAll(p.args, true) }

func builtinCd(p *process) {
	s := p.sh
	o, _ := p.getopt("L P")
	target, before := operandsOr(o.operands, s.variable("HOME").String())[0], p.Host.Dir()
	if target == "-" {
		target = cmp.Or(s.variable("OLDPWD").String(), before)
		p.println(target)
	}
	switch err := p.Host.Chdir(p.lookup(cmp.Or(target, "."))); {
	case err == nil:
		s.setString("OLDPWD", before)
		s.put("PWD", expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: p.Host.Dir()})
	case s.dialect == dash:
		p.failWith(2, "can't cd to %s", target)
	case s.dialect == ash:
		p.failWith(2, "can't cd to %s: %v", target, err)
	default:
		p.fail("%s: %v", target, err)
	}
}

// numericArgument reads a built-in's one optional number.
func (p *process) numericArgument(otherwise int) (int, bool) {
	if len(p.args) == 0 {
		return otherwise, true
	}
	n, err := strconv.Atoi(p.args[0])
	if err != nil {
		p.failWith(2, byDialect(p.sh, "Illegal number: %s", "Illegal number: %s", "%s: numeric argument required"), p.args[0])
	}
	return n, err == nil
}

func builtinExit(p *process) {
	if n, ok := p.numericArgument(p.sh.status); ok {
		p.status = n & 0xff
	}
	if p.sh.jump = exitJump; p.name == "return" {
		p.sh.jump = returnJump
	}
}

func builtinBreak(p *process) {
	if n, ok := p.numericArgument(1); ok && p.sh.loops > 0 {
		if p.sh.jump, p.sh.levels = breakJump, min(n, p.sh.loops); p.name == "continue" {
			p.sh.jump = continueJump
		}
	}
}

func builtinShift(p *process) {
	if n, ok := p.numericArgument(1); ok && n >= 0 && n <= len(p.sh.params) {
		p.sh.params = p.sh.params[n:]
	} else if ok {
		p.status = 1
	}
}

func builtinSet(p *process) {
	if len(p.args) == 0 {
		p.sh.listVariables(false)
	} else if rest := p.sh.setOptions(p.args); len(rest) > 0 || p.args[len(p.args)-1] == "--" {
		p.sh.params = rest
	}
}

var optionLetters = map[string]string{"errexit": "e", "nounset": "u", "xtrace": "x", "noglob": "f", "allexport": "a"}

// setOptions applies the leading options of set or sh, and returns the other arguments.
func (s *shell) setOptions(args []string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		arg := args[0]
		s.Budget.Step(len(arg))
		if args = args[1:]; arg == "--" || arg == "-" {
			break
		}
		on, letters := arg[0] == '-', arg[1:]
		if strings.HasPrefix(letters, "-") {
			continue
		}
		if rest, named := strings.CutSuffix(letters, "o"); named && len(args) > 0 {
			if args[0] == "pipefail" {
				s.pipefail = on
			}
			letters, args = rest+optionLetters[args[0]], args[1:]
		}
		for _, letter := range letters {
			if letter >= 'a' && letter <= 'z' {
				if s.flags = strings.ReplaceAll(s.flags, string(letter), ""); on {
					s.flags += string(letter)
				}
			}
		}
	}
	return args
}

func builtinUnset(p *process) {
	o, _ := p.getopt("f v")
	for _, name := range o.operands {
		switch {
		case o.has("f"):
			delete(p.sh.functions, name)
		case p.sh.variable(name).ReadOnly:
			p.fail("%s: is read only", name)
		default:
			p.sh.put(name, expand.Variable{})
		}
	}
}

// builtinDeclare serves a declaration that the parser did not see as one, such as "command export".
func builtinDeclare(p *process) {
	clause := &syntax.DeclClause{Variant: &syntax.Lit{Value: p.name}}
	for _, arg := range p.args {
		clause.Args = append(clause.Args, &syntax.Assign{Value: &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: arg}}}})
	}
	p.sh.declare(clause)
	p.status = p.sh.status
}

func builtinEval(p *process) {
	if text := strings.Join(p.args, " "); strings.TrimSpace(text) != "" {
		p.sh.source(text)
		p.status = p.sh.status
	}
}

func builtinSource(p *process) {
	if len(p.args) == 0 {
		return
	}
	s := p.sh
	code, err := p.readFile(p.args[0])
	if !s.opened(false, p.args[0], err) {
		if p.status = s.status; s.dialect != bash {
			s.jump = exitJump
		}
		return
	}
	if params := s.params; len(p.args) > 1 {
		s.params = p.args[1:]
		defer func() { s.params = params }()
	}
	if s.source(string(code)); s.jump == returnJump {
		s.jump = noJump
	}
	p.status = s.status
}

func builtinExec(p *process) {
	o, _ := p.getopt("+a= c l")
	if len(o.operands) == 0 {
		p.sh.keepRedirections = true
		return
	}
	p.status = p.run(o.operands...)
	p.sh.jump, p.sh.onExit = exitJump, ""
}

var builtinRead = withOptions("r s p= t= n= d= u= a=", func(p *process, o options) {
	from, delimiter := p.stdin, byte('\n')
	if fd, err := strconv.Atoi(o.value("u")); err == nil {
		from = cmp.Or(p.sh.descriptor(fd).in, &input{})
	}
	if o.has("d") {
		delimiter = (o.value("d") + "\x00")[0]
	}
	data, rest, whole := bytes.Cut(from.data, []byte{delimiter})
	if n, err := strconv.Atoi(o.value("n")); err == nil && n >= 0 && n <= len(data) {
		data, rest, whole = data[:n], from.data[n:], true
	}
	from.data, p.status = rest, statusOf(whole)
	p.Budget.AllocEach(len(data), lineSize)
	e := &expansion{shell: p.sh}
	config, line := &expand.Config{Env: e}, strings.ReplaceAll(string(data), "\x00", "")
	if o.has("a") {
		p.sh.setOrAbort(o.value("a"), expand.Variable{Set: true, Kind: expand.Indexed, List: expand.ReadFields(config, line, -1, o.has("r"))})
		return
	}
	if len(o.operands) == 0 {
		p.sh.setString("REPLY", line)
		return
	}
	values := append(expand.ReadFields(config, line, len(o.operands), o.has("r")), make([]string, len(o.operands))...)
	for i, name := range o.operands {
		p.sh.setString(name, values[i])
	}
})

func builtinCommand(p *process) {
	switch o, _ := p.getopt("+v V p"); {
	case o.has("v", "V"):
		p.describeAll(o.operands, o.has("V"))
	case len(o.operands) > 0:
		p.status = p.sh.dispatch(o.operands)
	}
}

// describeAll says what each name is: in words as type does, or as command -v does.
func (p *process) describeAll(names []string, inWords bool) {
	s := p.sh
	for _, name := range names {
		brief, kind := name, "a shell builtin"
		switch {
		case strings.HasPrefix(name, "-"):
			inWords = inWords && name != "-p" && name != "-P"
			continue
		case syntax.IsKeyword(name):
			kind = "a shell keyword"
		case s.functions[name] != nil:
			kind = byDialect(s, "a shell function", "a function", "a function")
		case s.builtin(name) == nil:
			file, err := s.lookPath(p.Host, name)
			if err != nil {
				p.undescribed(name, inWords)
				continue
			}
			brief, kind = file, file
		}
		if inWords {
			brief = name + " is " + kind
		}
		p.println(brief)
	}
}

func (p *process) undescribed(name string, inWords bool) {
	if inWords && p.sh.dialect == bash {
		p.fail("%s: not found", name)
	} else if inWords {
		p.println(name + ": not found")
	}
	p.status = byDialect(p.sh, statusNotFound, statusNotFound, 1)
}

// builtinTrap keeps only what is to run on exit, since no signal ever comes.
func builtinTrap(p *process) {
	if len(p.args) > 1 && p.sh.exploring() {
		p.sh.subshell(p.streams, func(child *shell) { child.source(p.args[0]) })
		return
	}
	if len(p.args) > 1 && (slices.Contains(p.args[1:], "EXIT") || slices.Contains(p.args[1:], "0")) {
		if p.sh.onExit = p.args[0]; p.args[0] == "-" {
			p.sh.onExit = ""
		}
	}
}

func builtinUmask(p *process) {
	if len(p.args) == 0 {
		p.println(p.sh.umask)
	} else if mask, err := strconv.ParseUint(p.args[0], 8, 9); err == nil {
		p.sh.umask = "0" + strconv.FormatUint(mask|0o1000, 8)[1:]
	}
}

func builtinUlimit(p *process) {
	switch o, _ := p.getopt("H S a c d f l m n p s t u v"); {
	case len(o.operands) > 0:
	case o.has("a"):
		p.gap("-a")
	case o.has("n"):
		p.println("1048576")
	case o.has("s", "l"):
		p.println("8192")
	default:
		p.println("unlimited")
	}
}
