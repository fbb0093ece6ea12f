package db

import (
	"fmt"
	"strings"
)

// A Clause is a piece of SQL and the values of its parameters. Its text is made
// of the store's constants alone; whatever a user typed is a parameter.
type Clause struct {
	Text string
	Args []any
}

// The constant conditions.
var Always, Never = Bind("1"), Bind("0")

// Bind makes a clause.
func Bind(text string, args ...any) Clause { return Clause{text, args} }

// Compose puts clauses in the places of format's %s verbs.
func Compose(format string, parts ...Clause) (c Clause) {
	texts := make([]any, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
		c.Args = append(c.Args, part.Args...)
	}
	c.Text = fmt.Sprintf(format, texts...)
	return c
}

// Join puts an operator between one or more clauses.
func Join(operator string, parts []Clause) Clause {
	return Compose("(%s"+strings.Repeat(" "+operator+" %s", len(parts)-1)+")", parts...)
}

// AllOf holds if every part does.
func AllOf(parts ...Clause) Clause { return Join("AND", append([]Clause{Always}, parts...)) }

// AnyOf holds if some part does.
func AnyOf(parts ...Clause) Clause {
	if len(parts) == 0 {
		return Never
	}
	return Join("OR", parts)
}

// Limit is a LIMIT clause. Zero is no limit.
func Limit(n int) Clause { return Bind("LIMIT ?", OrAll(n)) }
