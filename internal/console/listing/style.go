package listing

import "context"

// A Colourer gives each excerpt its runs, which together are no longer than it.
type Colourer func(context.Context, []Excerpt) ([][]Run, error)

// An Excerpt is the part of a source that is shown.
type Excerpt struct{ Text, Language string }

// A Run is so many bytes of one style.
type Run struct {
	Style  Style
	Length int
}

// A Style is a kind of token. Zero is plain text.
type Style uint8

// The styles.
const (
	Comment Style = iota + 1
	String
	Keyword
	Number
	Name
)

var classes = [...]string{Comment: "comment", String: "string", Keyword: "keyword", Number: "number", Name: "name"}
