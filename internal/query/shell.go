package query

import (
	"slices"
	"strings"
	"unicode"
)

// Join makes one query of command-line arguments. The shell has removed their
// quotes, so Join puts them back where they were meant: org:"Example Net" and
// "import os" stay whole, and 'is:exploit OR has:cve' stays a query.
func (l Language) Join(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = l.requote(arg)
	}
	return strings.Join(words, " ")
}

func (l Language) requote(arg string) string {
	if !strings.ContainsFunc(strings.TrimSpace(arg), unicode.IsSpace) {
		return arg
	}
	items := l.scan(arg)
	first := slices.IndexFunc(items, func(it item) bool { return it.kind != itemNot || arg[it.start] != '-' })
	isSyntax := func(it item) bool { return l.isSyntax(arg, it) }
	lead := items[first]
	if lead.kind == itemTerm && !lead.quoted && !slices.ContainsFunc(items[first+1:], isSyntax) {
		if value := arg[lead.valueAt:]; l.takesSpaces(lead.field, value) {
			return arg[:lead.valueAt] + Quote(value)
		}
	}
	if slices.ContainsFunc(items, isSyntax) {
		return arg
	}
	return Quote(arg)
}

// takesSpaces reports whether all of value, spaces included, can belong to the field.
func (l Language) takesSpaces(field, value string) bool {
	spec, known := l.field(field)
	if known && (spec.Field == Since || spec.Field == Until) {
		_, err := spec.parse(value)
		return err == nil
	}
	return known && spec.shape == prose && strings.TrimLeftFunc(value, unicode.IsSpace) == value
}

// isSyntax reports whether an item would be odd in code or prose. Minus signs,
// parentheses and lower-case keywords would not: rm -rf, x = (1), a or b.
func (l Language) isSyntax(arg string, it item) bool {
	switch it.kind {
	case itemAnd, itemOr, itemNot:
		_, upperCase := keywords[arg[it.start:it.end]]
		return upperCase
	case itemUnclosed:
		return true
	}
	_, known := l.field(it.field)
	return known || it.quoted || it.field != "" && it.value != ""
}

// A Completion is a way to finish a word.
type Completion struct{ Word, Help string }

// Complete lists the fields, or the values of a field, that word may be the start of.
func (l Language) Complete(word string) []Completion {
	term := strings.TrimLeft(word, "-(")
	name, value, hasValue := strings.Cut(term, ":")
	var found []Completion
	if !hasValue {
		for _, spec := range l.fields() {
			if rest, ok := strings.CutPrefix(string(spec.Field), name); ok {
				found = append(found, Completion{word + rest + ":", spec.Help})
			}
		}
		return found
	}
	if spec, known := l.field(name); known {
		value = value[strings.LastIndexAny(value, ",<>=")+1:]
		for _, choice := range spec.choices {
			if rest, ok := strings.CutPrefix(choice, value); ok {
				found = append(found, Completion{Word: word + rest})
			}
		}
	}
	return found
}
