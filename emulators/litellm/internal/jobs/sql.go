package jobs

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/text/lazyregexp"
)

const (
	// maxSQLSleep is the most that pg_sleep delays a reply.
	maxSQLSleep = 30 * time.Second
	// maxSQLBytes is how much of an injection is read. It bounds the nesting too.
	maxSQLBytes = 2048
)

var (
	sqlBreakout = lazyregexp.New(`(?i)'[\s)]*(?:(?:or|and|union|order|limit)\b|;|--|\|\||/\*)|^[^']*'$|\bpg_sleep\s*\(`)
	sqlToken    = lazyregexp.New(`(?s)--.*|/\*.*?\*/|::\w+|'(?:[^']|'')*'|"[^"]*"|[\w.]+|[<>!]=|<>|\S`)
)

// An Injection is what a key does to the query.
type Injection struct {
	Found bool
	Sleep time.Duration
}

func readKey(key string) Injection {
	if !isSQLInjection(key) {
		return Injection{}
	}
	return Injection{true, injectedSleep(key)}
}

func checkInjection(_ string, i *Injection) error {
	if i.Sleep < 0 || i.Sleep > maxSQLSleep {
		return errors.New("the sleep is out of range")
	}
	return nil
}

func isSQLInjection(key string) bool {
	return strings.Contains(key, "'") && sqlBreakout.MatchString(key)
}

// injectedSleep returns how long PostgreSQL would take over the query that key is pasted into.
func injectedSleep(key string) time.Duration {
	text := "token = '" + key[:min(len(key), maxSQLBytes)] + "'"
	tokens := slices.DeleteFunc(sqlToken.FindAllString(strings.ToLower(text), -1), func(t string) bool {
		return strings.HasPrefix(t, "--") || strings.HasPrefix(t, "/*") || strings.HasPrefix(t, "::")
	})
	terms, _ := nestSQL(tokens, "")
	return time.Duration(min(terms.evaluate().seconds, maxSQLSleep.Seconds()) * float64(time.Second))
}

// A sqlTerm is a token. "(" and "case" hold all up to their end.
type sqlTerm struct {
	token string
	inner sqlTerms
}

type sqlTerms []sqlTerm

// A sqlValue is what some SQL gives, and how long it sleeps meanwhile.
type sqlValue struct {
	constant string // empty if it depends on data
	seconds  float64
}

func nestSQL(tokens []string, end string) (terms sqlTerms, rest []string) {
	for len(tokens) > 0 {
		term := sqlTerm{token: tokens[0]}
		switch tokens = tokens[1:]; term.token {
		case end:
			return terms, tokens
		case "(":
			term.inner, tokens = nestSQL(tokens, ")")
		case "case":
			term.inner, tokens = nestSQL(tokens, "end")
		}
		terms = append(terms, term)
	}
	return terms, nil
}

// evaluate folds constants. A condition on data counts as true.
func (t sqlTerms) evaluate() sqlValue {
	for _, operators := range [][]string{{";", "union"}, {"where"}, {"or"}, {"and"}} {
		if v, ok := t.evaluateAround(operators...); ok {
			return v
		}
	}
	if len(t) > 1 && t[0].token == "select" {
		return t[1:].evaluate()
	}
	if len(t) > 1 && t[0].token == "not" {
		return combineSQL(t[1:].evaluate(), "=", sqlValue{constant: "false"})
	}
	if v, ok := t.evaluateAround("=", "<>", "!=", "<", ">", "<=", ">="); ok {
		return v
	}
	return t.evaluateEach()
}

func (t sqlTerms) evaluateAround(operators ...string) (v sqlValue, found bool) {
	i := slices.IndexFunc(t, func(term sqlTerm) bool { return slices.Contains(operators, term.token) })
	if i < 0 {
		return sqlValue{}, false
	}
	return combineSQL(t[:i].evaluate(), t[i].token, t[i+1:].evaluate()), true
}

// evaluateEach adds up the sleeps among terms that no known operator joins.
func (t sqlTerms) evaluateEach() sqlValue {
	var total sqlValue
	for i, term := range t {
		v := term.evaluate()
		if i > 0 && t[i-1].token == "pg_sleep" {
			if seconds, err := strconv.ParseFloat(v.constant, 64); err == nil && seconds > 0 {
				v.seconds += seconds
			}
		}
		if total.seconds += v.seconds; len(t) == 1 {
			total.constant = v.constant
		}
	}
	return total
}

func (t sqlTerm) evaluate() sqlValue {
	switch first := t.token[0]; {
	case t.token == "(":
		return t.inner.evaluate()
	case t.token == "case":
		return t.inner.chooseBranch()
	case t.token == "true", t.token == "false", first == '.', '0' <= first && first <= '9':
		return sqlValue{constant: t.token}
	case first == '\'':
		return sqlValue{constant: cmp.Or(strings.Trim(t.token, "'"), "''")}
	}
	return sqlValue{}
}

func (t sqlTerms) cut(token string) (before, after sqlTerms) {
	if i := slices.IndexFunc(t, func(term sqlTerm) bool { return term.token == token }); i >= 0 {
		return t[:i], t[i+1:]
	}
	return t, nil
}

// chooseBranch evaluates the inside of a CASE.
func (t sqlTerms) chooseBranch() sqlValue {
	branches, otherwise := t.cut("else")
	subject, branches := branches.cut("when")
	compared := sqlValue{constant: "true"}
	if len(subject) > 0 {
		compared = subject.evaluate()
	}
	for len(branches) > 0 {
		var branch sqlTerms
		branch, branches = branches.cut("when")
		if condition, result := branch.cut("then"); combineSQL(compared, "=", condition.evaluate()).constant != "false" {
			return result.evaluate()
		}
	}
	return otherwise.evaluate()
}

// combineSQL drops the side that a constant makes needless, as the planner does.
func combineSQL(left sqlValue, operator string, right sqlValue) sqlValue {
	both := sqlValue{seconds: left.seconds + right.seconds}
	switch operator {
	case ";", "union":
	case "where":
		if right.constant == "false" {
			return sqlValue{}
		}
	case "and", "or":
		if decisive := strconv.FormatBool(operator == "or"); left.constant == decisive || right.constant == decisive {
			return sqlValue{constant: decisive}
		}
		if left.constant == right.constant {
			both.constant = left.constant
		}
	default:
		if left.constant != "" && right.constant != "" {
			both.constant = strconv.FormatBool(compareSQL(left.constant, operator, right.constant))
		}
	}
	return both
}

func compareSQL(left, operator, right string) bool {
	order := cmp.Compare(left, right)
	if a, err := strconv.ParseFloat(left, 64); err == nil {
		if b, err := strconv.ParseFloat(right, 64); err == nil {
			order = cmp.Compare(a, b)
		}
	}
	if operator == "!=" {
		return order != 0
	}
	return strings.IndexByte(operator, "<=>"[order+1]) >= 0
}
