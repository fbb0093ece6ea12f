package shell

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"antlion/internal/lists"
)

// An awkCode is a compiled expression or statement.
type awkCode func() awkValue

type awkProgram struct{ begin, rules, end []awkCode }

// An awkParser compiles a program to closures over the run that it is for.
type awkParser struct {
	*awkRun
	// token is the next one, and rest the text after it.
	token, rest string
	// unknown is the first token that was not understood.
	unknown string
	// assign sets what was parsed last, if that is a variable or field.
	assign func(awkValue)
	// printing says that > would be a redirection.
	printing bool
}

var (
	awkToken = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|[A-Za-z_]\w*|\d*\.\d+|\d+|\+\+|--|&&|\|\||!~|[-+*/%<>=!]=|.)`)
	// awkLevels are the binary operators, from the loosest. The empty one joins text.
	awkLevels   = [][]string{{"||"}, {"&&"}, {"~", "!~"}, {"<", "<=", "==", "!=", ">", ">="}, {""}, {"+", "-"}, {"*", "/", "%"}, {"^"}}
	awkReserved = []string{"getline", "function", "delete", "in", "do", "break", "continue", "return", "else", "RS"}
)

func parseAwk(a *awkRun, source string) (program awkProgram, unknown string) {
	a.Budget.Step(4 * len(source))
	p := &awkParser{awkRun: a, rest: source}
	for p.advance(); p.token != ""; {
		switch {
		case p.accept(";", "\n"):
		case p.accept("BEGIN"):
			program.begin = append(program.begin, p.statement())
		case p.accept("END"):
			program.end = append(program.end, p.statement())
		case p.token == "{":
			program.rules = append(program.rules, p.statement())
		default:
			test, action := p.expression(), p.printer(nil)
			if p.token == "{" {
				action = p.statement()
			}
			program.rules = append(program.rules, p.choice(test, action, awkNothing))
		}
	}
	return program, p.unknown
}

func awkNothing() awkValue { return awkValue{} }

func (p *awkParser) advance() (token string) {
	p.Budget.Alloc(8 * lineSize)
	token, p.rest = p.token, strings.TrimLeft(p.rest, " \t")
	p.token = awkToken.FindString(p.rest)
	if p.rest = p.rest[len(p.token):]; p.token == `"` {
		p.reject()
	}
	return token
}

func (p *awkParser) accept(tokens ...string) bool {
	return slices.Contains(tokens, p.token) && p.advance() != ""
}

func (p *awkParser) expect(token string) {
	if !p.accept(token) {
		p.reject()
	}
}

func (p *awkParser) reject() awkCode {
	p.unknown, p.token, p.rest = cmp.Or(p.unknown, strings.TrimSpace(p.token), "end of file"), "", ""
	return awkNothing
}

func (p *awkParser) choice(test, yes, no awkCode) awkCode {
	return func() awkValue {
		if p.eval(test).isTrue() {
			return p.eval(yes)
		}
		return p.eval(no)
	}
}

func (p *awkParser) ended() bool { return slices.Contains([]string{"", ";", "\n", "}", ")"}, p.token) }

func (p *awkParser) statement() awkCode {
	defer p.Budget.Leave(p.Budget.Enter())
	switch keyword := p.token; {
	case p.accept("{"):
		var block []awkCode
		for p.token != "}" && p.token != "" {
			if !p.accept(";", "\n") {
				block = append(block, p.statement())
			}
		}
		p.expect("}")
		return func() awkValue { p.perform(block); return awkValue{} }
	case p.accept("if"):
		test, yes, no := p.primary(), p.statement(), awkCode(awkNothing)
		if _ = p.accept(";", "\n"); p.accept("else") {
			no = p.statement()
		}
		return p.choice(test, yes, no)
	case p.accept("while"):
		return p.loop(awkNothing, p.primary(), awkNothing)
	case p.accept("for"):
		p.expect("(")
		return p.loop(p.before(";"), p.before(";"), p.before(")"))
	case p.accept("next"):
		return func() awkValue { p.skipping = true; return awkValue{} }
	case p.accept("exit"):
		status := append(p.list(), awkNothing)[0]
		return func() awkValue {
			p.status, p.skipping, p.exited = int(p.eval(status).num)&0xff, true, true
			return awkValue{}
		}
	case p.accept("print", "printf"):
		p.printing = true
		args := p.list()
		if p.printing = false; keyword == "print" || len(args) == 0 {
			return p.printer(args)
		}
		return func() awkValue { p.print(p.format(p.evalAll(args))); return awkValue{} }
	}
	return p.expression()
}

func (p *awkParser) before(end string) awkCode {
	defer p.expect(end)
	return p.expression()
}

func (p *awkParser) loop(start, test, step awkCode) awkCode {
	body := p.statement()
	return func() awkValue {
		for p.eval(start); !p.skipping && p.eval(test).isTrue(); p.eval(step) {
			p.eval(body)
		}
		return awkValue{}
	}
}

func (p *awkParser) printer(args []awkCode) awkCode {
	return func() awkValue {
		texts := lists.Map(p.evalAll(args), awkValue.text)
		p.print(p.join(operandsOr(texts, p.fields[0])), p.variables["ORS"].text())
		return awkValue{}
	}
}

func (p *awkParser) evalAll(codes []awkCode) []awkValue { return lists.Map(codes, p.eval) }

// list parses expressions between commas, which may all be in one pair of brackets.
func (p *awkParser) list() (codes []awkCode) {
	if saved := *p; p.printing && p.accept("(") {
		p.printing = false
		if codes = p.list(); len(codes) > 1 && p.accept(")") {
			return codes
		}
		p.Budget.Step(4 * len(saved.rest))
		*p, codes = saved, nil
	}
	for more := !p.ended(); more; more = p.accept(",") {
		codes = append(codes, p.expression())
	}
	return codes
}

func (p *awkParser) expression() awkCode {
	defer p.Budget.Leave(p.Budget.Enter())
	left := p.binary(0)
	if p.accept("?") {
		return p.choice(left, p.before(":"), p.expression())
	}
	if operator, assign := p.token, p.assign; assign != nil && p.accept("=", "+=", "-=", "*=", "/=", "%=") {
		return p.update(left, assign, strings.TrimSuffix(operator, "="), p.expression())
	}
	return left
}

func (p *awkParser) update(old awkCode, assign func(awkValue), operator string, operand awkCode) awkCode {
	p.assign = nil
	return func() awkValue {
		v := p.eval(operand)
		if operator != "" {
			v = p.operate(p.eval(old), operator, v)
		}
		assign(v)
		return v
	}
}

func awkStartsName(token string) bool {
	return token != "" && (token[0] == '_' || 'a' <= token[0]|0x20 && token[0]|0x20 <= 'z')
}

// operator takes the next token if it is an operator of this level.
func (p *awkParser) operator(level int) (operator string, found bool) {
	if p.token == "" || p.token == "else" || p.token == ">" && p.printing {
		return "", false
	}
	if operator = p.token; awkLevels[level][0] == "" {
		return "", awkStartsName(operator) || strings.ContainsAny(operator[:1], `"$(.0123456789`)
	}
	return operator, p.accept(awkLevels[level]...)
}

func (p *awkParser) binary(level int) awkCode {
	if level == len(awkLevels) {
		return p.unary()
	}
	code := p.binary(level + 1)
	for operator, found := p.operator(level); found; operator, found = p.operator(level) {
		left, right := code, p.operand(level+1, strings.HasSuffix(operator, "~"))
		switch p.assign = nil; operator {
		case "||":
			code = func() awkValue { return awkTruth(p.eval(left).isTrue() || p.eval(right).isTrue()) }
		case "&&":
			code = func() awkValue { return awkTruth(p.eval(left).isTrue() && p.eval(right).isTrue()) }
		default:
			code = func() awkValue { return p.operate(p.eval(left), operator, p.eval(right)) }
		}
	}
	return code
}

// operand is binary, but with pattern set /x/ stands for its text, not for a match of the record.
func (p *awkParser) operand(level int, pattern bool) awkCode {
	if !pattern || p.token != "/" && p.token != "/=" {
		return p.binary(level)
	}
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case '/':
			text := p.token[1:] + p.rest[:i]
			p.rest = p.rest[i+1:]
			p.advance()
			return func() awkValue { return awkText(text) }
		}
	}
	return p.reject()
}

func (p *awkParser) unary() awkCode {
	defer p.Budget.Leave(p.Budget.Enter())
	one := func() awkValue { return awkNumber(1) }
	if operator := p.token; p.accept("!", "-", "+", "++", "--") {
		operand := p.unary()
		switch {
		case operator == "!":
			return func() awkValue { return awkTruth(!p.eval(operand).isTrue()) }
		case len(operator) == 1:
			return func() awkValue { return p.operate(awkValue{}, operator, p.eval(operand)) }
		case p.assign == nil:
			return p.reject()
		}
		return p.update(operand, p.assign, operator[:1], one)
	}
	code := p.primary()
	if operator := p.token; p.assign != nil && p.accept("++", "--") {
		step := p.update(code, p.assign, operator[:1], one)
		return func() awkValue { old := p.eval(code); p.eval(step); return awkNumber(old.num) }
	}
	return code
}

func (p *awkParser) primary() awkCode {
	defer p.Budget.Leave(p.Budget.Enter())
	p.assign = nil
	switch token := p.token; {
	case token == "" || slices.Contains(awkReserved, token):
	case p.accept("("):
		defer func(printing bool) { p.printing, p.assign = printing, nil }(p.printing)
		p.printing = false
		return p.before(")")
	case p.accept("$"):
		index := p.primary()
		p.assign = func(v awkValue) { p.setField(p.eval(index).num, v.text()) }
		return func() awkValue { return p.field(p.eval(index).num) }
	case token == "/" || token == "/=":
		pattern := p.operand(0, true)
		return func() awkValue { return p.operate(p.field(0), "~", pattern()) }
	case token[0] == '"':
		v := awkText(awkUnescape(p.advance()[1 : len(token)-1]))
		return func() awkValue { return v }
	case awkInput(token).numeric:
		v := awkNumber(awkInput(p.advance()).num)
		return func() awkValue { return v }
	case token == "sub" || token == "gsub":
		return p.substitution()
	case awkFunctions[token].call != nil:
		return p.call()
	case awkStartsName(token) && !strings.HasPrefix(p.rest, "("):
		return p.variable()
	}
	return p.reject()
}

// variable parses a name, or an array's element, which is kept as a variable of a longer name.
func (p *awkParser) variable() awkCode {
	name, index := p.advance(), awkCode(awkNothing)
	if p.accept("[") {
		name, index = name+"[", p.before("]")
	}
	key := func() string { p.Budget.Scan(len(name)); return name + p.eval(index).text() }
	p.assign = func(v awkValue) {
		at := key()
		if _, exists := p.variables[at]; !exists {
			p.Budget.Alloc(4*lineSize + len(at) + len(v.str))
		}
		p.variables[at] = v
	}
	return func() awkValue { return p.variables[key()] }
}

func (p *awkParser) call() awkCode {
	function := awkFunctions[p.advance()]
	var args []awkCode
	if p.accept("(") {
		printing := p.printing
		p.printing = false
		args, p.printing = p.list(), printing
		p.expect(")")
	}
	if p.assign = nil; len(args) < function.least {
		return p.reject()
	}
	return func() awkValue { return function.call(p.awkRun, p.evalAll(args)) }
}

func (p *awkParser) substitution() awkCode {
	last := 1
	if p.advance() == "gsub" {
		last = math.MaxInt
	}
	p.expect("(")
	pattern := p.operand(0, true)
	p.expect(",")
	template := p.expression()
	target, assign := awkCode(func() awkValue { return p.field(0) }), func(v awkValue) { p.setRecord(v.str) }
	if p.accept(",") {
		target = p.primary()
		assign = p.assign
	}
	if p.expect(")"); assign == nil {
		return p.reject()
	}
	p.assign = nil
	return func() awkValue {
		text, count := p.regex(p.eval(pattern).text()).replace(p.eval(target).text(), p.eval(template).text(), 1, last)
		if count > 0 {
			assign(awkText(text))
		}
		return awkNumber(float64(count))
	}
}
