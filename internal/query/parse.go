package query

import (
	"fmt"
	"strings"

	"antlion/internal/text/inert"
)

// Parse reads a query. An empty one gives a nil Node, and a bad one an [*Error].
//
//	query = all { "OR" all }
//	all   = one { [ "AND" ] one }
//	one   = ( "NOT" | "-" ) one | "(" query ")" | [ field ":" ] ( word | phrase )
func (l Language) Parse(query string) (Node, error) {
	if len(query) > MaxLength {
		return nil, &Error{query, runeStart(query, MaxLength), len(query), fmt.Sprintf("longer than %d bytes", MaxLength)}
	}
	p := parser{language: l, query: query, items: l.scan(query)}
	if p.peek() == itemEnd {
		return nil, nil
	}
	node, err := p.parseAny(0)
	if err != nil {
		return nil, err
	}
	if p.peek() != itemEnd {
		return nil, p.failAt(p.next(), "this parenthesis closes nothing")
	}
	return node, nil
}

type parser struct {
	language Language
	query    string
	items    []item // those not yet read
	terms    int
}

func (p *parser) peek() itemKind { return p.items[0].kind }

func (p *parser) next() item {
	it := p.items[0]
	if it.kind != itemEnd {
		p.items = p.items[1:]
	}
	return it
}

func (p *parser) failAt(it item, format string, args ...any) error {
	return &Error{p.query, it.start, it.end, fmt.Sprintf(format, args...)}
}

func (p *parser) parseAny(depth int) (Node, error) {
	var nodes Or
	for {
		node, err := p.parseAll(depth)
		if err != nil {
			return nil, err
		}
		if nodes = append(nodes, node); p.peek() != itemOr {
			return simplest(nodes, nodes), nil
		}
		p.next()
	}
}

func (p *parser) parseAll(depth int) (Node, error) {
	var nodes And
	for {
		node, err := p.parseOne(depth)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
		switch p.peek() {
		case itemEnd, itemClose, itemOr:
			return simplest(nodes, nodes), nil
		case itemAnd:
			p.next()
		}
	}
}

// simplest returns group, unless it has just one member.
func simplest(group Node, members []Node) Node {
	if len(members) == 1 {
		return members[0]
	}
	return group
}

func (p *parser) parseOne(depth int) (Node, error) {
	it := p.next()
	if depth == MaxDepth && (it.kind == itemNot || it.kind == itemOpen) {
		return nil, p.failAt(it, "nested more than %d deep", MaxDepth)
	}
	switch it.kind {
	case itemTerm:
		return p.parseTerm(it)
	case itemNot:
		node, err := p.parseOne(depth + 1)
		return Not{node}, err
	case itemOpen:
		node, err := p.parseAny(depth + 1)
		if err == nil && p.next().kind != itemClose {
			err = p.failAt(it, "this parenthesis is never closed")
		}
		return node, err
	case itemUnclosed:
		return nil, p.failAt(it, "this quote is never closed")
	case itemEnd:
		return nil, p.failAt(it, "the query ends where a term should follow")
	}
	return nil, p.failAt(it, "expected a term here; to search for %[1]s itself, write \"%[1]s\"", p.query[it.start:it.end])
}

func (p *parser) parseTerm(it item) (Node, error) {
	if it.field == "" {
		it.field = string(Text)
	}
	spec, known := p.language.field(it.field)
	if !known {
		return nil, p.unknownField(it)
	}
	if it.quoted || spec.shape == word || spec.shape == prose {
		return p.parseValue(spec, it.value, item{start: it.valueAt, end: it.end})
	}
	var nodes Or
	at := it.valueAt
	for value := range strings.SplitSeq(it.value, ",") {
		node, err := p.parseValue(spec, value, item{start: at, end: at + len(value)})
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
		at += len(value) + len(",")
	}
	return simplest(nodes, nodes), nil
}

func (p *parser) parseValue(spec FieldSpec, value string, place item) (Node, error) {
	if p.terms++; p.terms > MaxTerms {
		return nil, p.failAt(place, "more than %d terms", MaxTerms)
	}
	if value == "" {
		return nil, p.failAt(place, "%s: needs a value", spec.Field)
	}
	plain := inert.Refang(value)
	if spec.Field == IP || spec.Field == Indicator {
		value = plain
	}
	term, err := spec.term(value)
	if err != nil {
		return nil, p.failAt(place, "%v", err)
	}
	// A visitor may have sent the defanged form, so text is sought both ways.
	if spec.Field == Text && plain != value {
		p.terms++
		return Or{term, Term{Field: Text, Text: plain}}, nil
	}
	return term, nil
}

func (p *parser) unknownField(it item) error {
	var names []string
	for _, f := range Fields() {
		names = append(names, string(f.Field))
	}
	name := item{start: it.start, end: it.start + len(it.field)}
	if near := nearest(it.field, names); near != "" {
		return p.failAt(name, "unknown field %s: did you mean %q?", quoted(it.field), near)
	}
	return p.failAt(name, "unknown field %s: put text with a colon in double quotes, or use one of %s",
		quoted(it.field), strings.Join(names, ", "))
}
