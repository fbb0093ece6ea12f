package signature

import (
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	gramSize = 4
	// filterBits is the logarithm of the size of a part's filter.
	filterBits = 17
	// crowded is the number of rules under one key past which a rule is filed by a marker instead of its path.
	crowded = 2
)

// An index finds the few rules that could match a request, in one pass over its text.
//
// A rule is filed under one of its conditions, by the four bytes of each pattern that the fewest other rules
// are filed under. Unlike an Aho-Corasick table, that takes memory for each pattern and not for each byte.
type index struct {
	parts [partCount]*grams
	// unfiled are the rules whose fixed texts are too short, which every request is tried against.
	unfiled []entry
}

type entry struct {
	rule      *rule
	signature int
}

type grams struct {
	anchors map[gram][]anchor
	// filter spares most positions of a text the map.
	filter [1 << filterBits / 64]uint64
}

// An anchor is a text that a rule needs, and the offset in it of the bytes that it is filed under.
type anchor struct {
	entry
	text   string
	offset int
}

// A gram is four bytes of a text.
type gram uint32

func gramAt(text string, i int) gram {
	return gram(text[i])<<24 | gram(text[i+1])<<16 | gram(text[i+2])<<8 | gram(text[i+3])
}

func (a anchor) gram() gram { return gramAt(a.text, a.offset) }

func filterBit(g gram) (word uint32, bit uint64) {
	hash := uint32(g) * 2654435761 >> (32 - filterBits) // Knuth's multiplicative hash
	return hash / 64, 1 << (hash % 64)
}

func (x *index) add(e entry) {
	var best *condition
	least := math.MaxInt
	for i := range e.rule.conditions {
		c, crowd := &e.rule.conditions[i], 0
		for _, p := range c.patterns {
			_, n := x.in(c.parts[0]).rarest(p)
			crowd = max(crowd, n)
		}
		if crowd < least && least > crowded {
			best, least = c, crowd
		}
	}
	if best == nil {
		x.unfiled = append(x.unfiled, e)
		return
	}
	for _, in := range best.parts {
		for _, p := range best.patterns {
			g := x.in(in)
			a, _ := g.rarest(p)
			a.entry = e
			g.anchors[a.gram()] = append(g.anchors[a.gram()], a)
			word, bit := filterBit(a.gram())
			g.filter[word] |= bit
		}
	}
}

func (x *index) in(p part) *grams {
	if x.parts[p] == nil {
		x.parts[p] = &grams{anchors: map[gram][]anchor{}}
	}
	return x.parts[p]
}

// rarest also returns how many anchors have the same gram, or [math.MaxInt] if the pattern has no gram.
func (g *grams) rarest(p pattern) (best anchor, crowd int) {
	crowd = math.MaxInt
	for _, piece := range p {
		for i := 0; i+gramSize <= len(piece); i++ {
			a := anchor{text: piece, offset: i}
			if n := len(g.anchors[a.gram()]); n < crowd || n == crowd && len(piece) > len(best.text) {
				best, crowd = a, n
			}
		}
	}
	return best, crowd
}

// candidates returns each rule at most once.
func (x *index) candidates(r *request) []entry {
	found := map[entry]bool{}
	for in, g := range x.parts {
		if g != nil {
			g.search(r.texts[in], found)
		}
	}
	return slices.AppendSeq(slices.Clone(x.unfiled), maps.Keys(found))
}

func (g *grams) search(text string, found map[entry]bool) {
	var last gram
	for i := range len(text) {
		last = last<<8 | gram(text[i])
		if word, bit := filterBit(last); g.filter[word]&bit == 0 {
			continue
		}
		for _, a := range g.anchors[last] {
			if start := i + 1 - gramSize - a.offset; start >= 0 && strings.HasPrefix(text[start:], a.text) {
				found[a.entry] = true
			}
		}
	}
}
