package console

import (
	"slices"
	"time"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/query"
)

// QueryLanguage returns a [Config.Language] that knows these personas and the classifier's catalogue.
func QueryLanguage(personas []string) func() query.Language {
	return func() query.Language {
		l := query.Language{Now: time.Now(), Personas: slices.Sorted(slices.Values(personas))}
		for _, t := range taxonomy.Techniques {
			l.Techniques = append(l.Techniques, t.ID)
		}
		for _, intent := range taxonomy.Intents {
			l.Intents = append(l.Intents, intent.ID)
		}
		return l
	}
}
