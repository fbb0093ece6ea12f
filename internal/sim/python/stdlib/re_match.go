package stdlib

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

var (
	matchType        = python.NewType("re.Match", python.ObjectType)
	reGroupReference = regexp.MustCompile(`^\\(?:g<(\w+)>|([1-9]\d?))`)
)

// A reMatch has the start and end of each group, or -1 for one that took no part.
type reMatch struct {
	*reSubject
	spans []int
}

func (*reMatch) Type() *python.Type { return matchType }

func defineMatch() {
	method := func(fn func(m *reMatch, c python.Call) python.Value) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			m := c.Self.(*reMatch)
			in.Taint(python.OriginOf(m.value))
			return fn(m, c)
		}
	}
	matchType.Partial = true
	matchType.Methods(python.Natives{
		"group": method((*reMatch).selected), "__getitem__": method((*reMatch).selected),
		"groups": method(func(m *reMatch, c python.Call) python.Value {
			return m.in.NewTuple(m.groups(cmp.Or(m.in.Bind(c, "default?")[0], python.None))...)
		}),
		"groupdict": method(func(m *reMatch, c python.Call) python.Value {
			absent := cmp.Or(m.in.Bind(c, "default?")[0], python.None)
			return m.byName(m.in, func(group int) python.Value { return m.group(group, absent) })
		}),
		"start": method(func(m *reMatch, c python.Call) python.Value { return m.span(c.Arg(0)).Items[0] }),
		"end":   method(func(m *reMatch, c python.Call) python.Value { return m.span(c.Arg(0)).Items[1] }),
		"span":  method(func(m *reMatch, c python.Call) python.Value { return m.span(c.Arg(0)) }),
		"expand": method(func(m *reMatch, c python.Call) python.Value {
			return strOrBytes(m.in, m.expand(m.in.Bind(c, "template")[0]), m.binary)
		}),
		"__repr__": method(func(m *reMatch, _ python.Call) python.Value {
			return m.in.NewStr(fmt.Sprintf("<re.Match object; span=%s, match=%.50s>", m.in.Repr(m.span(nil)), m.in.Repr(m.group(0, nil))))
		}),
	}).Getters(python.Getters{
		"string": func(_ *python.Interp, self python.Value) python.Value { return self.(*reMatch).value },
		"re":     func(_ *python.Interp, self python.Value) python.Value { return self.(*reMatch).rePattern },
	})
}

// index returns the number of the group with this number or name, or 0 for nil.
func (m *reMatch) index(v python.Value) int {
	if v == nil {
		return 0
	}
	group := -1
	switch v := m.in.Known(v).(type) {
	case python.Int:
		group = int(v)
	case *python.Str:
		if m.in.Budget.Scan(bytewiseCost * len(m.names)); v.Text != "" {
			group = slices.Index(m.names, v.Text)
		}
	}
	if group < 0 || group >= len(m.names) {
		m.in.Raise(python.IndexError, "no such group")
	}
	return group
}

func (m *reMatch) group(group int, absent python.Value) python.Value {
	if m.spans[2*group] < 0 {
		return absent
	}
	return strOrBytes(m.in, m.text[m.spans[2*group]:m.spans[2*group+1]], m.binary)
}

func (m *reMatch) groups(absent python.Value) (all []python.Value) {
	for group := 1; group < len(m.names); group++ {
		all = append(all, m.group(group, absent))
	}
	return all
}

func (m *reMatch) selected(c python.Call) python.Value {
	if len(c.Args) <= 1 {
		return m.group(m.index(c.Arg(0)), python.None)
	}
	all := lists.Map(c.Args, func(v python.Value) python.Value { return m.group(m.index(v), python.None) })
	return m.in.NewTuple(all...)
}

func (m *reMatch) span(v python.Value) *python.Tuple {
	group := m.index(v)
	return m.in.NewTuple(m.characterOffset(m.spans[2*group]), m.characterOffset(m.spans[2*group+1]))
}

func (m *reMatch) expand(v python.Value) string {
	template, _, ok := textOrData(m.in, v)
	if !ok {
		m.in.Raise(python.TypeError, "decoding to str: need a bytes-like object, %s found", v.Type().Name)
	}
	var out strings.Builder
	for at := 0; at < len(template); {
		piece, size := m.templatePiece(template, at)
		m.in.Budget.Step(4)
		m.in.Budget.Alloc(len(piece))
		out.WriteString(piece)
		at += size
	}
	return out.String()
}

func (m *reMatch) templatePiece(template string, at int) (piece string, size int) {
	rest := template[at:]
	if plain, _, _ := strings.Cut(rest, `\`); plain != "" {
		return plain, len(plain)
	}
	if reference := reGroupReference.FindStringSubmatch(rest[:min(len(rest), maxCodeItems)]); reference != nil {
		name := reference[1] + reference[2]
		group, err := strconv.Atoi(name)
		if err != nil {
			group = m.index(python.Const(name))
		} else if group >= len(m.names) {
			m.in.Raise(reError, "invalid group reference %d at position %d", group, at+1+2*min(1, len(reference[1])))
		}
		return m.text[max(0, m.spans[2*group]):max(0, m.spans[2*group+1])], len(reference[0])
	}
	if len(rest) == 1 {
		m.in.Raise(reError, "bad escape (end of pattern) at position %d", at)
	}
	if i := strings.IndexByte(`abfnrtv\0`, rest[1]); i >= 0 {
		return "\a\b\f\n\r\t\v\\\x00"[i : i+1], 2
	}
	if letter := rest[1] | 0x20; letter >= 'a' && letter <= 'z' {
		m.in.Raise(reError, "bad escape %s at position %d", rest[:2], at)
	}
	return `\`, 1
}
