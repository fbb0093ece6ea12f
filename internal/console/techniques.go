package console

import (
	"cmp"
	"slices"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/view"
)

type techniqueCatalogue struct {
	Items []catalogueEntry `json:"items"`
}

type catalogueEntry struct {
	taxonomy.Technique
	Payloads int `json:"payloads"`
}

func loadCatalogue(r *request) (c techniqueCatalogue, err error) {
	counts, err := r.store.Search.PayloadsPerTechnique(r.Context())
	for _, t := range taxonomy.Techniques {
		c.Items = append(c.Items, catalogueEntry{view.NewTechnique(t), counts[t.ID]})
	}
	slices.SortStableFunc(c.Items, func(a, b catalogueEntry) int { return cmp.Compare(b.Payloads, a.Payloads) })
	return c, err
}
