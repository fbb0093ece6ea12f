package shell

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/host"
)

var binaryTests = strings.Fields("= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef")

func builtinTest(p *process) {
	t := tester{p, p.args}
	if p.name == "[" {
		if len(t.left) == 0 || t.left[len(t.left)-1] != "]" {
			p.failWith(2, "missing %s", byDialect(p.sh, "]", "]", "`]'"))
			return
		}
		t.left = t.left[:len(t.left)-1]
	}
	ok := t.either()
	if len(t.left) > 0 && p.status == 0 {
		p.failWith(2, "%s: %s", p.args[0], byDialect(p.sh, "unexpected operator", "unknown operand", "unary operator expected"))
	}
	p.status = max(p.status, statusOf(ok))
}

// A tester is test with the arguments that it has left.
type tester struct {
	*process
	left []string
}

func (t *tester) take(word string) bool {
	if len(t.left) == 0 || t.left[0] != word {
		return false
	}
	t.left = t.left[1:]
	return true
}

func (t *tester) either() bool {
	ok := t.both()
	for t.take("-o") {
		ok = t.both() || ok
	}
	return ok
}

func (t *tester) both() bool {
	ok := t.primary()
	for t.take("-a") {
		ok = t.primary() && ok
	}
	return ok
}

func (t *tester) primary() bool {
	defer t.sh.descend()()
	t.Budget.Step(4)
	switch args := t.left; {
	case len(args) == 0:
		return false
	case len(args) > 2 && slices.Contains(binaryTests, args[1]) && (args[1] != "==" || !t.isDashBuiltin()):
		t.left = args[3:]
		return t.binaryTest(args[0], args[1], args[2])
	case len(args) > 1 && t.take("!"):
		return !t.primary()
	case len(args) > 1 && t.take("("):
		ok := t.either()
		t.take(")")
		return ok
	case len(args) > 1 && len(args[0]) == 2 && args[0][0] == '-':
		t.left = args[2:]
		return t.unaryTest(args[0], args[1])
	default:
		t.left = args[1:]
		return args[0] != ""
	}
}

func (p *process) unaryTest(op, operand string) bool {
	switch op {
	case "-z":
		return operand == ""
	case "-n":
		return operand != ""
	case "-v":
		return p.sh.variable(operand).Set
	case "-L", "-h":
		_, err := p.Host.Readlink(p.lookup(operand))
		return err == nil
	case "-r", "-w", "-x":
		return p.Host.Access(p.lookup(operand), host.Execute<<strings.Index("xwr", op[1:])) == nil
	}
	f, err := p.Host.Stat(p.lookup(operand))
	switch {
	case err != nil:
		return false
	case op == "-f":
		return f.Mode.IsRegular()
	case op == "-s":
		return f.Mode.IsDir() || len(f.Data) > 0 || f.Generate != nil
	case op == "-O":
		return f.UID == p.Host.User.UID
	}
	return op == "-e" || op == "-a" || f.Mode&modeTests[op] != 0
}

var modeTests = map[string]fs.FileMode{
	"-d": fs.ModeDir, "-c": fs.ModeCharDevice, "-p": fs.ModeNamedPipe, "-S": fs.ModeSocket,
	"-u": fs.ModeSetuid, "-g": fs.ModeSetgid, "-k": fs.ModeSticky,
}

func (p *process) binaryTest(left, op, right string) bool {
	switch op {
	case "=", "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case ">":
		return left > right
	case "-ef":
		a, err := p.Host.Resolve(p.lookup(left))
		b, _ := p.Host.Resolve(p.lookup(right))
		return err == nil && a == b
	case "-nt", "-ot":
		a, _ := p.Host.Stat(p.lookup(left))
		b, _ := p.Host.Stat(p.lookup(right))
		return op == "-nt" && a.Modified.After(b.Modified) || op == "-ot" && a.Modified.Before(b.Modified)
	}
	return compareNumbers(p.testNumber(left), op, p.testNumber(right))
}

func (p *process) testNumber(text string) int {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil && p.status == 0 {
		p.failWith(2, byDialect(p.sh, "Illegal number: %s", "%s: bad number", "%s: integer expression expected"), text)
	}
	return n
}

func compareNumbers(a int, op string, b int) bool {
	switch {
	case a < b:
		return op == "-lt" || op == "-le" || op == "-ne"
	case a > b:
		return op == "-gt" || op == "-ge" || op == "-ne"
	}
	return op == "-eq" || op == "-le" || op == "-ge"
}

// condition evaluates what is inside [[ ]].
func (s *shell) condition(x syntax.TestExpr) bool {
	defer s.descend()()
	switch x := x.(type) {
	case *syntax.ParenTest:
		return s.condition(x.X)
	case *syntax.UnaryTest:
		if x.Op == syntax.TsNot {
			return !s.condition(x.X)
		}
		return s.process("[[").unaryTest(x.Op.String(), s.operand(expand.Literal, x.X))
	case *syntax.BinaryTest:
		return s.binaryCondition(x)
	}
	return s.operand(expand.Literal, x) != ""
}

func (s *shell) operand(how func(*expand.Config, *syntax.Word) (string, error), x syntax.TestExpr) string {
	word, _ := x.(*syntax.Word)
	return s.word(how, word)
}

func (s *shell) binaryCondition(x *syntax.BinaryTest) bool {
	switch op := x.Op.String(); op {
	case "&&":
		return s.condition(x.X) && s.condition(x.Y)
	case "||":
		return s.condition(x.X) || s.condition(x.Y)
	case "=", "==", "!=":
		subject := s.operand(expand.Literal, x.X)
		return s.matchesPattern(s.operand(expand.Pattern, x.Y), subject) == (op != "!=")
	case "=~":
		subject := s.operand(expand.Literal, x.X)
		var groups []string
		if re := s.process("[[").compileRegex(fromPOSIX(s.operand(expand.Pattern, x.Y), true), false); re != nil {
			groups = re.groups(subject)
		}
		s.put("BASH_REMATCH", expand.Variable{Set: true, Kind: expand.Indexed, List: groups})
		return groups != nil
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		left, _ := x.X.(syntax.ArithmExpr)
		right, _ := x.Y.(syntax.ArithmExpr)
		return compareNumbers(s.arithmetic(left), op, s.arithmetic(right))
	default:
		return s.process("[[").binaryTest(s.operand(expand.Literal, x.X), op, s.operand(expand.Literal, x.Y))
	}
}
