package console

import (
	"slices"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/listing"
	"antlion/internal/view"
)

func init() { functions["explained"] = explainAnalysis }

// An explainedAnalysis is what the "analysis" part shows.
type explainedAnalysis struct {
	view.Analysed
	Source       listing.Listing
	Explanations []explainedTechnique
	Aims         []classify.Intent
	Decoded      []decodedLayer
}

type explainedTechnique struct {
	classify.Technique
	Evidence []capture.Evidence
}

type decodedLayer struct {
	capture.Layer
	Number int
	Source listing.Listing
}

func explainAnalysis(a view.Analysed) explainedAnalysis {
	budget, language := listing.NewBudget(), ""
	if classify.LooksLikeCode(a.Text) {
		language = "python"
	}
	x := explainedAnalysis{Analysed: a, Source: budget.List(a.Text, language, a.Evidence)}
	for i, layer := range a.Layers {
		x.Decoded = append(x.Decoded, decodedLayer{layer, i + 1, budget.List(layer.Text, layer.Kind, nil)})
	}
	catalogue := classify.Techniques()
	for _, id := range a.Techniques {
		// An analysis by another release may name a technique that this one lacks.
		t := explainedTechnique{Technique: classify.Technique{ID: id, Name: id}}
		if i := slices.IndexFunc(catalogue, func(t classify.Technique) bool { return t.ID == id }); i >= 0 {
			t.Technique = catalogue[i]
		}
		t.Evidence = slices.DeleteFunc(slices.Clone(a.Evidence), func(e capture.Evidence) bool { return e.Technique != id })
		x.Explanations = append(x.Explanations, t)
	}
	x.Aims = slices.DeleteFunc(slices.Clone(classify.Intents()), func(i classify.Intent) bool { return !slices.Contains(a.Intents, i.ID) })
	return x
}
