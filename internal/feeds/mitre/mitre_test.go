package mitre

import (
	"slices"
	"testing"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/feeds"
)

func TestEveryTechniqueAndIntentIsMappedAndNamed(t *testing.T) {
	topics := []feeds.Topic{{Kind: feeds.Finding, Name: "honeytoken-use"}, {Kind: feeds.Finding, Name: "own-bait"}}
	for _, technique := range taxonomy.Techniques {
		topics = append(topics, feeds.Topic{Kind: feeds.Technique, Name: technique.ID})
	}
	for _, intent := range taxonomy.Intents {
		if intent.ID != taxonomy.Persistence {
			topics = append(topics, feeds.Topic{Kind: feeds.Intent, Name: intent.ID})
		}
	}
	for _, topic := range topics {
		found := For(topic)
		if len(found) == 0 || slices.ContainsFunc(found, func(m Technique) bool { return m.Name == "" }) {
			t.Errorf("%v maps to %v", topic, found)
		}
	}
}

func TestFor(t *testing.T) {
	want := []Technique{{"T1078", "Valid Accounts", false}, {"AML.T0012", "Valid Accounts", true}}
	if got := For(feeds.Topic{Kind: feeds.Finding, Name: "honeytoken-use"}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
