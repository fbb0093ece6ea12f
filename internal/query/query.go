// Package query parses the search language of docs/queries.md. [Language.Parse]
// turns text into a tree of [Node] values, which storage turns into SQL.
package query

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"antlion/internal/text/inert"
)

// The limits keep a query within what SQLite will compile.
const (
	MaxLength = 4096 // bytes
	MaxDepth  = 16   // parentheses and negations inside one another
	MaxTerms  = 128
)

// A Language holds what queries mean beyond their syntax.
type Language struct {
	// Now is the moment that since:24h counts back from.
	Now time.Time
	// The values that technique:, intent: and persona: accept. Without a list, any is taken.
	Techniques, Intents, Personas []string
}

// A Node is an [And], an [Or], a [Not] or a [Term]. A nil Node matches everything.
type Node interface{ node() }

type (
	// And matches if all of its nodes do.
	And []Node
	// Or matches if any of its nodes does.
	Or []Node
	// Not matches if its node does not.
	Not struct{ Node Node }
)

// A Term tests one field. The field decides which of the other members is set.
type Term struct {
	Field Field
	Text  string
	// Exact says that Text is the whole value, rather than a part of it.
	Exact bool
	// Min and Max bound a number, a severity, or a time in microseconds since
	// 1970. Both are included.
	Min, Max int64
	Network  netip.Prefix
}

func (And) node()  {}
func (Or) node()   {}
func (Not) node()  {}
func (Term) node() {}

// An Error is a fault in a query.
type Error struct {
	Query      string
	Start, End int // the bytes at fault
	Reason     string
}

// Error gives the reason, then the query with carets under the fault.
func (e *Error) Error() string {
	const context = 36 // characters on each side, so that the line does not wrap
	before := []rune(inert.Line(e.Query[:e.Start]))
	if len(before) > context {
		before = append([]rune{'…'}, before[len(before)-context:]...)
	}
	fault := inert.Clip(inert.Line(e.Query[e.Start:e.End]), context)
	rest := inert.Clip(inert.Line(e.Query[e.Start:]), context+1)
	return fmt.Sprintf("bad query: %s\n  %s%s\n  %s%s", inert.Line(e.Reason), string(before), rest,
		strings.Repeat(" ", uniseg.StringWidth(string(before))),
		strings.Repeat("^", max(1, uniseg.StringWidth(fault))))
}
