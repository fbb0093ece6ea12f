package jobs

import "antlion/internal/sim/budget"

// minSimilarity is the cutoff of difflib.get_close_matches.
const minSimilarity = 0.6

// similarity is difflib's ratio: the share of two names that lies in common runs.
func similarity(b *budget.Budget, x, y string) float64 {
	return 2 * float64(matching(b, x, y)) / float64(max(1, len(x)+len(y)))
}

func matching(b *budget.Budget, x, y string) int {
	defer b.Leave(b.Enter())
	var atX, atY, longest int
	for i := range len(x) {
		b.Step(1 + len(y))
		for j := range len(y) {
			n := 0
			for i+n < len(x) && j+n < len(y) && x[i+n] == y[j+n] {
				n++
			}
			if b.Scan(n); n > longest {
				atX, atY, longest = i, j, n
			}
		}
	}
	if longest == 0 {
		return 0
	}
	return longest + matching(b, x[:atX], y[:atY]) + matching(b, x[atX+longest:], y[atY+longest:])
}
