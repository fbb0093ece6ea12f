package shell

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
	"antlion/internal/sim/shsyntax"
)

const (
	expansionSteps = 12
	// splitFieldSize is what package expand allocates for each field it splits off.
	splitFieldSize = 96
	// compileSteps and patternSteps are the price of a pattern, and of each of its bytes.
	compileSteps, patternSteps = 200, 20
	maxHollowWords             = 64
	// maxOperators bounds what arithmetic may parse from values, which nothing else has checked.
	maxOperators, bracketWeight = 4096, 8
)

var errBadSubstitution = errors.New("bad substitution")

// An expansion is one call into package expand, which knows nothing of the
// budget. It is that call's environment, and charges for each value that goes in.
type expansion struct {
	*shell
	// matches says that patterns are applied to values, at a cost of their lengths multiplied.
	matches bool
	// computes says that values may be parsed as arithmetic.
	computes bool
	// seen counts the bytes that have gone in, and operators the nesting that they could cause.
	seen, operators int
	// An explorer needs to know whether the word holds a URL, and which variables have a default in it.
	inURL     bool
	defaulted []string
	// hollow says that a variable or a substitution came to nothing.
	hollow bool
}

// expanding calls use to expand node, and reports whether a part of it came to nothing. An error ends the shell.
func (s *shell) expanding(node syntax.Node, computes bool, use func(*expand.Config) error) (hollow bool) {
	if s.jump == exitJump {
		return false
	}
	s.Budget.Step(expansionSteps)
	e := &expansion{shell: s, computes: computes}
	config := &expand.Config{Env: e, CmdSubst: e.commandOutput, ProcSubst: e.processPath}
	config.NoUnset = s.flag("u") && !s.exploring()
	if !s.flag("f") {
		config.ReadDir2 = e.readDir
	}
	defer s.Budget.Leave(s.Budget.Level())
	err := e.survey(node)
	if err == nil {
		err = guarded(func() error { return use(config) })
	}
	if err != nil && s.jump != exitJump {
		s.abort(byDialect(s, 2, 2, 1), s.expansionMessage(err))
	}
	return e.hollow && !s.exploring()
}

// noteHollow remembers words that lack a part, which on a real host they may have had.
func (s *shell) noteHollow(words ...string) {
	for _, word := range words {
		if word != "" && len(s.hollowWords) < maxHollowWords && !slices.Contains(s.hollowWords, word) {
			s.hollowWords = append(s.hollowWords, word)
		}
	}
}

// guarded turns the library's panics over constructs that it lacks, which are strings, into errors.
// It passes any other on once the stack has unwound: from a deferred call, each level of a nested
// substitution would walk the whole stack again.
func guarded(run func() error) (err error) {
	var cause any
	func() {
		defer func() { cause = recover() }()
		err = run()
	}()
	if _, unhandled := cause.(string); unhandled {
		return errBadSubstitution
	} else if cause != nil {
		panic(cause)
	}
	return err
}

func (s *shell) expansionMessage(err error) string {
	var unset expand.UnsetParameterError
	switch text := err.Error(); {
	case errors.As(err, &unset) && unset.Message == "":
		return text + byDialect(s, "parameter not set or null", "parameter not set or null", "parameter null or not set")
	case errors.As(err, &unset) && s.dialect != bash:
		return strings.Replace(text, "unbound variable", "parameter not set", 1)
	case unset.Node != nil, strings.Contains(text, "read only"), strings.Contains(text, "readonly"):
		return text
	case strings.Contains(text, "division by"):
		return byDialect(s, "arithmetic expression: division by zero", "divide by zero", "division by 0")
	case strings.Contains(text, "arithmetic"):
		return "arithmetic syntax error"
	}
	return byDialect(s, "Bad substitution", "syntax error: bad substitution", "bad substitution")
}

// survey pays for node's own text and learns what kinds of work it asks for. It goes
// as deep as the library will, since a substitution at the bottom runs on top of that stack.
func (e *expansion) survey(root syntax.Node) (err error) {
	var literals []string
	var replacingUntil uint
	depth, deepest := 0, 0
	syntax.Walk(root, func(node syntax.Node) bool {
		e.Budget.Step(1)
		if depth > deepest {
			deepest = depth
			e.Budget.Enter()
		}
		routeOperands(node)
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.Lit:
			literals = append(literals, node.Value)
		case *syntax.SglQuoted:
			literals = append(literals, node.Value)
		case *syntax.ArithmExp:
			e.computes = true
		case *syntax.ParamExp:
			if node.Repl != nil {
				// Replacements inside one another would grow as a power of the value's length.
				if node.Pos().Offset() < replacingUntil {
					err = errBadSubstitution
				}
				replacingUntil = node.End().Offset()
			}
			if node.Exp != nil && node.Param != nil && strings.ContainsAny(node.Exp.Op.String(), "-=") {
				e.defaulted = append(e.defaulted, node.Param.Value)
			}
			e.computes = e.computes || node.Index != nil || node.Slice != nil || node.Excl
			if node.Repl != nil || node.Exp != nil && strings.ContainsAny(node.Exp.Op.String(), "#%^,") {
				e.matches = true
				e.Budget.Step(compileSteps)
			}
		}
		depth++
		return true
	})
	for _, text := range literals {
		e.admit(text)
	}
	return err
}

// admit pays for text that is about to be copied, matched or computed with.
func (e *expansion) admit(text string) {
	e.Budget.Step(1 + len(text)/8)
	e.Budget.Alloc(len(text))
	if e.matches {
		e.Budget.Step(len(text) * (patternSteps + e.seen/8))
	}
	e.seen += len(text)
	e.inURL = e.inURL || e.exploring() && strings.Contains(text, "://")
	if e.computes {
		e.operators += shsyntax.Tokens(text) + bracketWeight*(strings.Count(text, "(")+strings.Count(text, "["))
		if e.operators > maxOperators || strings.Contains(text, "[") && strings.Contains(text, "${") {
			panic(budget.Depth)
		}
	}
}

// admitValue is admit for text that may also be split into fields.
func (e *expansion) admitValue(text string) {
	e.admit(text)
	separators := defaultIFS
	if ifs, ok := e.vars["IFS"]; ok && ifs.Set {
		separators = ifs.String()
	}
	for _, separator := range separators {
		e.Budget.Scan(len(text))
		e.Budget.AllocEach(strings.Count(text, string(separator)), splitFieldSize)
	}
}

// Get answers every "HOME name" as set: otherwise the library asks the real system for ~name.
func (e *expansion) Get(name string) expand.Variable {
	if user, ok := strings.CutPrefix(name, "HOME "); ok {
		return stringVariable(e.home(user))
	}
	v := e.variable(name)
	if name == "IFS" && v.Kind == expand.String && v.Str == defaultIFS {
		return v
	}
	if name != "PWD" { // like IFS, asked for by every expansion
		e.noteRead(name, v)
		e.hollow = e.hollow || name != "IFS" && v.String() == "" && !slices.Contains(e.defaulted, name)
	}
	if e.exploring() {
		v = e.guess(name, v)
	}
	e.admitValue(v.Str)
	for _, element := range v.List {
		e.Budget.Alloc(splitFieldSize)
		e.admitValue(element)
	}
	for key, element := range v.Map {
		e.Budget.Alloc(splitFieldSize + len(key))
		e.admitValue(element)
	}
	return v
}

func (e *expansion) Set(name string, v expand.Variable) error {
	v.Indexes = nil // arrays here have no holes
	return e.set(name, v)
}

func (e *expansion) Each(yield func(string, expand.Variable) bool) {
	for _, name := range e.variableNames() {
		if e.admit(name); !yield(name, e.variable(name)) {
			return
		}
	}
}

func (s *shell) home(user string) string {
	p := s.process("")
	accounts, _ := s.Host.ReadFile(p.lookup("/etc/passwd"))
	for _, line := range p.splitLines(accounts) {
		if fields := strings.SplitN(line, ":", 7); len(fields) == 7 && fields[0] == user {
			return fields[5]
		}
	}
	return "~" + user
}

// capture runs statements in a subshell and returns what they print.
func (s *shell) capture(statements []*syntax.Stmt) ([]byte, int) {
	out := &output{budget: s.Budget}
	status := s.subshell(streams{s.io.stdin, out, s.io.stderr}, func(child *shell) {
		if len(statements) == 1 && statements[0].Cmd == nil && s.dialect == bash { // $(< file)
			child.redirected(statements[0].Redirs, func() { out.add(child.process("").readStdin()) })
			return
		}
		child.list(statements)
	})
	return out.data, status
}

func (e *expansion) commandOutput(w io.Writer, substitution *syntax.CmdSubst) error {
	var data []byte
	if operand := routedOperand(substitution); operand != nil {
		data = []byte(e.word(expand.Literal, operand))
	} else {
		gaps := e.gaps
		data, e.substitutionStatus = e.capture(substitution.Stmts)
		e.madeUp = e.madeUp || !e.exploring() && (e.gaps > gaps || host.IsDownload(data))
		e.hollow = e.hollow || len(bytes.TrimSpace(data)) == 0
	}
	e.admitValue(string(data))
	_, err := w.Write(data)
	return err
}

func (e *expansion) processPath(substitution *syntax.ProcSubst) (string, error) {
	if e.dialect == dash {
		e.syntaxError("(")
		return "", errBadSubstitution
	}
	if substitution.Op == syntax.CmdOut {
		e.Gap(">(...)")
		return "/dev/stdout", nil
	}
	data, _ := e.capture(substitution.Stmts)
	name := fmt.Sprintf("/dev/fd/%d", 63-len(e.substituted)%32)
	e.substituted[name] = data
	return name, nil
}

func (e *expansion) readDir(name string) ([]fs.DirEntry, error) {
	p := e.process("")
	e.Budget.Step(compileSteps + host.MaxChanges + e.seen*patternSteps)
	names, err := e.Host.ReadDir(p.lookup(name))
	if errors.Is(err, host.ErrNotExist) {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, &pattern.SyntaxError{} // the one error that leaves a word as it is
	}
	entries := make([]fs.DirEntry, len(names))
	for i, entry := range names {
		e.Budget.Step(len(entry) * (1 + e.seen/8))
		e.Budget.Alloc(splitFieldSize + len(name) + len(entry))
		at := p.lookup(name + "/" + entry)
		f, _ := e.Host.Stat(at)
		entries[i] = fs.FileInfoToDirEntry(globEntry{entry, f.Mode.IsDir() && e.Host.Access(at, host.Read) == nil})
	}
	return entries, nil
}

// A globEntry is as much of a file as globbing looks at. A folder that cannot be read passes for a file.
type globEntry struct {
	name   string
	folder bool
}

func (g globEntry) Name() string       { return g.name }
func (g globEntry) IsDir() bool        { return g.folder }
func (g globEntry) Size() int64        { return 0 }
func (g globEntry) ModTime() time.Time { return time.Time{} }
func (g globEntry) Sys() any           { return nil }

func (g globEntry) Mode() fs.FileMode {
	if g.folder {
		return fs.ModeDir
	}
	return 0
}

// word expands w, which may be nil, to one string.
func (s *shell) word(how func(*expand.Config, *syntax.Word) (string, error), w *syntax.Word) (text string) {
	if w != nil && s.expanding(w, false, func(c *expand.Config) (err error) {
		text, err = how(c, w)
		return err
	}) {
		s.noteHollow(text)
	}
	return text
}

func (s *shell) arithmetic(x syntax.ArithmExpr) (n int) {
	if x != nil {
		routeOperand(x)
		s.expanding(x, true, func(c *expand.Config) (err error) {
			n, err = expand.Arithm(c, x)
			return err
		})
	}
	return n
}

func (s *shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		if word == nil {
			continue
		}
		if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\*?[{~`) {
			s.Budget.Step(1 + len(plain)/8)
			s.Budget.Alloc(lineSize)
			fields = append(fields, plain)
			continue
		}
		for _, w := range s.braces(word) {
			before := len(fields)
			if s.expanding(w, false, func(c *expand.Config) error {
				more, err := expand.Fields(c, w)
				fields = append(fields, more...)
				return err
			}) {
				s.noteHollow(fields[before:]...)
			}
		}
	}
	return fields
}

// braces expands braces as far as is safe, and escapes the rest so that the library leaves them.
func (s *shell) braces(word *syntax.Word) []*syntax.Word {
	words := []*syntax.Word{word}
	if s.dialect == bash {
		var err error
		if words, err = shsyntax.Braces(word); err != nil {
			s.Budget.Step(shsyntax.MaxBraceWords * (expansionSteps + len(word.Parts)))
			s.Gap("long brace expansion")
		}
	}
	for i, w := range words {
		s.Budget.AllocEach(len(w.Parts), lineSize)
		words[i] = &syntax.Word{Parts: slices.Clone(w.Parts)}
		for j, part := range w.Parts {
			if lit, ok := part.(*syntax.Lit); ok && strings.Contains(lit.Value, "{") {
				words[i].Parts[j] = &syntax.Lit{Value: braceEscaper.Replace(lit.Value)}
			}
		}
	}
	return words
}

var braceEscaper = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `{`, `\{`)

// matchesPattern reports whether the whole of text fits a shell pattern.
func (s *shell) matchesPattern(glob, text string) bool {
	s.Budget.Step(1 + len(glob))
	if !strings.ContainsAny(glob, `\*?[`) {
		return glob == text
	}
	return s.process("").compileWildcard(glob, false)(text)
}
