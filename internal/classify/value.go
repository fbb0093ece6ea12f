package classify

import "strings"

// A value is what the tree shows about an expression. Nothing is computed:
// a string put together from literals is known only to be assembled.
type value struct {
	kind  valueKind
	text  string  // a literal's content, the dotted path of something imported, or a fetched address
	items []value // the elements of a sequence, or the alternatives of a choice
	head  string  // the literal that a string of unknown ending starts with
	at    span

	open    bool // some of the items are not constant
	escaped bool // a literal that the source does not spell as it is
	assumed bool // a module that the payload uses without importing it
	dunder  bool // assembled from a piece with a double underscore
	plain   bool // assembled from a loop's variable, as code does to pick a method
}

type valueKind int

const (
	unknown   valueKind = iota
	literal             // a string or bytes
	number              // any other constant
	assembled           // made from literals alone
	encoded             // decoded from literals alone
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
	return v.kind == literal || v.kind == number || v.kind == assembled || v.kind == encoded
}

// start is as much of the beginning of a string as is known.
func (v value) start() string {
	if v.kind == literal || v.kind == hostFile {
		return v.text
	}
	return v.head
}

func (v value) hidden() bool { return v.kind == assembled || v.kind == encoded }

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
	result, plain, dunder := number, false, false
	for _, v := range operands {
		dunder = dunder || v.dunder || v.kind == literal && strings.Contains(shorten(v.text, maxPathBytes), "__")
		plain = plain || v.plain || v.kind == choice
		switch {
		case v.kind == fetched:
			return v
		case !v.constant():
			return value{}
		case v.kind == encoded:
			result = encoded
		case v.kind != number && result == number:
			result = assembled
		}
	}
	return value{kind: result, plain: plain && !dunder, dunder: dunder}
}

// commandLine joins a literal or a list of literals, and is empty if any part is unknown.
func (v value) commandLine() string {
	if v.kind == literal {
		return v.text
	}
	if v.kind != sequence || len(v.items) > maxChoices {
		return ""
	}
	parts := make([]string, len(v.items))
	for i, item := range v.items {
		if item.kind != literal {
			return ""
		}
		parts[i] = shorten(item.text, maxEffectBytes)
	}
	return strings.Join(parts, " ")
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
