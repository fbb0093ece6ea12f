package python

import (
	"iter"
	"strings"
	"unicode/utf8"

	"antlion/internal/text/pyjson"
)

const (
	// shortStr is the length up to which it is not worth remembering a string's layout.
	shortStr = 32
	// runesPerStep is how many characters a step pays to decode one by one.
	runesPerStep = 3
)

// firstRune is utf8.DecodeRuneInString for text that may hold lone surrogates.
func firstRune(s string) (r rune, size int) {
	if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

func lastRune(s string) (r rune, size int) {
	if r, size = firstRune(s[max(len(s)-3, 0):]); size == 3 {
		return r, size
	}
	return utf8.DecodeLastRuneInString(s)
}

func runeText(r rune) string { return string(pyjson.AppendRune(nil, r)) }

// Runes yields the offset and value of each code point, lone surrogates included.
func Runes(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for at := 0; at < len(s); {
			r, size := firstRune(s[at:])
			if !yield(at, r) {
				return
			}
			at += size
		}
	}
}

// payRunes pays for looking at n characters one by one.
func (in *Interp) payRunes(n int) { in.Budget.Step(n / runesPerStep) }

func (in *Interp) strIsASCII(s string) bool {
	in.Budget.Scan(len(s))
	var bits byte
	for i := range len(s) {
		bits |= s[i]
	}
	return bits < utf8.RuneSelf
}

func (in *Interp) runeCount(s string) (n int) {
	if in.strIsASCII(s) {
		return len(s)
	}
	in.payRunes(len(s))
	for range Runes(s) {
		n++
	}
	return n
}

// strLayouts remembers where the characters of long strings start. It is not
// kept in the strings, since constant ones are shared between interpreters.
type strLayouts struct {
	offsets map[*Str][]int32
	// The first asciiLen bytes of growing are known to be ASCII.
	growing  *strings.Builder
	asciiLen int
}

// strOffsets returns the offset of each code point and of the end, or nil for ASCII.
func (in *Interp) strOffsets(s *Str) []int32 {
	known := &in.layouts
	if len(s.Text) <= shortStr {
		return in.findOffsets(s.Text)
	}
	if s.grown != nil && s.grown == known.growing && in.strIsASCII(s.Text[min(known.asciiLen, len(s.Text)):]) {
		known.asciiLen = max(known.asciiLen, len(s.Text))
		return nil
	}
	offsets, ok := known.offsets[s]
	if ok {
		return offsets
	}
	if known.offsets == nil {
		known.offsets = map[*Str][]int32{}
	}
	offsets = in.findOffsets(s.Text)
	in.Budget.Alloc(ObjectSize + 4*len(offsets))
	known.offsets[s] = offsets
	if offsets == nil && s.grown != nil {
		known.growing, known.asciiLen = s.grown, len(s.Text)
	}
	return offsets
}

func (in *Interp) findOffsets(text string) []int32 {
	count := in.runeCount(text)
	if count == len(text) {
		return nil
	}
	in.Afford(count, 4)
	offsets := make([]int32, 0, count+1)
	for at := range Runes(text) {
		offsets = append(offsets, int32(at)) //nolint:gosec // the budget bounds a string's length
	}
	return append(offsets, int32(len(text))) //nolint:gosec // likewise
}

// A strBuffer builds text of unknown size, and gives up before it outgrows the budget.
type strBuffer struct {
	in   *Interp
	data []byte
}

// room allows for the copies that growing the buffer and making the result take.
func (b *strBuffer) room(more int) { b.in.Afford(len(b.data)+more, 2) }

func (b *strBuffer) add(s string) {
	b.room(len(s))
	b.in.Budget.Scan(len(s))
	b.data = append(b.data, s...)
}

func (b *strBuffer) addRune(r rune) {
	b.room(utf8.UTFMax)
	b.data = pyjson.AppendRune(b.data, r)
}

func (b *strBuffer) String() string { return string(b.data) }

// repeatText is strings.Repeat for a count that the payload chose.
func (in *Interp) repeatText(s string, count int) string {
	if count <= 0 || s == "" {
		return ""
	}
	in.Afford(count, len(s))
	in.Budget.Scan(count * len(s))
	return strings.Repeat(s, count)
}
