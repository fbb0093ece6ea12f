package shell

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxSeqOperand = 24

func runSeq(p *process) {
	// A negative number is not an option.
	if i := slices.IndexFunc(p.args, func(arg string) bool { n, _ := leadingNumber(arg); return n < 0 }); i >= 0 {
		p.args = slices.Concat(p.args[:i], []string{"--"}, p.args[i:])
	}
	o, ok := p.getoptOperands("s|separator= w|equal-width", 1)
	if !ok {
		return
	}
	var numbers []float64
	decimals, width := 0, 0
	for i, text := range o.operands {
		n, rest := leadingNumber(text)
		if rest != "" || text == "" || len(text) > maxSeqOperand {
			p.misused(1, "invalid floating point argument: '"+text+"'")
			return
		}
		if _, fraction, _ := strings.Cut(text, "."); i < len(o.operands)-1 {
			decimals = max(decimals, len(fraction))
		}
		numbers, width = append(numbers, n), max(width, len(text))
	}
	first, step, last := 1.0, 1.0, numbers[len(numbers)-1]
	if len(numbers) > 1 {
		first = numbers[0]
	}
	if len(numbers) > 2 {
		step = numbers[1]
	}
	if step == 0 {
		p.misused(1, "invalid Zero increment value: '0'")
		return
	}
	if !o.has("w") {
		width = 0
	}
	separator := cmp.Or(o.value("s"), "\n")
	for i, steps := 0.0, math.Floor((last-first)/step+1e-9); i <= steps; i++ {
		if p.Budget.Step(4); i == steps {
			separator = "\n"
		}
		p.printf("%0*.*f%s", width, decimals, first+i*step, separator)
	}
}

// runYes stops by itself, since the commands of a pipeline run one after another.
func runYes(p *process) {
	line := strings.Join(operandsOr(p.args, "y"), " ") + "\n"
	p.print(strings.Repeat(line, 1+endlessSize/len(line)))
}

// exprLevels are expr's operators, from the loosest.
var exprLevels = [][]string{{"|"}, {"&"}, {"=", "==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}}

// An exprRun evaluates expr's arguments as it reads them.
type exprRun struct {
	*process
	rest    []string
	problem string
}

func runExpr(p *process) {
	e := &exprRun{process: p, rest: p.args}
	value := e.binary(0)
	if len(e.rest) > 0 && e.problem == "" {
		e.problem = "syntax error: unexpected argument '" + e.rest[0] + "'"
		if e.rest[0] == ":" {
			p.gap(":")
		}
	}
	if e.problem != "" {
		p.failWith(2, "%s", e.problem)
	} else if p.println(value); value == "" || value == "0" {
		p.status = 1
	}
}

func (e *exprRun) next() string {
	if e.Budget.Step(4); len(e.rest) == 0 {
		e.problem = "syntax error: missing argument"
		return ""
	}
	word := e.rest[0]
	e.rest = e.rest[1:]
	return word
}

func (e *exprRun) binary(level int) string {
	if level < len(exprLevels) {
		value := e.binary(level + 1)
		for len(e.rest) > 0 && slices.Contains(exprLevels[level], e.rest[0]) {
			value = e.apply(value, e.next(), e.binary(level+1))
		}
		return value
	}
	defer e.Budget.Leave(e.Budget.Enter())
	word := e.next()
	switch word {
	case "length":
		return strconv.Itoa(len(e.binary(level)))
	case "(":
		if word = e.binary(0); e.next() != ")" {
			e.problem = "syntax error: expecting ')'"
		}
	}
	return word
}

// orderHolds applies a comparison operator to the result of comparing.
func orderHolds(operator string, order int) bool {
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, "<=>"[order+1:order+2])
}

func (e *exprRun) apply(left, operator, right string) string {
	e.Budget.Step((len(left) + len(right)) / 8)
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	numeric, leftTrue := errA == nil && errB == nil, left != "" && left != "0"
	switch {
	case operator == "|" && leftTrue, operator == "&" && leftTrue && right != "" && right != "0":
		return left
	case operator == "|":
		return cmp.Or(right, "0")
	case operator == "&":
	case slices.Contains(exprLevels[2], operator):
		if numeric && orderHolds(operator, cmp.Compare(a, b)) || !numeric && orderHolds(operator, strings.Compare(left, right)) {
			return "1"
		}
	case !numeric:
		e.problem = cmp.Or(e.problem, e.worded("non-integer argument", "non-numeric argument"))
	case operator == "+":
		return strconv.Itoa(a + b)
	case operator == "-":
		return strconv.Itoa(a - b)
	case operator == "*":
		return strconv.Itoa(a * b)
	case b == 0:
		e.problem = "division by zero"
	case operator == "/":
		return strconv.Itoa(a / b)
	default:
		return strconv.Itoa(a % b)
	}
	return "0"
}
