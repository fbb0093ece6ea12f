package python

import (
	"slices"

	py "antlion/internal/sim/pysyntax"
)

func (in *Interp) execMatch(f *Frame, n *py.Match) flow {
	subject := in.eval(f, n.Subject)
	for _, c := range n.Cases {
		if in.match(f, c.Pattern, subject) && (c.Guard == nil || in.Truth(in.eval(f, c.Guard))) {
			return in.execBlock(f, c.Body)
		}
	}
	return onward
}

func (in *Interp) match(f *Frame, pattern py.Pattern, v Value) bool {
	in.Budget.Step(1)
	switch p := pattern.(type) {
	case *py.MatchValue:
		return in.Equal(v, in.eval(f, p.Value))
	case *py.MatchSingleton:
		truth, isBool := p.Value.(bool)
		return isBool && v == Bool(truth) || !isBool && v == None
	case *py.MatchOr:
		return slices.ContainsFunc(p.Patterns, func(option py.Pattern) bool { return in.match(f, option, v) })
	case *py.MatchAs:
		return (p.Pattern == nil || in.match(f, p.Pattern, v)) && in.capture(f, p.Name, v)
	case *py.MatchStar:
		return in.capture(f, p.Name, v)
	case *py.MatchSequence:
		return in.matchSequence(f, p.Patterns, v)
	case *py.MatchMapping:
		return in.matchMapping(f, p, v)
	case *py.MatchClass:
		return in.matchClass(f, p, v)
	}
	return false
}

func (in *Interp) capture(f *Frame, name string, v Value) bool {
	if name != "" {
		in.store(f, name, v)
	}
	return true
}

func (in *Interp) matchSequence(f *Frame, patterns []py.Pattern, v Value) bool {
	if !v.Type().Extends(ListType) && !v.Type().Extends(TupleType) {
		return false
	}
	in.Budget.Step(len(patterns))
	items := in.Collect(v)
	for star, p := range patterns {
		end := len(items) - (len(patterns) - 1 - star)
		if _, ok := p.(*py.MatchStar); ok && end >= star {
			items = slices.Concat(items[:star], []Value{in.NewList(items[star:end:end]...)}, items[end:])
			break
		}
	}
	return slices.EqualFunc(patterns, items, func(p py.Pattern, item Value) bool { return in.match(f, p, item) })
}

func (in *Interp) matchMapping(f *Frame, p *py.MatchMapping, v Value) bool {
	if !v.Type().Extends(DictType) {
		return false
	}
	rest := in.NewDict()
	for key, value := range in.Mapping(v) {
		rest.Set(in, key, value)
	}
	for i, key := range p.Keys {
		if value := rest.Delete(in, in.eval(f, key)); value == nil || !in.match(f, p.Patterns[i], value) {
			return false
		}
	}
	return in.capture(f, p.Rest, rest)
}

func (in *Interp) matchClass(f *Frame, p *py.MatchClass, v Value) bool {
	class := in.eval(f, p.Cls)
	if !in.IsInstance(v, class) {
		return false
	}
	matchAttr := func(name *Str, via string, pattern py.Pattern) bool {
		var attr Value
		return !in.Catch(AttributeError, func() { attr = in.Reach(v, name, via) }) && in.match(f, pattern, attr)
	}
	names, _ := in.FindAttr(class, "__match_args__").(*Tuple)
	for i, pattern := range p.Patterns {
		// A built-in type with no __match_args__ matches the subject itself.
		if names == nil || i >= len(names.Items) {
			if !in.match(f, pattern, v) {
				return false
			}
		} else if name, ok := names.Items[i].(*Str); !ok || !matchAttr(name, "match", pattern) {
			return false
		}
	}
	for i, name := range p.KwdAttrs {
		if !matchAttr(f.Code.name(name), "", p.KwdPatterns[i]) {
			return false
		}
	}
	return true
}
