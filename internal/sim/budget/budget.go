// Package budget bounds the work that one payload can cause. Python and the
// shell draw on the same Budget, so neither escapes it by calling the other.
//
// Running out panics with an [Exceeded], which unwinds any depth of evaluation
// at once. Whoever starts the work recovers it.
package budget

import (
	"strings"
)

// Limits are what a Budget starts with.
type Limits struct {
	// Steps are units of about 50 ns. No clock is used, so that the
	// same payload stops at the same place on every machine.
	Steps int
	// Bytes counts all that is allocated, as if nothing were ever freed.
	Bytes int
	// Depth bounds nesting, and so the Go stack.
	Depth int
}

// Exceeded names the resource that ran out.
type Exceeded string

// The resources.
const (
	Steps  Exceeded = "steps"
	Memory Exceeded = "memory"
	Depth  Exceeded = "depth"
)

const (
	// bytesPerStep is how much a step pays to copy, compare or search.
	bytesPerStep = 32
	// extremeFloatSteps is the price of reading a float near either end of the range, such as 5e-324.
	extremeFloatSteps = 400
)

// A Budget is used by one goroutine at a time.
type Budget struct {
	steps, bytes    int // left
	depth, maxDepth int
	peak            int
}

// New starts a budget.
func New(l Limits) *Budget { return &Budget{steps: l.Steps, bytes: l.Bytes, maxDepth: l.Depth} }

// Step pays for n steps, before they are taken. A negative n is an overflow.
func (b *Budget) Step(n int) {
	if n < 0 || n > b.steps {
		panic(Steps)
	}
	b.steps -= n
}

// Scan pays for passing over n bytes at the speed of a copy.
func (b *Budget) Scan(n int) { b.Step(n / bytesPerStep) }

// Floats pays, before text is parsed, for the numbers in it that have an exponent of three digits.
// Package strconv may take a thousand times longer over one of those than over another.
func (b *Budget) Floats(text string) {
	b.Step(len(text) / 8)
	for i := range len(text) {
		if text[i]|0x20 != 'e' {
			continue
		}
		exponent := strings.TrimLeft(text[i+1:], "+-")
		rest := strings.TrimLeft(exponent, "0123456789_")
		// A run of hexadecimal digits is no float.
		if len(exponent)-len(rest) >= 3 && (rest == "" || rest[0]|0x20 < 'a' || rest[0]|0x20 > 'f') {
			b.Step(extremeFloatSteps)
		}
	}
}

// Alloc pays for n bytes, before they are allocated. A refusal costs nothing.
func (b *Budget) Alloc(n int) {
	if n < 0 || n > b.bytes {
		panic(Memory)
	}
	b.Scan(n)
	b.bytes -= n
}

// Scanned is Scan for work that is already done, so a refusal takes what is left.
func (b *Budget) Scanned(n int) {
	if n/bytesPerStep > b.steps {
		b.steps = 0
	}
	b.Scan(n)
}

// Allocated is Alloc for bytes that are already made, so a refusal still costs their time.
func (b *Budget) Allocated(n int) {
	if b.Scanned(n); n > b.bytes {
		panic(Memory)
	}
	b.bytes -= n
}

// AllocEach is Alloc for count items, safe from overflow.
func (b *Budget) AllocEach(count, size int) {
	if count < 0 || size > 0 && count > b.bytes/size {
		panic(Memory)
	}
	b.Alloc(count * size)
}

// Room returns the bytes left, as a cap for output whose size is not known ahead.
func (b *Budget) Room() int { return b.bytes }

// Spent reports whether nothing more can be done.
func (b *Budget) Spent() bool { return b.steps == 0 }

// Enter goes one level deeper and returns the level to give to Leave.
func (b *Budget) Enter() (level int) {
	if b.depth >= b.maxDepth {
		panic(Depth)
	}
	b.depth++
	b.peak = max(b.peak, b.depth)
	return b.depth - 1
}

// Level returns the present depth, for Leave to restore after a panic.
func (b *Budget) Level() int { return b.depth }

// SwapPeak returns the deepest level reached since the last call, and starts again from peak.
func (b *Budget) SwapPeak(peak int) (old int) {
	old, b.peak = b.peak, peak
	return old
}

// Leave returns to a level.
func (b *Budget) Leave(level int) { b.depth = level }

// Reserve sets a quarter of what is left aside until release is called, so that
// one endless loop leaves something for the code after it.
func (b *Budget) Reserve() (release func()) {
	steps, bytes := b.steps/4, b.bytes/4
	b.steps, b.bytes = b.steps-steps, b.bytes-bytes
	return func() { b.steps, b.bytes = b.steps+steps, b.bytes+bytes }
}
