// Package regex compiles a visitor's regular expression, and pays for it beforehand.
// Python's re and the shell's tools all use [Compile] in place of package regexp's.
package regex

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"antlion/internal/sim/budget"
)

const (
	// The prices of a compilation, of a byte of source or an instruction, and of a Unicode class.
	compileSteps           = 80
	unitSteps, unitSize    = 10, 160
	classSteps, classSize  = 600, 12 << 10
	foldSteps, lastFolding = 2, 1 << 17 // the price of each rune that has its case folded, and the last one
	// groupSize is what each thread of the matcher holds for each group. There are two threads to an instruction.
	groupSize = 2 * 16
	// instructionsPerStep is how many a step pays to run on one character.
	instructionsPerStep = 3
)

var (
	foldFlag = regexp.MustCompile(`\(\?[a-zA-Z-]*i`)
	hexRune  = regexp.MustCompile(`^\\x\{([[:xdigit:]]+)\}`)
)

// A Program is a compiled expression. Whoever runs it pays Steps for each character that it reads.
type Program struct {
	*regexp.Regexp
	Steps int
}

// Compile takes Go's syntax, and returns Go's errors.
func Compile(b *budget.Budget, expression string) (Program, error) {
	payToParse(b, expression)
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return Program{}, err
	}
	size, groups := instructions(tree), tree.MaxCap()
	b.Step(size * unitSteps)
	b.AllocEach(size, unitSize+groups*groupSize)
	// The empty group at the start rules out Go's one-pass matcher, whose tables grow with the square of the size.
	compiled, err := regexp.Compile("(?:)" + expression)
	return Program{compiled, 1 + size*(1+groups/16)/instructionsPerStep}, err
}

func payToParse(b *budget.Budget, expression string) {
	b.Step(compileSteps + len(expression)*unitSteps)
	b.AllocEach(len(expression), unitSize)
	folds := foldFlag.MatchString(expression)
	classes := strings.Count(expression, `\p`) + strings.Count(expression, `\P`)
	b.Step(classes * classSteps)
	b.AllocEach(classes, classSize)
	// Go folds the case of a range rune by rune.
	for rest := expression; folds; {
		if _, rest, folds = strings.Cut(rest, "-"); folds {
			b.Step(foldSteps * rangeEnd(rest))
		}
	}
}

// rangeEnd estimates from above the rune that opens text, as far as runes have a case.
func rangeEnd(text string) int {
	if digits := hexRune.FindStringSubmatch(text); digits != nil {
		end, _ := strconv.ParseInt(digits[1], 16, 32) // which saturates
		return min(int(end), lastFolding)
	}
	if strings.HasPrefix(text, `\`) {
		return 0o777
	}
	end, _ := utf8.DecodeRuneInString(text)
	return min(int(end), lastFolding)
}

// instructions estimates how many an expression compiles to.
func instructions(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += instructions(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(tree.Min, tree.Max, 1)
	}
	return size
}
