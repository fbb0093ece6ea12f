package shell

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/shsyntax"
)

const (
	// maxShellNesting bounds statements and programs inside one another, and so the Go stack.
	maxShellNesting = 400
	// The prices of a statement, of a new shell, and of parsing.
	statementSteps         = 10
	shellSteps, shellSize  = 40, 512
	parseSteps, parserSize = 400, 8 << 10
	tokenSteps, tokenSize  = 12, 256
	// maxRetries is how many lines before a syntax error a whole command is looked for.
	maxRetries = 4
)

// A dialect says which shell's messages and behaviour to imitate.
type dialect int

const (
	dash dialect = iota
	ash
	bash
)

// A jump is a transfer of control that is under way.
type jump int

const (
	noJump jump = iota
	breakJump
	continueJump
	returnJump
	exitJump
)

// A shell is one shell process or subshell.
type shell struct {
	Config
	*session
	job     *job
	dialect dialect
	// name is $0, and inFile says that it names a script.
	name   string
	inFile bool
	params []string
	number int // see pidOf

	io streams
	// extra are the descriptors above 2, and held the files that exec has left open.
	extra map[int]descriptor
	held  []*output

	vars map[string]expand.Variable
	// locals hold what each running function has shadowed.
	locals    []map[string]expand.Variable
	functions map[string]*syntax.Stmt
	// flags are the letters given to set.
	flags    string
	pipefail bool
	onExit   string
	umask    string

	status, substitutionStatus, lastJob int
	line                                uint
	jump                                jump
	// loops counts those that are running, and levels those that a jump is yet to leave.
	loops, levels int
	// tested is set while a failure is a condition, which set -e ignores.
	tested bool
	// keepRedirections is set by exec.
	keepRedirections bool
}

// start returns a new shell process, which inherits only what h holds.
func (s *shell) start(h *host.Host, io streams, name string) *shell {
	s.Budget.Step(shellSteps)
	s.Budget.Alloc(shellSize)
	child := &shell{
		Config: s.Config, session: s.session, job: s.job, name: name, number: s.nextProcess(), io: io, extra: s.extra,
		vars: map[string]expand.Variable{}, functions: map[string]*syntax.Stmt{}, umask: "0022", line: 1,
	}
	child.Host = h.Fork()
	switch program := path.Base(name); {
	case program == "bash" || s.exploring():
		child.dialect = bash
	case h.BusyBox && program != "dash":
		child.dialect = ash
	}
	return child
}

// subshell runs body in a copy of the shell, and returns its status.
func (s *shell) subshell(io streams, body func(*shell)) int {
	entries := len(s.vars) + len(s.functions)
	s.Budget.Step(shellSteps + 2*entries)
	s.Budget.Alloc(shellSize + entries*variableSize)
	child := *s
	child.Host, child.io = s.Host.Fork(), io
	child.vars, child.functions = maps.Clone(s.vars), maps.Clone(s.functions)
	child.onExit, child.held = "", nil
	if s.locals != nil {
		child.locals = []map[string]expand.Variable{{}}
	}
	body(&child)
	return child.finish()
}

// finish ends the shell and returns its status.
func (s *shell) finish() int {
	status := s.status
	if trap := s.onExit; trap != "" {
		s.onExit, s.jump = "", noJump
		if s.source(trap); s.jump == exitJump {
			status = s.status
		}
	}
	s.flush(s.held)
	return status
}

// descend pays for one level of nesting, until the result is called.
func (s *shell) descend() (ascend func()) {
	if s.nesting >= maxShellNesting {
		panic(budget.Depth)
	}
	level := s.Budget.Enter()
	s.nesting++
	return func() {
		s.nesting--
		s.Budget.Leave(level)
	}
}

// prefix starts each of the shell's own messages.
func (s *shell) prefix() string {
	switch {
	case s.dialect == dash:
		return fmt.Sprintf("%s: %d: ", s.name, s.line)
	case s.dialect == ash && !s.inFile:
		return s.name + ": "
	}
	return fmt.Sprintf("%s: line %d: ", s.name, s.line)
}

// complain prints a message and sets the status.
func (s *shell) complain(status int, message string) {
	s.io.stderr.WriteString(s.prefix() + message + "\n")
	s.status = status
}

// abort is complain for an error that ends the shell.
func (s *shell) abort(status int, message string) {
	s.complain(status, message)
	s.jump = exitJump
}

// byDialect chooses among what dash, BusyBox and bash do.
func byDialect[T any](s *shell, inDash, inAsh, inBash T) T {
	return [...]T{inDash, inAsh, inBash}[s.dialect]
}

func (s *shell) parse(text string) (*syntax.File, error) {
	s.Budget.Step(parseSteps + len(text)/2)
	tokens := min(shsyntax.Tokens(text), shsyntax.MaxTokens)
	s.Budget.Step(tokens * tokenSteps)
	s.Budget.Alloc(parserSize + 2*len(text) + tokens*tokenSize)
	return shsyntax.Parse(text)
}

// source runs text in this shell. As in a real one, the lines before a syntax error run.
func (s *shell) source(text string) {
	if s.exploring() {
		s.exploreSource(text)
		return
	}
	if s.runsDownload([]byte(text)) {
		s.status = 0
		return
	}
	file, err := s.parse(text)
	if err == nil {
		s.list(file.Stmts)
		return
	}
	head, _ := s.parseHead(text, err)
	s.list(head)
	parseError, _ := errors.AsType[syntax.ParseError](err)
	if !s.stopped() {
		s.line = max(1, parseError.Pos.Line())
		if _, closer, open := strings.Cut(parseError.Text, "must end with "); open && s.dialect != bash {
			message := byDialect(s, "Syntax error: end of file unexpected", "syntax error: unexpected end of file", "")
			s.abort(2, fmt.Sprintf("%s (expecting %q)", message, strings.Trim(closer, "`\"")))
			return
		}
		s.syntaxError(unexpectedToken(text, parseError))
	}
}

// parseHead returns the whole commands before a syntax error, and the text after them.
func (s *shell) parseHead(text string, err error) (statements []*syntax.Stmt, rest string) {
	parseError, _ := errors.AsType[syntax.ParseError](err)
	head := text[:min(len(text), int(parseError.Pos.Offset()))]
	for range maxRetries {
		end := strings.LastIndexByte(head, '\n')
		if end < 0 {
			break
		}
		head = head[:end]
		if file, err := s.parse(head); err == nil {
			return file.Stmts, text[end:]
		}
	}
	return nil, text
}

// runsDownload reports a download if code is the made-up answer to a request.
func (s *shell) runsDownload(code []byte) bool {
	if !host.IsDownload(code) {
		return false
	}
	if s.fetched != "" {
		s.Cause(effect.Effect{Kind: effect.Download, Subject: s.fetched})
		s.fetched = ""
	}
	return true
}

// unexpectedToken returns the token to blame: "" for the end of the text, or an open quote.
func unexpectedToken(text string, e syntax.ParseError) string {
	rest := text[min(len(text), int(e.Pos.Offset())):]
	switch {
	case e.Text == "" || rest == "":
		return ""
	case strings.Contains(e.Text, "closing quote"):
		return strings.TrimPrefix(rest, "$")[:1]
	case e.Incomplete || strings.Contains(e.Text, "must be followed") || strings.Contains(e.Text, "must end with"):
		return ""
	case strings.Contains(e.Text, "foo("):
		return "("
	}
	for _, token := range strings.Fields("&& || ;; ; & | ( ) } < > then else elif fi done do esac") {
		if strings.HasPrefix(rest, token) {
			return token
		}
	}
	return "newline"
}

func (s *shell) syntaxError(token string) {
	const unterminated = "nterminated quoted string"
	switch token {
	case "":
		s.abort(2, byDialect(s, "Syntax error: end of file unexpected", "syntax error: unexpected end of file", "syntax error: unexpected end of file"))
	case `"`, "'", "`":
		s.abort(2, byDialect(s, "Syntax error: U"+unterminated, "syntax error: u"+unterminated, "unexpected EOF while looking for matching `"+token+"'"))
	default:
		s.abort(2, fmt.Sprintf(byDialect(s, `Syntax error: "%s" unexpected`, `syntax error: unexpected "%s"`, "syntax error near unexpected token `%s'"), token))
	}
}

func (s *shell) flag(letter string) bool { return strings.Contains(s.flags, letter) }

func (s *shell) stopped() bool { return s.jump != noJump || s.job.expired }

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}
