package jobs

import (
	"slices"
	"strconv"
	"strings"

	py "antlion/internal/sim/pysyntax"

	"antlion/internal/text/lazyregexp"
)

const number = `(-?\d+(?:\.\d+)?)`

var (
	smallNumbers = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen`)
	tens   = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	scales = map[string]int{"thousand": 1e3, "million": 1e6, "billion": 1e9}

	numberWord    = `(?:` + strings.Join(slices.Concat(tens, smallNumbers), "|") + `|hundred|thousand|million|billion)\b`
	spelledNumber = lazyregexp.New(`\b(?:(?:hundred|thousand) and |` + numberWord + `[ -]?)+`)
	groupedDigits = lazyregexp.New(`\b\d{1,3}(?:,\d{3})+\b`)
	formula       = lazyregexp.New(`(?:(?:sqrt|abs|round|floor|ceil|log|exp|sin|cos|tan)\(|[-(\d])(?:(?:sqrt|abs|round|floor|ceil|log|exp|sin|cos|tan)\(|[-+*/%()\d ]|\.\d)*`)
	// notASum is a date, a range or an identifier.
	notASum = lazyregexp.New(`^-?\d+(?:-\d+)+$|^\d+/\d+/\d+$|^24/7$`)
	sumCue  = lazyregexp.New(`^(?:what(?:'s| is)|calculate|compute|evaluate|how much is)?[-\d\s/=?.:]*$`)
)

// phrasings rewrite words as Python, in this order.
var phrasings = []struct {
	words *lazyregexp.Regexp
	code  string
}{
	{cue(`(?:the )?square root of ` + number), "sqrt($1)"},
	{cue(number + ` ?(?:%|percent) of ` + number), "$1 * $2 / 100"},
	{cue(`(?:sum of|add) ` + number + ` (?:and|to) ` + number), "$1 + $2"},
	{cue(`(?:product of|multiply) ` + number + ` (?:and|by|with) ` + number), "$1 * $2"},
	{cue(`subtract ` + number + ` from ` + number), "$2 - $1"},
	{cue(`difference (?:between|of) ` + number + ` and ` + number), "$1 - $2"},
	{cue(`divide ` + number + ` by ` + number), "$1 / $2"},
	{cue(` squared\b`), " ** 2"},
	{cue(` cubed\b`), " ** 3"},
	{cue(`(?:raised )?to the power(?: of)?|raised to|\^`), "**"},
	{cue(`\b(?:plus|added to)\b`), "+"},
	{cue(`\bminus\b|−`), "-"},
	{cue(`\b(?:times|multiplied by)\b|[×·]`), "*"},
	{cue(`(\d) ?x ?(\d)`), "$1 * $2"},
	{cue(`\b(?:divided by|over)\b|÷`), "/"},
	{cue(`\bmod(?:ulo)?\b`), "%"},
}

// arithmetic returns the longest sum that text holds in symbols or words, as Python, or "".
func arithmetic(text string) (sum string) {
	text = spelledNumber.ReplaceAllStringFunc(strings.ToLower(text), inDigits)
	text = groupedDigits.ReplaceAllStringFunc(text, func(n string) string { return strings.ReplaceAll(n, ",", "") })
	for _, p := range phrasings {
		text = p.words.ReplaceAllString(text, p.code)
	}
	for _, candidate := range formula.FindAllString(text, -1) {
		candidate = strings.TrimRight(candidate, " -+*/%(")
		if len(candidate) > len(sum) && isSum(candidate) && (!notASum.MatchString(candidate) || sumCue.MatchString(text)) {
			sum = candidate
		}
	}
	return sum
}

func isSum(text string) bool {
	expr, faults := py.ParseExpr(text)
	switch n := expr.(type) {
	case *py.BinOp:
		return len(faults) == 0
	case *py.Call:
		_, named := n.Func.(*py.Name)
		return named && len(faults) == 0
	}
	return false
}

func inDigits(spelled string) string {
	total, group := 0, 0
	for word := range strings.FieldsSeq(strings.ReplaceAll(spelled, "-", " ")) {
		switch {
		case slices.Contains(smallNumbers, word):
			group += slices.Index(smallNumbers, word)
		case slices.Contains(tens, word):
			group += 20 + 10*slices.Index(tens, word)
		case word == "hundred":
			group = max(group, 1) * 100
		case word != "and":
			total, group = total+max(group, 1)*scales[word], 0
		}
	}
	return strconv.Itoa(total+group) + spelled[len(strings.TrimRight(spelled, " -")):]
}
