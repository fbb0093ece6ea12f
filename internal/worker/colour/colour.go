// Package colour finds the tokens of the console's listings, in a worker.
package colour

import (
	"context"
	"errors"

	"antlion/internal/console/listing"
	"antlion/internal/worker"
)

// budgetTokens bounds all the listings of one page together.
const budgetTokens = 10_000

// For returns a colourer that takes its turns at the workers as source.
func For(source string) listing.Colourer {
	return func(ctx context.Context, excerpts []listing.Excerpt) ([][]listing.Run, error) {
		return colour.Run(worker.For(ctx, source), excerpts)
	}
}

// colour gives each excerpt its runs. They hold no text, so a worker cannot change what a page says.
var colour = worker.NewJob("colour", func(excerpts []listing.Excerpt) (all [][]listing.Run) {
	tokens := budgetTokens
	for _, e := range excerpts {
		runs := tokenise(e.Text, e.Language, tokens)
		all, tokens = append(all, runs), tokens-len(runs)
	}
	return all
}, checkRuns)

// A worker never reaches main, so this cannot wait for it.
func init() { worker.Offer(colour) }

func checkRuns(excerpts []listing.Excerpt, all *[][]listing.Run) error {
	if len(*all) != len(excerpts) {
		return errors.New("the runs are for another number of texts")
	}
	tokens := 0
	for i, runs := range *all {
		left := len(excerpts[i].Text)
		for _, r := range runs {
			if tokens++; tokens > budgetTokens || r.Style > listing.Name || r.Length < 0 || r.Length > left {
				return errors.New("the runs are too many, or one is out of range")
			}
			left -= r.Length
		}
	}
	return nil
}
