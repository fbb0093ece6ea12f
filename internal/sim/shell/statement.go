package shell

import (
	"fmt"
	"slices"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// watchdogRounds is how many iterations are simulated of a background loop that sleeps.
const watchdogRounds = 3

func (s *shell) list(statements []*syntax.Stmt) {
	for i, st := range statements {
		if s.stopped() {
			s.aside(statements[i:]...)
			return
		}
		if st.Background {
			s.detach(func(child *shell) { child.statement(st) })
		} else {
			s.statement(st)
		}
	}
}

// detach runs a background job. One that never ends leaves some budget for what follows it.
func (s *shell) detach(body func(*shell)) {
	s.lastJob, s.status = s.nextProcess(), 0
	run := func() {
		s.subshell(streams{&input{}, s.io.stdout, s.io.stderr}, func(child *shell) {
			child.job = &job{now: s.job.now, background: true}
			body(child)
		})
	}
	if s.job.background {
		run()
	} else {
		s.ration(run)
	}
}

func (s *shell) statement(st *syntax.Stmt) {
	s.Budget.Step(statementSteps)
	defer s.descend()()
	s.line, s.Host.Now = st.Pos().Line(), s.job.now
	tested := s.tested
	s.tested = tested || st.Negated
	if call, simple := st.Cmd.(*syntax.CallExpr); simple {
		s.simple(call, st.Redirs)
	} else {
		s.redirected(st.Redirs, func() { s.compound(st.Cmd) })
	}
	s.flush(s.held)
	s.tested = tested
	switch {
	case s.exploring() && s.jump == exitJump:
		s.jump = noJump
	case s.stopped():
	case st.Negated:
		s.status = statusOf(s.status != 0)
	case s.status != 0 && !tested && s.flag("e") && failsAlone(st.Cmd) && !s.exploring():
		s.jump = exitJump
	}
}

// failsAlone reports whether a command's failure is its own, and not that of one inside it.
func failsAlone(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll
	case *syntax.Block, *syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause:
		return false
	}
	return true
}

func (s *shell) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case nil:
		s.status = 0
	case *syntax.Block:
		s.list(cmd.Stmts)
	case *syntax.Subshell:
		s.status = s.subshell(s.io, func(child *shell) { child.list(cmd.Stmts) })
	case *syntax.BinaryCmd:
		s.chain(cmd)
	case *syntax.IfClause:
		s.ifClause(cmd)
	case *syntax.WhileClause:
		s.loop(cmd.Do, true, func() bool { return s.holds(cmd.Cond...) != cmd.Until })
	case *syntax.ForClause:
		s.forClause(cmd)
	case *syntax.CaseClause:
		s.caseClause(cmd)
	case *syntax.FuncDecl:
		if s.Budget.Alloc(variableSize); cmd.Name != nil {
			s.functions[cmd.Name.Value], s.status = cmd.Body, 0
		}
	case *syntax.DeclClause:
		s.declare(cmd)
	case *syntax.TimeClause:
		s.timeClause(cmd)
	default:
		s.bashism(cmd)
	}
}

func (s *shell) bashism(cmd syntax.Command) {
	ok := false
	switch cmd := cmd.(type) {
	case *syntax.TestClause:
		if s.dialect == dash {
			s.notFound(s.io.stderr, "[[")
			s.status = statusNotFound
			return
		}
		ok = s.condition(cmd.X)
	case *syntax.ArithmCmd:
		ok = s.arithmetic(cmd.X) != 0
	case *syntax.LetClause:
		for _, x := range cmd.Exprs {
			ok = s.arithmetic(x) != 0
		}
	case *syntax.CoprocClause:
		s.detach(func(child *shell) { child.statement(cmd.Stmt) })
		ok = true
	}
	if !s.stopped() {
		s.status = statusOf(ok)
	}
}

// holds runs a condition.
func (s *shell) holds(statements ...*syntax.Stmt) bool {
	tested := s.tested
	s.tested = true
	s.list(statements)
	s.tested = tested
	return s.status == 0
}

// chain runs a && b || c or a | b | c. The tree leans left, and may be long, so it is not recursed.
func (s *shell) chain(last *syntax.BinaryCmd) {
	piped := failsAlone(last)
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || failsAlone(link) != piped || left.Negated || len(left.Redirs) > 0 {
			break
		}
		s.Budget.Step(1)
		links = append(links, link)
	}
	if piped {
		s.pipeline(links)
		return
	}
	s.holds(links[len(links)-1].X)
	for i := len(links) - 1; i >= 0 && !s.stopped(); i-- {
		switch link := links[i]; {
		case (s.status == 0) != (link.Op == syntax.AndStmt):
			s.aside(link.Y)
		case i > 0:
			s.holds(link.Y)
		default:
			s.statement(link.Y)
		}
	}
}

// pipeline takes its links from the last to the first.
func (s *shell) pipeline(links []*syntax.BinaryCmd) {
	stage, stdin, failure := links[len(links)-1].X, s.io.stdin, 0
	run := func(child *shell) { child.statement(stage) }
	for i := len(links) - 1; i >= 0; i-- {
		io := streams{stdin, &output{budget: s.Budget}, s.io.stderr}
		if links[i].Op == syntax.PipeAll {
			io.stderr = io.stdout
		}
		if status := s.subshell(io, run); status != 0 {
			failure = status
		}
		stage, stdin = links[i].Y, &input{data: io.stdout.data, peer: io.stdout.peer}
	}
	if s.status = s.subshell(streams{stdin, s.io.stdout, s.io.stderr}, run); s.status == 0 && s.pipefail {
		s.status = failure
	}
}

func (s *shell) ifClause(clause *syntax.IfClause) {
	for ; clause != nil && !s.stopped(); clause = clause.Else {
		if len(clause.Cond) == 0 || s.holds(clause.Cond...) {
			s.list(clause.Then)
			for rest := clause.Else; rest != nil && s.exploring(); rest = rest.Else {
				s.aside(slices.Concat(rest.Cond, rest.Then)...)
			}
			return
		}
		s.aside(clause.Then...)
	}
	if !s.stopped() {
		s.status = 0
	}
}

// loop runs body for as long as next says. endless says that this may be for ever.
func (s *shell) loop(body []*syntax.Stmt, endless bool, next func() bool) {
	if s.exploring() {
		s.exploreLoop(body, endless, next)
	} else {
		s.repeat(body, next)
	}
}

func (s *shell) repeat(body []*syntax.Stmt, next func() bool) {
	s.loops++
	defer func() { s.loops-- }()
	status := 0
	for naps := 0; naps < watchdogRounds; {
		s.Budget.Step(statementSteps)
		before := s.job.now
		if more := next(); !s.stopped() {
			if !more {
				break
			}
			s.list(body)
		}
		if status = s.status; s.leavesLoop() {
			return
		}
		if s.job.background && s.job.now.Sub(before) > 0 && !s.exploring() {
			naps++
		}
	}
	s.status = status
}

// leavesLoop handles a pending break or continue after an iteration, and reports whether the loop ends.
func (s *shell) leavesLoop() bool {
	if s.jump != breakJump && s.jump != continueJump {
		return s.stopped()
	}
	if s.levels--; s.levels > 0 {
		return true
	}
	leaves := s.jump == breakJump
	s.jump = noJump
	return leaves
}

func (s *shell) forClause(clause *syntax.ForClause) {
	switch header := clause.Loop.(type) {
	case *syntax.WordIter:
		items := s.params
		if header.InPos.IsValid() {
			items = s.fields(header.Items...)
		}
		if len(items) == 0 && s.exploring() {
			items = []string{mark(header.Name.Value)}
		}
		s.loop(clause.Do, false, func() bool {
			if len(items) == 0 {
				return false
			}
			s.setString(header.Name.Value, items[0])
			items = items[1:]
			return true
		})
	case *syntax.CStyleLoop:
		step := header.Init
		s.loop(clause.Do, true, func() bool {
			s.arithmetic(step)
			step = header.Post
			return header.Cond == nil || s.arithmetic(header.Cond) != 0
		})
	}
}

func (s *shell) caseClause(clause *syntax.CaseClause) {
	subject, falling := s.word(expand.Literal, clause.Word), false
	for i, item := range clause.Items {
		matched := falling
		for _, pattern := range item.Patterns {
			matched = matched || s.matchesPattern(s.word(expand.Pattern, pattern), subject)
		}
		if s.stopped() {
			return
		}
		if !matched {
			s.aside(item.Stmts...)
			continue
		}
		if len(item.Stmts) == 0 {
			s.status = 0
		}
		s.list(item.Stmts)
		if falling = item.Op == syntax.Fallthrough; item.Op == syntax.Break {
			for _, rest := range clause.Items[i+1:] {
				s.aside(rest.Stmts...)
			}
			return
		}
	}
	if !s.stopped() {
		s.status = 0
	}
}

func (s *shell) timeClause(clause *syntax.TimeClause) {
	before := s.job.now
	if clause.Stmt != nil {
		s.statement(clause.Stmt)
	}
	took := s.job.now.Sub(before) + 2*time.Millisecond
	fmt.Fprintf(s.io.stderr, "\nreal\t%dm%.3fs\nuser\t0m0.001s\nsys\t0m0.000s\n", int(took.Minutes()), (took % time.Minute).Seconds())
}
