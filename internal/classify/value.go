package classify

import "strings"

// A value is what the tree shows about an expression. Nothing is computed:
// a string put together from literals is known only to be assembled, and the
// evaluator says what it is.
type value struct {
	kind  valueKind
	text  string  // a literal's content, the dotted path of something imported, or a fetched address
	items []value // the elements of a sequence, or the alternatives of a choice
	head  string  // the literal that a string of unknown ending starts with
	at    span

	open    bool // some of the items are not constant
	assumed bool // a module that the payload uses without importing it
}

type valueKind int

const (
	unknown   valueKind = iota
	literal             // a string or bytes
	number              // any other constant
	assembled           // made from literals alone
	fetched             // read from the network
	sequence            // a list, tuple or set display
	choice              // any one element of a sequence
	imported            // a module, a builtin, or something under one
	namespace           // a table of names from outside the sandbox
	members             // the attribute table of the object whose path is text
	own                 // a function or class that the payload defines
	hostFile            // a pathlib path outside the sandbox
	codeObject
)

// maxChoices bounds the alternatives followed for one loop variable.
const maxChoices = 32

// maxPathBytes keeps a long chain of attributes from taking quadratic time.
const maxPathBytes = 128

func named(path string) value {
	if len(path) > maxPathBytes {
		return value{}
	}
	return value{kind: imported, text: path}
}

func (v value) is(path string) bool { return v.kind == imported && v.text == path }

// path is the dotted name of something imported, and empty for all else.
func (v value) path() string {
	if v.kind == imported {
		return v.text
	}
	return ""
}

// constant reports whether the payload alone decides the value.
func (v value) constant() bool {
	if v.kind == sequence || v.kind == choice {
		return !v.open
	}
	return v.kind == literal || v.kind == number || v.kind == assembled
}

// start is as much of the beginning of a string as is known.
func (v value) start() string {
	if v.kind == literal || v.kind == hostFile {
		return v.text
	}
	return v.head
}

func (v value) alternatives() []value {
	if v.kind == choice {
		return v.items[:min(len(v.items), maxChoices)]
	}
	return []value{v}
}

func sequenceOf(items []value) value {
	v := value{kind: sequence, items: items}
	for _, item := range items {
		v.open = v.open || !item.constant()
	}
	return v
}

// combine is the result of any operation on the operands.
func combine(operands ...value) value {
	result := number
	for _, v := range operands {
		switch {
		case v.kind == fetched:
			return v
		case !v.constant():
			return value{}
		case v.kind != number:
			result = assembled
		}
	}
	return value{kind: result}
}

// argv returns a list of literals, and nil for all else.
func (v value) argv() (args []string) {
	if v.kind != sequence || len(v.items) > maxChoices {
		return nil
	}
	for _, item := range v.items {
		if item.kind != literal {
			return nil
		}
		args = append(args, shorten(item.text, maxEffectBytes))
	}
	return args
}

// commandLine joins a literal or a list of literals, and is empty if any part is unknown.
func (v value) commandLine() string {
	if v.kind == literal {
		return v.text
	}
	return strings.Join(v.argv(), " ")
}

// maxScopeDepth keeps look-ups cheap under thousands of nested lambdas.
const maxScopeDepth = 64

// A scope holds the names bound in a module, class, function or comprehension.
type scope struct {
	names  map[string]value
	parent *scope
	class  bool // methods do not see these names
}

func newScope(parent *scope) *scope { return &scope{names: map[string]value{}, parent: parent} }

func (s *scope) lookup(name string) (value, bool) {
	for depth := 0; s != nil && depth < maxScopeDepth; s, depth = s.parent, depth+1 {
		if v, ok := s.names[name]; ok {
			return v, true
		}
	}
	return value{}, false
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }
