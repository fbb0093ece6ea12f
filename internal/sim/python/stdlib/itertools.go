package stdlib

import (
	"cmp"
	"maps"
	"slices"

	"antlion/internal/lists"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// An iterTool returns the next function of the iterator that a call makes.
type iterTool func(in *python.Interp, c python.Call) func() python.Value

var iterTools = map[string]iterTool{
	"count": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "start?", "step?")
		n, step := cmp.Or[python.Value](args[0], python.Int(0)), cmp.Or[python.Value](args[1], python.Int(1))
		return func() (current python.Value) {
			current, n = n, in.Binary(pysyntax.Add, n, step)
			return current
		}
	},
	"cycle": func(in *python.Interp, c python.Call) func() python.Value {
		items, i := in.NewList(in.Collect(in.Bind(c, "iterable")[0])...).Items, -1
		return func() python.Value {
			if i++; len(items) == 0 {
				return nil
			}
			return items[i%len(items)]
		}
	},
	"repeat": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "object", "times?")
		left := in.IntOr(args[1], 1<<62)
		return func() python.Value {
			if left--; left < 0 {
				return nil
			}
			return args[0]
		}
	},
	"chain": func(in *python.Interp, c python.Call) func() python.Value { return chained(in, in.NewTuple(c.Args...)) },
	"islice": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "iterable", "start", "stop?", "step?")
		wanted, stop := 0, in.IntOr(args[1], 1<<62)
		if args[2] != nil {
			wanted, stop = in.IntOr(args[1], 0), in.IntOr(args[2], 1<<62)
		}
		source, step, at := in.Iter(args[0]), max(1, in.IntOr(args[3], 1)), 0
		return func() (item python.Value) {
			for ; wanted < stop && at <= wanted; at++ {
				if item = in.Next(source); item == nil {
					return nil
				}
			}
			wanted += step
			return item
		}
	},
	"starmap": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "function", "iterable")
		return mapped(in, args[1], func(item python.Value) python.Value { return in.Call(args[0], in.Collect(item)...) })
	},
	"takewhile": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "predicate", "iterable")
		return mapped(in, args[1], func(item python.Value) python.Value {
			if in.Truth(in.Call(args[0], item)) {
				return item
			}
			return nil
		})
	},
	"accumulate": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "iterable", "func?", "initial?")
		var total python.Value
		source := args[0]
		if python.Given(args[2]) {
			source = in.NewIterator(nil, chained(in, in.NewTuple(in.NewTuple(args[2]), source)))
		}
		return mapped(in, source, func(item python.Value) python.Value {
			switch {
			case total == nil:
				total = item
			case python.Given(args[1]):
				total = in.Call(args[1], total, item)
			default:
				total = in.Binary(pysyntax.Add, total, item)
			}
			return total
		})
	},
	"zip_longest": func(in *python.Interp, c python.Call) func() python.Value {
		sources := lists.Map(c.Args, in.Iter)
		return func() python.Value {
			row, more := make([]python.Value, len(sources)), false
			for i, source := range sources {
				item := in.Next(source)
				row[i], more = cmp.Or(item, python.OrNone(c.Kwarg("fillvalue"))), more || item != nil
			}
			if !more {
				return nil
			}
			return in.NewTuple(row...)
		}
	},
	"product": func(in *python.Interp, c python.Call) func() python.Value {
		pools := lists.Map(c.Args, func(v python.Value) []python.Value { return in.NewList(in.Collect(v)...).Items })
		return selections(in, pools, in.IntOr(c.Kwarg("repeat"), 1), func([]int, int) bool { return true })
	},
	"groupby": groupBy,
	"dropwhile": func(in *python.Interp, c python.Call) func() python.Value {
		args, dropping := in.Bind(c, "predicate", "iterable"), true
		return filtered(in, args[1], func(item python.Value) bool {
			dropping = dropping && in.Truth(in.Call(args[0], item))
			return !dropping
		})
	},
	"filterfalse": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "function", "iterable")
		return filtered(in, args[1], func(item python.Value) bool { return !in.Truth(in.SortKey(args[0], item)) })
	},
	"compress": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "data", "selectors")
		selectors, ended := in.Iter(args[1]), false
		next := filtered(in, args[0], func(python.Value) bool {
			selector := in.Next(selectors)
			ended = selector == nil
			return ended || in.Truth(selector)
		})
		return func() python.Value {
			if item := next(); !ended {
				return item
			}
			return nil
		}
	},
	"pairwise": func(in *python.Interp, c python.Call) func() python.Value {
		source := in.Iter(in.Bind(c, "iterable")[0])
		last := cmp.Or[python.Value](in.Next(source), python.None)
		return mapped(in, source, func(item python.Value) (pair python.Value) {
			pair, last = in.NewTuple(last, item), item
			return pair
		})
	},
	"batched": func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "iterable", "n")
		source, n := in.Iter(args[0]), in.Int(args[1])
		if n < 1 {
			in.Raise(python.ValueError, "n must be at least one")
		}
		return func() python.Value {
			var batch []python.Value
			for item := range in.Each(source) {
				in.Afford(len(batch), python.SlotSize)
				if batch = append(batch, item); len(batch) == n {
					break
				}
			}
			if batch == nil {
				return nil
			}
			return in.NewTuple(batch...)
		}
	},
	"combinations_with_replacement": arrangements(func(chosen []int, next int) bool { return len(chosen) == 0 || next >= chosen[len(chosen)-1] }),
	"permutations":                  arrangements(func(chosen []int, next int) bool { return !slices.Contains(chosen, next) }),
	"combinations":                  arrangements(func(chosen []int, next int) bool { return len(chosen) == 0 || next > chosen[len(chosen)-1] }),
}

func fillItertools(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{"tee": tee})
	m.Classes(iterToolTypes...)
}

var iterToolTypes = func() (types []*python.Type) {
	for _, name := range slices.Sorted(maps.Keys(iterTools)) {
		t, tool := python.NewIteratorType("itertools."+name), iterTools[name]
		t.Constructor(func(in *python.Interp, c python.Call) python.Value { return in.NewIterator(t, tool(in, c)) })
		if types = append(types, t); name == "chain" {
			t.StaticMethods(python.Natives{"from_iterable": func(in *python.Interp, c python.Call) python.Value {
				return in.NewIterator(t, chained(in, in.Bind(c, "iterable")[0]))
			}})
		}
	}
	return types
}()

func mapped(in *python.Interp, iterable python.Value, fn func(python.Value) python.Value) func() python.Value {
	source := in.Iter(iterable)
	return func() python.Value {
		if item := in.Next(source); item != nil {
			return fn(item)
		}
		return nil
	}
}

func chained(in *python.Interp, iterables python.Value) func() python.Value {
	rest, current := in.Iter(iterables), in.Iter(in.NewTuple())
	return func() python.Value {
		for {
			if item := in.Next(current); item != nil {
				return item
			}
			next := in.Next(rest)
			if next == nil {
				return nil
			}
			current = in.Iter(next)
		}
	}
}

func arrangements(allowed func(chosen []int, next int) bool) iterTool {
	return func(in *python.Interp, c python.Call) func() python.Value {
		args := in.Bind(c, "iterable", "r?")
		pool := in.NewList(in.Collect(args[0])...).Items
		return selections(in, [][]python.Value{pool}, in.IntOr(args[1], len(pool)), allowed)
	}
}

// selections yields, in order, each allowed way to take one item from every pool, repeat times over.
func selections(in *python.Interp, pools [][]python.Value, repeat int, allowed func(chosen []int, next int) bool) func() python.Value {
	in.Budget.AllocEach(repeat, len(pools)*python.SlotSize)
	pools = slices.Repeat(pools, repeat)
	var chosen []int
	next, exhausted := 0, false
	back := func() {
		if exhausted = len(chosen) == 0; !exhausted {
			chosen, next = chosen[:len(chosen)-1], chosen[len(chosen)-1]+1
		}
	}
	return func() python.Value {
		for !exhausted {
			in.Budget.Step(1 + len(chosen)/16)
			switch {
			case len(chosen) == len(pools):
				row := make([]python.Value, len(chosen))
				for i, at := range chosen {
					row[i] = pools[i][at]
				}
				back()
				return in.NewTuple(row...)
			case next == len(pools[len(chosen)]):
				back()
			case allowed(chosen, next):
				chosen, next = append(chosen, next), 0
			default:
				next++
			}
		}
		return nil
	}
}

func filtered(in *python.Interp, iterable python.Value, keep func(python.Value) bool) func() python.Value {
	source := in.Iter(iterable)
	return func() python.Value {
		for item := range in.Each(source) {
			if keep(item) {
				return item
			}
		}
		return nil
	}
}

func groupBy(in *python.Interp, c python.Call) func() python.Value {
	args := in.Bind(c, "iterable", "key?")
	source, groups := in.Iter(args[0]), 0
	var item, key, current python.Value
	// inGroup reads ahead by one item, and reports whether that belongs to the current group.
	inGroup := func() bool {
		if item == nil {
			next := in.Next(source)
			if next == nil {
				return false
			}
			key, item = in.SortKey(args[1], next), next
		}
		return current != nil && in.Equal(key, current)
	}
	return func() python.Value {
		for inGroup() {
			item = nil
		}
		if groups++; item == nil {
			return nil
		}
		current = key
		group := groups
		return in.NewTuple(key, in.NewIterator(nil, func() (next python.Value) {
			if group == groups && inGroup() {
				next, item = item, nil
			}
			return next
		}))
	}
}

func tee(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "iterable", "n?")
	source := in.Iter(args[0])
	var seen, copies []python.Value
	for range in.IntOr(args[1], 2) {
		at := -1
		copies = append(copies, in.NewIterator(nil, func() python.Value {
			if at++; at >= len(seen) {
				in.Budget.Alloc(python.SlotSize)
				item := in.Next(source)
				seen = append(seen, item)
			}
			return seen[min(at, len(seen)-1)]
		}))
	}
	return in.NewTuple(copies...)
}
