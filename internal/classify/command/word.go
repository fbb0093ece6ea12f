package command

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/shsyntax"
	"antlion/internal/sim/substring"
)

// The characters that a backslash escapes. Outside quotes it escapes all.
const (
	unquoted     = ""
	doubleQuoted = "$`\\\""
)

// fields expands words into arguments.
func (r *reader) fields(words []*syntax.Word) (fields, steps []string) {
	for _, word := range words {
		if r.steps == 0 {
			break
		}
		expanded, err := shsyntax.Braces(word)
		if err != nil {
			r.Partial = true
			r.steps = max(0, r.steps-shsyntax.MaxBraceWords)
		}
		for _, w := range expanded {
			split, history := r.split(w)
			fields, steps = append(fields, split...), longer(steps, history)
		}
	}
	return fields, steps
}

// split expands a word, dividing the results of unquoted expansions at blanks.
func (r *reader) split(word *syntax.Word) (fields, steps []string) {
	var field strings.Builder
	started := false
	end := func() {
		if started {
			fields = append(fields, field.String())
		}
		field.Reset()
		started = false
	}
	separators := " \t\n" + r.variables["IFS"].s[:min(len(r.variables["IFS"].s), 8)]
	for _, part := range word.Parts {
		value := r.part(part, unquoted)
		steps = longer(steps, value.steps)
		switch part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			for i := range len(value.s) {
				if strings.IndexByte(separators, value.s[i]) < 0 {
					field.WriteByte(value.s[i])
					started = true
				} else if r.spend(&r.steps, 1) {
					end()
				}
			}
		default:
			field.WriteString(value.s)
			started = true
		}
	}
	end()
	return fields, steps
}

func (r *reader) word(word *syntax.Word) text {
	if word == nil {
		return text{}
	}
	return r.join(word.Parts, unquoted)
}

func (r *reader) join(parts []syntax.WordPart, escapable string) text {
	var joined builder
	for _, part := range parts {
		r.write(&joined, r.part(part, escapable))
	}
	return joined.text()
}

func (r *reader) part(part syntax.WordPart, escapable string) (value text) {
	if !r.spend(&r.steps, 1) {
		return text{}
	}
	switch part := part.(type) {
	case *syntax.Lit:
		value.s = unescape(part.Value, escapable)
	case *syntax.SglQuoted:
		if value.s = part.Value; part.Dollar {
			value = decodeEscapes(value)
		}
	case *syntax.DblQuoted:
		value = r.join(part.Parts, doubleQuoted)
	case *syntax.ParamExp:
		value = r.parameter(part)
	case *syntax.CmdSubst:
		value = r.statements(part.Stmts, text{})
		value.s = strings.TrimRight(value.s, "\n")
		if !isKnown(value.s) && strings.TrimSpace(withoutUnknowns(value.s)) == "" {
			value = r.spelled(part, r.origin(value.s))
		}
	case *syntax.ProcSubst:
		value.s = "/dev/fd/" + strconv.Itoa(r.steps)
		r.files[value.s] = r.statements(part.Stmts, text{})
	default:
		r.within(part, text{})
		value = r.spelled(part, unknown{})
	}
	if !r.spend(&r.bytes, len(value.s)) {
		return text{s: output}
	}
	return value
}

// spelled marks an expansion as unknown, remembering how it was written.
func (r *reader) spelled(node syntax.Node, u unknown) text {
	if from, to := node.Pos().Offset(), node.End().Offset(); from < to && to <= uint(len(r.source)) {
		u.spelling = r.source[from:to]
	}
	return r.mark(u)
}

func unescape(s, escapable string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var plain strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (escapable == unquoted || strings.IndexByte(escapable, s[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(s[i])
	}
	return plain.String()
}

var (
	identityVariables = setOf("USER LOGNAME UID EUID HOSTNAME OSTYPE")
	// usualVariables are set on any host, so they are never the empty padding of a name.
	usualVariables = map[string]string{"IFS": " ", "SHELL": "/bin/sh", "BASH": "/bin/bash", "0": "sh"}
)

func (r *reader) parameter(p *syntax.ParamExp) text {
	if p.Param == nil {
		return r.spelled(p, unknown{})
	}
	value, known := r.variable(p.Param.Value)
	if p.Exp != nil {
		operand := r.word(p.Exp.Word)
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if value.s == "" {
				return operand
			}
		case syntax.RemSmallPrefix, syntax.RemLargePrefix:
			value.s = strings.TrimPrefix(value.s, operand.s)
		case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
			value.s = strings.TrimSuffix(value.s, operand.s)
		case syntax.LowerAll:
			value.s = strings.ToLower(value.s)
		case syntax.UpperAll:
			value.s = strings.ToUpper(value.s)
		}
		known = known && !strings.ContainsAny(operand.s, "*?[") && r.spend(&r.bytes, len(value.s))
	}
	switch {
	case p.Param.Value == "PATH" && p.Slice != nil && !known:
		value.s, known = slice("/usr/local/sbin", p.Slice)
	case p.Slice != nil && known:
		value.s, known = slice(value.s, p.Slice)
	case p.Repl != nil && known:
		value.s, known = r.replace(value.s, r.word(p.Repl.Orig).s, r.word(p.Repl.With).s, p.Repl.All)
	}
	if !known || p.Length || p.Excl {
		return r.spelled(p, unknown{})
	}
	return value
}

func (r *reader) variable(name string) (value text, known bool) {
	if value, ok := r.variables[name]; ok {
		return value, true
	}
	position, err := strconv.Atoi(name)
	switch {
	case err == nil && 0 <= position && position < len(r.arguments):
		return text{s: r.arguments[position]}, true
	case name == "@" || name == "*":
		var all builder
		for _, argument := range r.arguments[min(1, len(r.arguments)):] {
			if !r.spend(&r.steps, 1) {
				break
			}
			r.write(&all, text{s: argument + " "})
		}
		return text{s: strings.TrimSuffix(all.text().s, " ")}, true
	case usualVariables[name] != "" || err == nil:
		return text{s: usualVariables[name]}, true
	case identityVariables[name]:
		r.intents[taxonomy.HostRecon] = true
	case containsAny(strings.ToUpper(name), "KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "DATABASE_UR", "REDIS_UR", "_DSN"):
		r.intents[taxonomy.CredentialTheft] = true
	}
	return text{}, false
}

func slice(s string, bounds *syntax.Slice) (string, bool) {
	number := func(expr syntax.ArithmExpr, otherwise int) int {
		if expr == nil {
			return otherwise
		}
		if word, ok := expr.(*syntax.Word); ok {
			if n, err := strconv.Atoi(word.Lit()); err == nil {
				return n
			}
		}
		return -1
	}
	from, length := number(bounds.Offset, 0), number(bounds.Length, len(s))
	if from < 0 || length < 0 || !isKnown(s) {
		return "", false
	}
	s = s[min(from, len(s)):]
	return s[:min(length, len(s))], true
}

// replace substitutes plain text. It reports false for a pattern.
func (r *reader) replace(s, old, replacement string, all bool) (string, bool) {
	if old == "" || strings.ContainsAny(old, "*?[") || !r.spend(&r.bytes, len(s)) {
		return "", false
	}
	count := 1
	if all {
		count = substring.Count(s, old)
	}
	if !r.spend(&r.bytes, count*len(replacement)) {
		return "", false
	}
	return substring.Replace(s, old, replacement, count), true
}
