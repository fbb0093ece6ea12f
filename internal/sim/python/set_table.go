package python

import "iter"

// The shape of CPython's set, whose order of iteration follows from it.
const (
	setMinSlots     = 8
	setLinearProbes = 9
	setPerturbShift = 5
)

// A setValue is a set or frozenset: a hash table with open addressing.
type setValue struct {
	class *Type
	slots []setSlot // a power of two of them
	size  int
	fill  int // slots that are or have been in use
	next  int // where pop looks first
}

type setSlot struct {
	key  Value // nil if free
	hash int64
	used bool
}

func (s *setValue) Type() *Type { return s.class }

func (in *Interp) emptySet(class *Type) *setValue {
	in.Budget.Alloc(ObjectSize + setMinSlots*SlotSize)
	return &setValue{class: class, slots: make([]setSlot, setMinSlots)}
}

// setProbes yields, without end, the slots where a hash may be.
func setProbes(hash int64, slots int) iter.Seq[int] {
	return func(yield func(int) bool) {
		mask, perturb := uint64(slots-1), uint64(hash)
		for i := perturb & mask; ; i = (i*5 + 1 + perturb) & mask {
			last := i
			if i+setLinearProbes <= mask {
				last += setLinearProbes
			}
			for at := i; at <= last; at++ {
				if !yield(int(at)) {
					return
				}
			}
			perturb >>= setPerturbShift
		}
	}
}

// find returns key's slot, or else the free one where it belongs. It starts
// again if the payload's __eq__ changes the set.
func (s *setValue) find(in *Interp, key Value, hash int64) *setSlot {
search:
	for {
		slots := s.slots
		var freed *setSlot
		for i := range setProbes(hash, len(slots)) {
			in.Budget.Step(1)
			switch slot, fill := &slots[i], s.fill; {
			case !slot.used && freed != nil && freed.key == nil:
				return freed
			case !slot.used:
				return slot
			case slot.key == nil:
				freed = slot
			case slot.hash == hash:
				equal := in.Equal(slot.key, key)
				if &slots[0] != &s.slots[0] || fill != s.fill || slot.key == nil {
					continue search
				}
				if equal {
					return slot
				}
			}
		}
	}
}

func (s *setValue) has(in *Interp, item setSlot) bool {
	return s.find(in, item.key, item.hash).key != nil
}

func (s *setValue) add(in *Interp, item setSlot) {
	// Growing here too means that a refused allocation never leaves the table full.
	s.makeRoom(in, 0, 4*s.size)
	if slot := s.find(in, item.key, item.hash); slot.key == nil {
		if !slot.used {
			s.fill++
		}
		*slot, s.size = item, s.size+1
		s.makeRoom(in, 0, 4*s.size)
	}
}

func (s *setValue) discard(in *Interp, item setSlot) bool {
	slot := s.find(in, item.key, item.hash)
	if slot.key == nil {
		return false
	}
	slot.key, s.size = nil, s.size-1
	return true
}

// makeRoom moves to more than atLeast slots, if extra items would crowd the table.
func (s *setValue) makeRoom(in *Interp, extra, atLeast int) {
	if (s.fill+extra)*5 < (len(s.slots)-1)*3 {
		return
	}
	count := setMinSlots
	for count <= atLeast {
		count *= 2
	}
	in.Budget.AllocEach(count, SlotSize)
	slots := make([]setSlot, count)
	for item := range s.items(in) {
		for i := range setProbes(item.hash, count) {
			if in.Budget.Step(1); !slots[i].used {
				slots[i] = item
				break
			}
		}
	}
	s.slots, s.fill = slots, s.size
}

// from returns the first slot in use at or after i, or -1.
func (s *setValue) from(in *Interp, i int) int {
	for ; i < len(s.slots); i++ {
		if i%setMinSlots == 0 {
			in.Budget.Step(1)
		}
		if s.slots[i].key != nil {
			return i
		}
	}
	return -1
}

func (s *setValue) items(in *Interp) iter.Seq[setSlot] {
	return func(yield func(setSlot) bool) {
		for i := s.from(in, 0); i >= 0 && yield(s.slots[i]); i = s.from(in, i+1) {
		}
	}
}

func (in *Interp) setItem(key Value) setSlot { return setSlot{key, in.Hash(key), true} }

// setItemsOf yields the items of any iterable with their hashes.
func (in *Interp) setItemsOf(source Value) iter.Seq[setSlot] {
	if s, ok := Unwrap(source).(*setValue); ok {
		return s.items(in)
	}
	return func(yield func(setSlot) bool) {
		for key := range in.Each(source) {
			if !yield(in.setItem(key)) {
				return
			}
		}
	}
}
