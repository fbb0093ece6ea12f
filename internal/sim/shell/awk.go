package shell

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"antlion/internal/sim/substring"
)

// An awkValue is text, a number, or input that can be read as either.
type awkValue struct {
	str     string
	num     float64
	numeric bool
}

func awkNumber(n float64) awkValue { return awkValue{num: n, numeric: true} }

func awkTruth(b bool) awkValue {
	if b {
		return awkNumber(1)
	}
	return awkNumber(0)
}

func awkText(text string) awkValue {
	n, _ := leadingNumber(text)
	return awkValue{str: text, num: n}
}

func awkInput(text string) awkValue {
	n, rest := leadingNumber(text)
	return awkValue{text, n, strings.TrimSpace(text) != "" && strings.TrimSpace(rest) == ""}
}

func (v awkValue) text() string {
	switch {
	case !v.numeric || v.str != "":
		return v.str
	case v.num == math.Trunc(v.num) && math.Abs(v.num) < 1e16:
		return strconv.Itoa(int(v.num))
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v.num, 'g', 6, 64), "+"))
}

func (v awkValue) isTrue() bool { return v.numeric && v.num != 0 || !v.numeric && v.str != "" }

// An awkRun is the state of a running program.
type awkRun struct {
	*process
	variables map[string]awkValue
	// fields starts with the whole record.
	fields  []string
	regexes map[string]*matcher
	// The statement next sets skipping, and exit sets both.
	skipping, exited bool
}

var runAwk = withOperands("+F= v=", 1, func(p *process, o options) {
	a := &awkRun{process: p, fields: []string{""}, regexes: map[string]*matcher{}, variables: map[string]awkValue{
		"FS": {str: " "}, "OFS": {str: " "}, "ORS": {str: "\n"}, "NR": awkNumber(0),
	}}
	if o.has("F") {
		a.variables["FS"] = awkText(awkUnescape(o.value("F")))
	}
	for _, assignment := range o.values("v") {
		name, value, _ := strings.Cut(assignment, "=")
		a.variables[name] = awkInput(awkUnescape(value))
	}
	program, unknown := parseAwk(a, o.operands[0])
	if unknown != "" {
		p.gap(unknown)
		p.failWith(2, "%s", p.worded("line 1: syntax error at or near "+unknown, "cmd. line:1: Unexpected token"))
		return
	}
	if a.perform(program.begin); len(program.rules)+len(program.end) > 0 && !a.exited {
		for i, line := range p.inputLines(o.operands[1:]) {
			a.variables["NR"], a.skipping = awkNumber(float64(i+1)), false
			a.setRecord(line)
			if a.perform(program.rules); a.exited {
				break
			}
		}
	}
	a.skipping = false
	a.perform(program.end)
})

func awkUnescape(text string) string {
	var out []byte
	for text != "" {
		var c byte
		c, text = nextEscaped(text)
		out = append(out, c)
	}
	return string(out)
}

func (a *awkRun) perform(statements []awkCode) {
	for i := 0; i < len(statements) && !a.skipping; i++ {
		a.eval(statements[i])
	}
}

func (a *awkRun) eval(code awkCode) awkValue {
	defer a.Budget.Leave(a.Budget.Enter())
	a.Budget.Step(3)
	v := code()
	a.Budget.Scanned(len(v.str))
	return v
}

// regex compiles a pattern once. One that is not supported matches nothing.
func (a *awkRun) regex(pattern string) *matcher {
	if a.regexes[pattern] == nil {
		a.Budget.Step(len(pattern))
		if a.regexes[pattern] = a.compileRegex(fromPOSIX(pattern, true), false); a.regexes[pattern] == nil {
			a.gap("with an unsupported pattern")
			a.regexes[pattern] = a.compileRegex(`\b\B`, false)
		}
	}
	return a.regexes[pattern]
}

func (a *awkRun) setRecord(line string) {
	a.Budget.Step(8 + len(line)/2)
	switch a.fields = []string{line}; {
	case line == "":
	case a.variables["FS"].str == " ":
		a.fields = append(a.fields, strings.Fields(line)...)
	case len(a.variables["FS"].str) <= 1:
		a.fields = append(a.fields, strings.Split(line, a.variables["FS"].str)...)
	default:
		start := 0
		a.Budget.Scan(len(a.variables["FS"].str))
		a.regex(a.variables["FS"].str).each(line, func(bounds []int) {
			if bounds[1] > bounds[0] {
				a.fields, start = append(a.fields, line[start:bounds[0]]), bounds[1]
			}
		})
		a.fields = append(a.fields, line[start:])
	}
	a.variables["NF"] = awkNumber(float64(len(a.fields) - 1))
}

func (a *awkRun) field(index float64) awkValue {
	if index >= 0 && index < float64(len(a.fields)) {
		return awkInput(a.fields[int(index)])
	}
	return awkValue{}
}

func (a *awkRun) setField(index float64, text string) {
	if index < 1 || math.IsNaN(index) {
		a.setRecord(text)
		return
	}
	for index >= float64(len(a.fields)) {
		a.Budget.Alloc(4 * lineSize)
		a.fields = append(a.fields, "")
	}
	a.fields[int(index)] = text
	a.fields[0], a.variables["NF"] = a.join(a.fields[1:]), awkNumber(float64(len(a.fields)-1))
}

func (a *awkRun) join(texts []string) string {
	separator := a.variables["OFS"].text()
	for _, text := range texts {
		a.Budget.Alloc(lineSize + len(text) + len(separator))
	}
	return strings.Join(texts, separator)
}

var awkVerb = regexp.MustCompile(`%[-+ 0#]{0,5}\d{0,3}(\.\d{0,3})?[cdiefgosxX%]`)

func (a *awkRun) format(args []awkValue) string {
	a.Budget.Step(len(args[0].text()))
	return awkVerb.ReplaceAllStringFunc(args[0].text(), func(spec string) string {
		var v awkValue
		flags, verb := spec[:len(spec)-1], spec[len(spec)-1]
		if verb != '%' && len(args) > 1 {
			v, args = args[1], args[1:]
		}
		a.Budget.Step(8 * len(spec))
		var text string
		switch {
		case verb == '%':
			text = "%"
		case verb == 'c' && v.numeric:
			text = string([]byte{byte(int(v.num))})
		case verb == 'c':
			text = v.str[:min(1, len(v.str))]
		case verb == 's':
			text = fmt.Sprintf(spec, v.text())
		case verb == 'd' || verb == 'i':
			text = fmt.Sprintf(flags+"d", int(v.num))
		case verb == 'e' || verb == 'f' || verb == 'g':
			text = fmt.Sprintf(spec, v.num)
		default:
			text = fmt.Sprintf(spec, int(v.num))
		}
		a.Budget.Allocated(len(text))
		return text
	})
}

func (a *awkRun) operate(left awkValue, operator string, right awkValue) awkValue {
	switch x, y := left.num, right.num; operator {
	case "+":
		return awkNumber(x + y)
	case "-":
		return awkNumber(x - y)
	case "*":
		return awkNumber(x * y)
	case "/":
		return awkNumber(x / y)
	case "%":
		a.Budget.Step(lookupSteps)
		return awkNumber(math.Mod(x, y))
	case "^":
		return awkNumber(math.Pow(x, y))
	case "~", "!~":
		return awkTruth(a.regex(right.text()).matches(left.text()) == (operator == "~"))
	case "":
		a.Budget.Alloc(len(left.text()) + len(right.text()))
		return awkText(left.text() + right.text())
	}
	order := strings.Compare(left.text(), right.text())
	if (left.numeric || left.str == "") && right.numeric || left.numeric && right.str == "" {
		order = cmp.Compare(left.num, right.num)
	}
	return awkTruth(orderHolds(operator, order))
}

// An awkFunction is built in, and needs at least some arguments.
type awkFunction struct {
	least int
	call  func(a *awkRun, args []awkValue) awkValue
}

var awkFunctions = map[string]awkFunction{
	"length": {0, func(a *awkRun, v []awkValue) awkValue {
		return awkNumber(float64(len(append(v, a.field(0))[0].text())))
	}},
	"int":     {1, func(_ *awkRun, v []awkValue) awkValue { return awkNumber(math.Trunc(v[0].num)) }},
	"sprintf": {1, func(a *awkRun, v []awkValue) awkValue { return awkText(a.format(v)) }},
	"toupper": {1, func(_ *awkRun, v []awkValue) awkValue { return awkText(strings.ToUpper(v[0].text())) }},
	"tolower": {1, func(_ *awkRun, v []awkValue) awkValue { return awkText(strings.ToLower(v[0].text())) }},
	"index": {2, func(_ *awkRun, v []awkValue) awkValue {
		return awkNumber(float64(1 + substring.Index(v[0].text(), v[1].text())))
	}},
	"system": {1, func(a *awkRun, v []awkValue) awkValue { return awkNumber(float64(a.run("sh", "-c", v[0].text()))) }},
	"substr": {2, func(_ *awkRun, v []awkValue) awkValue {
		text := v[0].text()
		if text = text[min(max(int(v[1].num), 1)-1, len(text)):]; len(v) > 2 {
			text = text[:min(max(int(v[2].num), 0), len(text))]
		}
		return awkText(text)
	}},
}
