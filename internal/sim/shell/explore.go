package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

const (
	// maxAsides is how often one branch is run although it is not taken, which keeps nested ones from multiplying.
	maxAsides = 32
	// maxBusyRounds is how many rounds of a loop may have new effects.
	maxBusyRounds = 64
	// maxRecursion is how many calls of one function may be under way.
	maxRecursion = 2
	// maxFailures is how many parts of a text may run out of budget, from each end.
	maxFailures = 3
	// blindArguments is how many unknown ones a function is given if nothing calls it.
	blindArguments = 4
	// plainBytes are those of words that no shell expands.
	plainBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _./:-"
)

// An Explorer finds all that command lines could do, on a placeholder host. It also runs the branches
// that are not taken and the functions that are not called, and goes on past exit, errors and endless
// loops. What depends on the host or the network is printed as a ‹mark›. The zero value is ready for use,
// and one serves all the commands of a payload.
type Explorer struct {
	// Partial says that a limit was reached, or that some text did not parse.
	Partial bool

	// requests are those whose answers the reply marks stand for.
	requests []effect.Effect
	// origins are those of the texts that were decoded or read back from a file, by the trimmed text.
	origins map[string]Script
	// asides counts the runs of each branch that was not taken, and calls those of a function that are under way.
	asides, calls map[*syntax.Stmt]int
	// changes counts the assignments of a new value, and effects the distinct effects.
	changes, effects int
}

// A Script is a text that an explored command hands to an interpreter.
type Script struct {
	Python bool
	Text   string
	// Via are the decoders that it came through, and File is the one that the payload had put it in.
	Via  []string
	File string
}

// Run explores a command line or, if there is none, an argument list. It never panics for lack of budget.
func (x *Explorer) Run(c Config, line string, argv []string, stdin string) {
	if x.origins == nil {
		x.origins, x.asides, x.calls = map[string]Script{}, map[*syntax.Stmt]int{}, map[*syntax.Stmt]int{}
	}
	cause, seen := c.Cause, map[effect.Effect]bool{}
	c.Gap, c.Cause = func(string) {}, func(e effect.Effect) {
		if !seen[e] {
			seen[e], x.effects = true, x.effects+1
			cause(e)
		}
	}
	// Most commands are a program and plain words, which need no parser.
	if argv == nil && len(line) <= host.MaxPath && strings.Trim(line, plainBytes) == "" {
		if words := strings.Fields(line); len(words) > 0 && commands[words[0]] != nil {
			argv = words
		}
	}
	root, nowhere := newRoot(c), &output{budget: c.Budget, discard: true}
	root.explorer = x
	root.ration(func() {
		c.Budget.Alloc(len(stdin))
		s := root.start(c.Host, streams{&input{data: []byte(stdin)}, nowhere, nowhere}, "sh")
		if argv != nil {
			s.dispatch(s.knownProgram(argv))
			return
		}
		s.exploreText(line)
		s.callTheRest()
		s.finish()
	})
}

func (s *session) exploring() bool { return s.explorer != nil }

// ration runs body on a share of the budget, and reports whether that was enough.
func (s *shell) ration(body func()) (enough bool) {
	io, extra, params, locals, level := s.io, s.extra, s.params, s.locals, s.Budget.Level()
	defer s.Budget.Reserve()()
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if _, exceeded := cause.(budget.Exceeded); !exceeded {
			panic(cause)
		}
		s.Budget.Leave(level)
		if s.io, s.extra, s.params, s.locals = io, extra, params, locals; s.exploring() {
			s.explorer.Partial = true
		}
	}()
	body()
	return true
}

// exploreSource is source while exploring.
func (s *shell) exploreSource(text string) {
	s.usesReplies(text, effect.Run)
	s.unpack(text, func() { s.exploreText(text) })
}

// unpack calls run, and tells of text first if it was decoded or written to a file.
func (s *shell) unpack(text string, run func()) {
	if script, hidden := s.explorer.origins[strings.TrimSpace(text)]; hidden && !isUnknown(text) {
		s.Unpack(script, run)
	} else {
		run()
	}
}

func (s *shell) exploreText(text string) {
	s.Budget.Scan(len(text))
	text = plainMarks(strings.ReplaceAll(text, "\r\n", "\n"))
	file, err := s.parse(text)
	if err == nil {
		s.exploreList(file.Stmts)
		return
	}
	s.explorer.Partial = true
	head, rest := s.parseHead(text, err)
	s.exploreList(head)
	s.explorePieces(rest, 0)
}

func (s *shell) exploreList(statements []*syntax.Stmt) {
	s.inTurn(len(statements), func(i int) {
		s.jump = noJump
		s.list(statements[i : i+1])
	})
}

// inTurn runs the parts of a text, each on a share of the budget. If padding
// uses most of it up, the rest goes to the last parts, from the end backwards.
func (s *shell) inTurn(parts int, run func(i int)) {
	if parts == 1 {
		run(0)
		return
	}
	next, failures := 0, 0
	forwards := func() {
		for ; next < parts && failures < maxFailures; next++ {
			if !s.ration(func() { run(next) }) {
				failures++
			}
		}
	}
	if parts > 2*maxFailures {
		s.ration(forwards)
	} else {
		forwards()
	}
	for i := parts - 1; i >= next && failures < 2*maxFailures; i-- {
		if !s.ration(func() { run(i) }) {
			failures++
		}
	}
}

// cutters make ever smaller pieces of a text that does not parse: lines, commands, and commands without quotes.
var cutters = []*strings.Replacer{
	strings.NewReplacer("\\\n", ""),
	strings.NewReplacer(";", "\n", "&&", "\n", "||", "\n"),
	strings.NewReplacer(`"`, "", "'", "", "$(", "‹›\n", "(", "\n", ")", "\n", "`", "\n", "<<", "\n", "{ ", "",
		"if ", "", "then ", "", "else ", "", "while ", "", "do ", "", " -c ", "\n"),
}

func (s *shell) explorePieces(text string, cut int) {
	s.Budget.Step(len(text) / 4)
	var pieces []string
	seen := map[string]bool{"": true}
	for piece := range strings.Lines(cutters[cut].Replace(text)) {
		if piece = strings.TrimSpace(piece); !seen[piece] {
			seen[piece], pieces = true, append(pieces, piece)
		}
	}
	s.inTurn(len(pieces), func(i int) {
		if file, err := s.parse(pieces[i]); err == nil {
			s.exploreList(file.Stmts)
		} else if cut+1 < len(cutters) {
			s.explorePieces(pieces[i], cut+1)
		}
	})
}

// aside explores statements that the shell passes by. Of what they do, it keeps only
// their files, what they fetch, and the variables and functions that it lacks.
func (s *shell) aside(statements ...*syntax.Stmt) {
	if !s.exploring() || len(statements) == 0 || s.explorer.asides[statements[0]] == maxAsides {
		return
	}
	s.explorer.asides[statements[0]]++
	stdin, stdout := *s.io.stdin, &output{budget: s.Budget}
	s.subshell(streams{&stdin, stdout, s.io.stderr}, func(child *shell) {
		child.jump = noJump
		child.list(statements)
		addMissing(s.vars, child.vars)
		addMissing(s.functions, child.functions)
	})
	s.io.stdout.WriteString(repliesIn(string(stdout.data)))
}

func addMissing[V any](to, from map[string]V) {
	for name, v := range from {
		if _, has := to[name]; !has {
			to[name] = v
		}
	}
}

// exploreLoop ends a loop that floods or, if it might be endless, that has stopped changing anything.
func (s *shell) exploreLoop(body []*syntax.Stmt, endless bool, next func() bool) {
	x := s.explorer
	entered, busy, effects, changes := false, 0, x.effects, -1
	s.ration(func() {
		s.repeat(body, func() bool {
			if x.effects > effects {
				busy++
			}
			idle := endless && x.changes == changes
			effects, changes = x.effects, x.changes
			if idle || !next() {
				return false
			}
			entered, x.Partial = true, x.Partial || busy == maxBusyRounds
			return busy < maxBusyRounds
		})
	})
	if !entered {
		s.aside(body...)
	}
}

// exploreCall is callFunction, but ends a recursion such as a fork bomb's.
func (s *shell) exploreCall(body *syntax.Stmt, args []string) {
	if calls := s.explorer.calls; calls[body] < maxRecursion {
		calls[body]++
		defer func() { calls[body]-- }()
		s.callFunction(body, args)
	}
}

// callTheRest calls the functions that nothing has. The last one defined is the likeliest to call the others.
func (s *shell) callTheRest() {
	if !s.exploring() || len(s.functions) == 0 {
		return
	}
	args := slices.Repeat([]string{mark("argument")}, blindArguments)
	lastFirst := func(a, b string) int {
		return cmp.Or(cmp.Compare(s.functions[b].Pos().Offset(), s.functions[a].Pos().Offset()), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(s.functions), lastFirst) {
		if _, called := s.explorer.calls[s.functions[name]]; !called && s.functions[name] != nil {
			s.jump = noJump
			s.ration(func() { s.exploreCall(s.functions[name], args) })
		}
	}
}

// explorePython hands on the program that python would run.
func explorePython(p *process) {
	o, _ := p.getopt("+c= m= W= X=")
	text := o.value("c")
	switch {
	case o.has("c"):
		if strings.Contains(text, "exec(") {
			p.sh.usesReplies(string(p.readStdin()), effect.Run)
		}
	case o.has("m"):
		// What follows the module's name are its own options.
		p.run(append([]string{o.value("m")}, p.args[slices.Index(p.args, o.value("m"))+1:]...)...)
		return
	default:
		data, _ := p.readFile(operandsOr(o.operands, "-")[0])
		text = string(data)
	}
	if p.sh.usesReplies(text, effect.Run); !isUnknown(text) {
		script := p.sh.explorer.origins[strings.TrimSpace(text)]
		script.Python, script.Text = true, text
		p.Unpack(script, nil)
	}
	p.printUnknown()
}
