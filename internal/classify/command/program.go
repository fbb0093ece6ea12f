package command

import (
	"path"
	"slices"
	"strings"

	"antlion/internal/classify/taxonomy"
)

// A call is one program with its expanded arguments.
type call struct {
	name  string
	args  []string
	stdin text
	steps []string // the decodings that gave its words
}

// shifted is the call that starts at args[n].
func (c call) shifted(n int) call { return c.with(c.args[min(n, len(c.args)):]) }

func (c call) with(words []string) call {
	c.name, c.args = first(words), rest(words)
	return c
}

func (c call) text(s string) text { return text{s, c.steps} }

// A wrapper runs the command that follows its own options and operands.
type wrapper struct {
	usage
	operands int
}

func wraps(short, long string, operands int) wrapper {
	return wrapper{usage{short, setOf(long), true}, operands}
}

var wrappers = map[string]wrapper{
	"sudo": wraps("ugCDhpRrTtU", "user group chdir prompt", 0), "doas": wraps("uC", "", 0),
	"env": wraps("uCS", "unset chdir split-string", 0), "timeout": wraps("sk", "signal kill-after", 1),
	"nice": wraps("n", "adjustment", 0), "ionice": wraps("cnp", "", 0), "stdbuf": wraps("ioe", "", 0),
	"exec": wraps("a", "", 0), "time": wraps("fo", "", 0), "watch": wraps("n", "interval", 0),
	"chroot": wraps("", "", 1), "taskset": wraps("", "", 1), "chrt": wraps("", "", 1), "flock": wraps("wE", "", 1),
	"nsenter": wraps("tSG", "target", 0), "strace": wraps("eops", "", 0), "screen": wraps("Sc", "", 0),
	"xargs": wraps("IdEnLPsa", "delimiter max-args max-procs", 0), "proxychains": wraps("f", "", 0),
	"nohup": plainWrapper, "busybox": plainWrapper, "toybox": plainWrapper, "setsid": plainWrapper,
	"command": plainWrapper, "builtin": plainWrapper, "unshare": plainWrapper, "torsocks": plainWrapper,
}

var (
	plainWrapper = wraps("", "", 0)
	shells       = setOf("sh bash dash zsh ash ksh mksh csh tcsh fish rbash")
	interpreters = setOf("perl ruby php node nodejs lua")
)

// run notes what a call would do and returns what it would print.
func (r *reader) run(c call) text {
	if c.name == "" {
		return text{}
	}
	if f, ok := r.functions[c.name]; ok {
		return r.callFunction(f, c)
	}
	if content, ok := r.files[r.resolve(c.name)]; ok && strings.Contains(c.name, "/") {
		return r.executable(content, c)
	}
	if !isKnown(c.name) {
		r.executes(c.name)
		c.name = withoutUnknowns(c.name) // an unset variable, as in who${x}ami
	}
	c.name = unglob(path.Base(c.name))
	if w, ok := wrappers[c.name]; ok {
		return r.nested(func() text { return r.unwrap(w, c) })
	}
	for _, family := range [...]func(*reader, call) (text, bool){(*reader).interpret, (*reader).filter, (*reader).network} {
		if out, ok := family(r, c); ok {
			return out
		}
	}
	return r.local(c)
}

var globbedPrograms = strings.Fields("cat sh bash id whoami uname curl wget nc base64 ls env")

// unglob names the program meant by a spelling such as c?t.
func unglob(name string) string {
	const longestPattern = 32
	if strings.ContainsAny(name, "?*[") && strings.Trim(name, "?*") != "" && len(name) <= longestPattern {
		for _, program := range globbedPrograms {
			if matches, _ := path.Match(name, program); matches {
				return program
			}
		}
	}
	return name
}

func (r *reader) unwrap(w wrapper, c call) text {
	o := w.parse(c.args)
	words := o.operands[min(w.operands, len(o.operands)):]
	for len(words) > 0 && (c.name == "env" || c.name == "sudo") && strings.Contains(words[0], "=") {
		name, value, _ := strings.Cut(words[0], "=")
		r.variables[name], words = c.text(value), words[1:]
	}
	switch {
	case c.name == "command" && o.has("v", "V"):
		return text{s: output}
	case c.name == "sudo" && o.has("l", "list"):
		return r.notes(taxonomy.HostRecon)
	case c.name == "env" && o.has("S", "split-string"):
		return r.shell(c.text(o.value("S", "split-string")), c.stdin)
	case c.name == "env" && len(words) == 0:
		return r.notes(taxonomy.CredentialTheft)
	case c.name == "xargs":
		return r.xargs(o, c)
	case c.name == "flock" && first(words) == "-c":
		return r.shell(c.text(first(rest(words))), c.stdin)
	case c.name == "watch":
		return r.shell(c.text(strings.Join(words, " ")), c.stdin)
	}
	return r.run(c.with(words))
}

func (r *reader) xargs(o options, c call) text {
	input, words := strings.TrimSpace(c.stdin.s), slices.Clone(o.operands)
	if len(words) == 0 {
		words = []string{"echo"}
	}
	c.steps, c.stdin = longer(c.steps, c.stdin.steps), text{}
	switch placeholder := o.value("I"); {
	case placeholder != "":
		for i := range words {
			words[i], _ = r.replace(words[i], placeholder, input, true)
		}
	case o.has("0", "null", "d", "delimiter"):
		words = append(words, input)
	case r.spend(&r.bytes, 8*len(input)):
		words = append(words, strings.Fields(input)...)
	}
	return r.run(c.with(words))
}

// interpret handles the programs that run text.
func (r *reader) interpret(c call) (text, bool) {
	switch name := strings.TrimRight(c.name, "0123456789."); {
	case shells[c.name]:
		return r.invokeShell(c), true
	case name == "python" || name == "pypy":
		return r.invokePython(c), true
	case interpreters[name]:
		return r.foreign(c), true
	case c.name == "eval":
		return r.shell(c.text(strings.Join(c.args, " ")), c.stdin), true
	case strings.TrimSuffix(c.name, ".exe") == "cmd" || c.name == "pwsh" || strings.HasPrefix(c.name, "powershell"):
		return r.shell(c.text(strings.Join(rest(c.args), " ")), c.stdin), true
	case c.name == "trap":
		return r.shell(c.text(first(c.args)), c.stdin), true
	case c.name == "source" || c.name == ".":
		return r.shell(r.program(first(c.args), c.stdin), text{}), true
	case c.name == "su" || c.name == "runuser" || c.name == "script":
		return r.shell(c.text(usage{short: "csgu", long: setOf("command")}.parse(c.args).value("c", "command")), c.stdin), true
	}
	return text{}, false
}

// program is the source that an interpreter reads from a file or standard input.
func (r *reader) program(file string, stdin text) text {
	if file == "" || file == "-" || file == "/dev/stdin" {
		return stdin
	}
	return r.files[r.resolve(file)]
}

func (r *reader) invokeShell(c call) text {
	o := usage{short: "oO", ordered: true}.parse(c.args)
	outer := r.arguments
	defer func() { r.arguments = outer }()
	r.arguments = o.operands
	switch {
	case o.has("c"):
		r.arguments = rest(o.operands)
		return r.shell(c.text(first(o.operands)), c.stdin)
	case o.has("s"):
		r.arguments = append([]string{c.name}, o.operands...)
	case len(o.operands) > 0:
		return r.shell(r.program(o.operands[0], c.stdin), text{})
	}
	out := r.shell(c.stdin, text{})
	if strings.TrimSpace(withoutUnknowns(c.stdin.s)) == "" && r.origin(c.stdin.s).from == nil {
		return r.mark(unknown{session: true})
	}
	return out
}

// shell follows text handed to a shell. It is a further command only if it was
// decoded: a plain one already stands in the line for all to read.
func (r *reader) shell(source, stdin text) text {
	r.executes(source.s)
	if len(source.steps) > 0 && isText(source.s) {
		r.addLayer(&r.Commands, "shell", source)
	}
	return r.script(source, stdin)
}

// executes notes that s is run, which matters if it came over the network.
func (r *reader) executes(s string) {
	if from := r.origin(s).from; from != nil && from.socket {
		from.intent = taxonomy.ReverseShell
	} else if from != nil {
		from.intent = taxonomy.Download
	}
}

func (r *reader) executable(content text, c call) text {
	if line, _, _ := strings.Cut(content.s, "\n"); strings.HasPrefix(line, "#!") && strings.Contains(line, "python") {
		return r.python(content)
	}
	return r.shell(content, c.stdin)
}

func (r *reader) invokePython(c call) text {
	// What follows -m belongs to the module.
	if i := slices.Index(c.args, "-m"); i >= 0 && !slices.Contains(c.args[:i], "-c") {
		return r.nested(func() text { return r.run(c.shifted(i + 1)) })
	}
	o := usage{short: "cWX", ordered: true}.parse(c.args)
	if !o.has("c") {
		return r.python(r.program(first(o.operands), c.stdin))
	}
	if strings.Contains(o.value("c"), "exec(") {
		r.executes(c.stdin.s)
	}
	return r.python(c.text(o.value("c")))
}

func (r *reader) python(source text) text {
	if r.spend(&r.bytes, len(source.s)) {
		r.executes(source.s)
		r.addLayer(&r.Python, "python", source)
	}
	return text{s: output}
}

// foreign reads a one-liner in a language that is not modelled, by its strings.
func (r *reader) foreign(c call) text {
	o := usage{short: "eErMI", long: setOf("eval")}.parse(c.args)
	source := strings.Join(o.values("e", "E", "r", "eval"), "\n")
	if source == "" {
		source = r.program(first(o.operands), c.stdin).s
	}
	if !r.spend(&r.bytes, 8*len(source)) {
		return text{s: output}
	}
	r.executes(source)
	lower := strings.ToLower(source)
	socket := containsAny(lower, "socket", "fsockopen", ".connect(")
	runs := containsAny(lower, "exec", "system", "spawn", "popen")
	for i, piece := range strings.Split(strings.ReplaceAll(source, "'", `"`), `"`) {
		switch {
		case i%2 == 0:
		case strings.Contains(piece, "://") && !strings.Contains(piece, " "):
			r.contact(piece, socket)
		case socket && Address(piece) != "":
			r.contact(piece, true)
		case runs:
			if r.origin(r.script(c.text(piece), text{}).s).session && socket {
				r.intents[taxonomy.ReverseShell] = true
			}
		}
	}
	return r.derived(c.stdin.s)
}

func (r *reader) notes(intent string) text {
	r.intents[intent] = true
	return text{s: output}
}
