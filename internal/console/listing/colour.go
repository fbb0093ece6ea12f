package listing

import (
	"errors"

	"antlion/internal/worker"
)

// An excerpt is the part of a source that is shown.
type excerpt struct{ Text, Language string }

// A run is so many bytes of one style.
type run struct {
	Style  style
	Length int
}

// colour gives each excerpt its runs. They hold no text, so a worker cannot change what a page says.
var colour = worker.NewJob("colour", func(excerpts []excerpt) (all [][]run) {
	tokens := budgetTokens
	for _, e := range excerpts {
		runs := tokenise(e.Text, e.Language, tokens)
		all, tokens = append(all, runs), tokens-len(runs)
	}
	return all
}, checkRuns)

func init() { worker.Offer(colour) }

func checkRuns(excerpts []excerpt, all *[][]run) error {
	if len(*all) != len(excerpts) {
		return errors.New("the runs are for another number of texts")
	}
	tokens := 0
	for i, runs := range *all {
		left := len(excerpts[i].Text)
		for _, r := range runs {
			if tokens++; tokens > budgetTokens || int(r.Style) >= len(classes) || r.Length < 0 || r.Length > left {
				return errors.New("the runs are too many, or one is out of range")
			}
			left -= r.Length
		}
	}
	return nil
}
