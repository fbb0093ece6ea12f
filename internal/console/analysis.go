package console

import (
	"context"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/console/listing"
	"antlion/internal/view"
)

// maxColourWait is how long a page waits for a worker before it does without colours.
const maxColourWait = 2 * time.Second

// An explainedAnalysis is what the "analysis" part shows.
type explainedAnalysis struct {
	view.Analysed
	Source       listing.Listing
	Explanations []explainedTechnique
	Aims         []taxonomy.Intent
	Decoded      []decodedLayer
}

type explainedTechnique struct {
	taxonomy.Technique
	Evidence []capture.Evidence
}

type decodedLayer struct {
	capture.Layer
	Number int
	Source listing.Listing
}

// Explained prepares an analysis for the "analysis" part.
func (s screen) Explained(a view.Analysed) explainedAnalysis {
	sources := []listing.Source{{Text: a.Text, Language: listing.Guess, Evidence: a.Evidence}}
	for _, layer := range a.Layers {
		sources = append(sources, listing.Source{Text: layer.Text, Language: layer.Kind})
	}
	ctx, cancel := context.WithTimeout(s.ctx, maxColourWait)
	defer cancel()
	listings := listing.List(ctx, s.colour, sources...)
	x := explainedAnalysis{Analysed: a, Source: listings[0]}
	for i, layer := range a.Layers {
		x.Decoded = append(x.Decoded, decodedLayer{layer, i + 1, listings[i+1]})
	}
	for _, id := range a.Techniques {
		t := explainedTechnique{Technique: taxonomy.Technique{ID: id, Name: id}}
		if known, ok := taxonomy.Lookup(id); ok {
			t.Technique = known
		}
		t.Evidence = slices.DeleteFunc(slices.Clone(a.Evidence), func(e capture.Evidence) bool { return e.Technique != id })
		x.Explanations = append(x.Explanations, t)
	}
	x.Aims = slices.DeleteFunc(slices.Clone(taxonomy.Intents), func(i taxonomy.Intent) bool {
		return !slices.Contains(a.Intents, i.ID)
	})
	return x
}
