package command

import (
	"strings"

	"antlion/internal/classify/taxonomy"

	"mvdan.cc/sh/v3/syntax"
)

type function struct {
	body    *syntax.Stmt
	source  string
	running bool
}

func (r *reader) statements(list []*syntax.Stmt, stdin text) text {
	var out builder
	for _, stmt := range list {
		r.write(&out, r.statement(stmt, stdin))
	}
	return out.text()
}

func (r *reader) statement(stmt *syntax.Stmt, stdin text) text {
	if !r.spend(&r.steps, 1) {
		return text{}
	}
	var sinks []sink
	for _, redirect := range stmt.Redirs {
		stdin, sinks = r.redirect(redirect, stdin, sinks)
	}
	if stmt.Cmd == nil && len(sinks) == 0 {
		return stdin // $(<file)
	}
	out := r.command(stmt.Cmd, stdin)
	for _, s := range sinks {
		r.writeFile(s.name, out, s.appends)
	}
	if len(sinks) > 0 {
		return text{}
	}
	return out
}

// A sink is a file that standard output is redirected to.
type sink struct {
	name    string
	appends bool
}

func (r *reader) redirect(redirect *syntax.Redirect, stdin text, sinks []sink) (text, []sink) {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		return r.hereDocument(redirect), sinks
	}
	target, descriptor := r.word(redirect.Word), ""
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	name := target.s
	if (redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut) && len(name) == 1 {
		name = "&" + name
	}
	switch {
	case redirect.Op == syntax.WordHdoc:
		target.s += "\n"
		return target, sinks
	case name == "&0" || name == "&1" || name == "&2" || name == "&-":
	case redirect.Op == syntax.RdrIn || redirect.Op == syntax.RdrInOut || redirect.Op == syntax.DplIn:
		stdin = r.readFile(name)
		r.files["&"+descriptor] = stdin
	case descriptor == "" || descriptor == "1":
		sinks = append(sinks, sink{name, redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll})
	default:
		r.writeFile(name, text{}, true)
	}
	return stdin, sinks
}

func (r *reader) hereDocument(redirect *syntax.Redirect) text {
	if redirect.Hdoc == nil {
		return text{}
	}
	var body text
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		body.s = redirect.Hdoc.Lit()
	} else {
		body = r.join(redirect.Hdoc.Parts, "$`\\")
	}
	if redirect.Op == syntax.DashHdoc {
		var lines strings.Builder
		for line := range strings.Lines(body.s) {
			lines.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.s = lines.String()
	}
	return body
}

func (r *reader) command(cmd syntax.Command, stdin text) text {
	switch cmd := cmd.(type) {
	case nil:
		return text{}
	case *syntax.CallExpr:
		r.assign(cmd.Assigns)
		return r.simple(cmd.Args, stdin)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return r.statement(cmd.Y, r.statement(cmd.X, stdin))
		}
		return r.statements([]*syntax.Stmt{cmd.X, cmd.Y}, stdin)
	case *syntax.DeclClause:
		r.declare(cmd)
	case *syntax.ForClause:
		return r.loop(cmd, stdin)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			r.functions[cmd.Name.Value] = function{body: cmd.Body, source: r.source}
		}
	default:
		return r.within(cmd, stdin)
	}
	return text{}
}

func (r *reader) simple(args []*syntax.Word, stdin text) text {
	if len(args) == 0 {
		return text{}
	}
	head, decodings := r.fields(args[:1])
	tail, steps := r.fields(args[1:])
	words := append(head, tail...)
	if len(decodings) > 0 {
		r.addLayer(&r.Commands, "shell", text{strings.Join(words, " "), decodings})
	}
	if !r.spend(&r.bytes, len(stdin.s)/8) {
		stdin = text{}
	}
	out := r.run(call{stdin: stdin, steps: steps}.with(words))
	if strings.HasSuffix(out.s, markerClose) {
		out.s += "\n" // what is printed next starts a line of its own
	}
	return out
}

// within follows, once each, the statements and words directly inside node.
func (r *reader) within(node syntax.Node, stdin text) text {
	var out builder
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			r.write(&out, r.statement(inner, stdin))
			return false
		case *syntax.Word:
			r.word(inner)
			return false
		}
		return r.spend(&r.steps, 1)
	})
	return out.text()
}

func (r *reader) loop(loop *syntax.ForClause, stdin text) text {
	each, ok := loop.Loop.(*syntax.WordIter)
	if !ok || len(each.Items) == 0 {
		return r.statements(loop.Do, stdin)
	}
	items, steps := r.fields(each.Items)
	r.Partial = r.Partial || len(items) > maxLoop
	var out builder
	for _, item := range items[:min(len(items), maxLoop)] {
		r.variables[each.Name.Value] = text{item, steps}
		r.write(&out, r.statements(loop.Do, stdin))
	}
	return out.text()
}

func (r *reader) declare(clause *syntax.DeclClause) {
	lists := clause.Variant.Value != "local"
	for _, arg := range clause.Args {
		lists = lists && arg.Name == nil && arg.Value != nil && strings.HasPrefix(arg.Value.Lit(), "-")
	}
	if lists {
		r.intents[taxonomy.CredentialTheft] = true
	}
	r.assign(clause.Args)
}

func (r *reader) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Naked || a.Name == nil {
			r.word(a.Value)
			continue
		}
		var value builder
		if a.Append {
			r.write(&value, r.variables[a.Name.Value])
		}
		r.write(&value, r.word(a.Value))
		if a.Array != nil {
			for _, element := range a.Array.Elems {
				r.write(&value, r.word(element.Value))
				r.write(&value, text{s: " "})
			}
		}
		r.variables[a.Name.Value] = value.text()
	}
}

func (r *reader) callFunction(f function, c call) text {
	if f.running {
		return text{}
	}
	source, arguments := r.source, r.arguments
	r.source, r.arguments = f.source, append([]string{c.name}, c.args...)
	r.functions[c.name] = function{running: true}
	defer func() { r.source, r.arguments, r.functions[c.name] = source, arguments, f }()
	return r.nested(func() text { return r.statement(f.body, c.stdin) })
}
