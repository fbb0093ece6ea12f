package stdlib

import (
	"cmp"
	"slices"

	"antlion/internal/sim/python"
)

// autojunkLength is the length from which difflib starts no match at a very common item.
const autojunkLength = 200

// A matcher compares two sequences, whose distinct items it has numbered.
type matcher struct {
	in     *python.Interp
	a, b   []int
	places map[int][]int // where in b each item is
}

func similarity(in *python.Interp, a, b python.Value, autojunk bool) python.Float {
	numbers := in.NewDict()
	number := func(sequence python.Value) (items []int) {
		for item := range in.Each(in.Known(sequence)) {
			in.Budget.Alloc(python.SlotSize)
			items = append(items, in.Int(in.CallMethod(numbers, "setdefault", item, python.Int(numbers.Len()))))
		}
		return items
	}
	m := matcher{in, number(a), number(b), map[int][]int{}}
	if len(m.a)+len(m.b) == 0 {
		return 1
	}
	for j, item := range m.b {
		m.places[item] = append(m.places[item], j)
	}
	for item, places := range m.places {
		if autojunk && len(m.b) >= autojunkLength && len(places) > len(m.b)/100+1 {
			delete(m.places, item)
		}
	}
	return 2 * python.Float(m.matched(0, len(m.a), 0, len(m.b))) / python.Float(len(m.a)+len(m.b))
}

// matched counts the longest common run, and those on either side of it in turn.
func (m matcher) matched(aLow, aHigh, bLow, bHigh int) int {
	defer m.in.Budget.Leave(m.in.Budget.Enter())
	i, j, size := m.longest(aLow, aHigh, bLow, bHigh)
	for i > aLow && j > bLow && m.a[i-1] == m.b[j-1] {
		i, j, size = i-1, j-1, size+1
	}
	for i+size < aHigh && j+size < bHigh && m.a[i+size] == m.b[j+size] {
		size++
	}
	if size == 0 {
		return 0
	}
	return size + m.matched(aLow, i, bLow, j) + m.matched(i+size, aHigh, j+size, bHigh)
}

func (m matcher) longest(aLow, aHigh, bLow, bHigh int) (aStart, bStart, size int) {
	aStart, bStart = aLow, bLow
	var runs map[int]int
	for i := aLow; i < aHigh; i++ {
		m.in.Budget.Step(2 + 2*len(m.places[m.a[i]]))
		longer := map[int]int{}
		for _, j := range m.places[m.a[i]] {
			if j < bLow || j >= bHigh {
				continue
			}
			if longer[j] = runs[j-1] + 1; longer[j] > size {
				aStart, bStart, size = i-runs[j-1], j-runs[j-1], longer[j]
			}
		}
		runs = longer
	}
	return aStart, bStart, size
}

func closeMatches(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "word", "possibilities", "n?", "cutoff?")
	scored, best := in.NewList(), []python.Value{}
	for word := range in.Each(args[1]) {
		if score := similarity(in, word, args[0], true); float64(score) >= floatOr(in, args[3], 0.6) {
			in.CallMethod(scored, "append", in.NewTuple(score, word))
		}
	}
	in.CallMethod(scored, "sort")
	n := in.IntOr(args[2], 3)
	for _, pair := range slices.Backward(scored.Items) {
		if len(best) < n {
			best = append(best, in.Item(pair, python.Int(1)))
		}
	}
	return in.NewList(best...)
}

func fillDifflib(_ *python.Interp, m *python.Module) {
	m.Set("SequenceMatcher", sequenceMatcherType)
	m.Functions(python.Natives{"get_close_matches": closeMatches})
}

var sequenceMatcherType = partialType("difflib.SequenceMatcher").
	Constructor(func(in *python.Interp, c python.Call) python.Value {
		args, empty := in.Bind(c, "isjunk?", "a?", "b?", "autojunk?"), python.Value(python.Const(""))
		if python.Given(args[0]) {
			return in.Gap("difflib.SequenceMatcher(isjunk)")
		}
		return in.NewObject(c.Self.(*python.Type), "a", cmp.Or(args[1], empty), "b", cmp.Or(args[2], empty),
			"autojunk",
			cmp.Or[python.Value](args[3], python.Bool(true)))
	}).Methods(python.Natives{"ratio": func(in *python.Interp, c python.Call) python.Value {
	return similarity(in, in.Attr(c.Self, "a"), in.Attr(c.Self, "b"), in.Truth(in.Attr(c.Self, "autojunk")))
}})
