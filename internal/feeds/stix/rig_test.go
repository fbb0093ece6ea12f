package stix

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/feeds"
)

var epoch = time.Date(2026, 3, 1, 12, 0, 0, 0, time.FixedZone("", 3600))

// A memory is a ledger that a test can change between any two reads.
type memory struct {
	feed         *feeds.Feed
	clock        time.Time
	indicators   []feeds.Indicator
	topicEntries []feeds.TopicEntry
	meanwhile    func()
}

func newMemory(tlp string) *memory {
	m := &memory{feed: &feeds.Feed{Name: "Lab <CERT>", TLP: tlp, Namespace: uuid.NameSpaceOID}, clock: epoch, meanwhile: func() {}}
	m.introduce(self)
	return m
}

func (m *memory) tick() time.Time {
	m.clock = m.clock.Add(time.Millisecond)
	return m.clock
}

func (m *memory) introduce(topic feeds.Topic) {
	if !slices.ContainsFunc(m.topicEntries, func(in feeds.TopicEntry) bool { return in.Topic == topic }) {
		now := m.tick()
		m.topicEntries = append(m.topicEntries, feeds.TopicEntry{Topic: topic, Created: now, Modified: now, Added: now})
	}
}

// mark changes the TLP, which renews the topics and then every indicator.
func (m *memory) mark(tlp string) {
	m.feed.TLP = tlp
	for i := range m.topicEntries {
		now := m.tick()
		m.topicEntries[i].Modified, m.topicEntries[i].Added = now, now
	}
	for _, in := range slices.Clone(m.indicators) {
		m.put(in)
	}
}

// put lists an indicator, or changes the one that has its id.
func (m *memory) put(in feeds.Indicator) {
	for _, topic := range in.Topics {
		m.introduce(topic)
	}
	in.Added = m.tick()
	in.Created, in.Modified = in.Added, in.Added
	if i := slices.IndexFunc(m.indicators, func(old feeds.Indicator) bool { return old.ID == in.ID }); i >= 0 {
		in.Created = m.indicators[i].Created
		m.indicators = slices.Delete(m.indicators, i, i+1)
	}
	m.indicators = append(m.indicators, in)
}

func (m *memory) Indicators(_ context.Context, s feeds.Selection) iter.Seq2[feeds.Indicator, error] {
	return func(yield func(feeds.Indicator, error) bool) {
		m.meanwhile()
		for _, in := range slices.Clone(m.indicators) {
			if in.Added.After(s.AddedAfter) && bytes.HasPrefix(in.ID[:], s.IDPrefix) && !yield(in, nil) {
				return
			}
		}
	}
}

func (m *memory) TopicEntries(context.Context) ([]feeds.TopicEntry, error) {
	m.meanwhile()
	return slices.Clone(m.topicEntries), nil
}

var allTopics = func() []feeds.Topic {
	topics := []feeds.Topic{
		{Kind: feeds.CVE, Name: "CVE-2025-3248"}, {Kind: feeds.CVE, Name: "CVE-2025-00001"},
		{Kind: feeds.Finding, Name: capture.FindingStolenKey}, {Kind: feeds.Finding, Name: "template-injection"},
		{Kind: feeds.Technique, Name: "no-longer-catalogued"},
	}
	for _, t := range taxonomy.Techniques {
		topics = append(topics, feeds.Topic{Kind: feeds.Technique, Name: t.ID})
	}
	for _, t := range taxonomy.Intents {
		topics = append(topics, feeds.Topic{Kind: feeds.Intent, Name: t.ID})
	}
	return topics
}()

func sample(n int, kind indicator.Type, role feeds.Role, value string, topics ...feeds.Topic) feeds.Indicator {
	return feeds.Indicator{
		ID: uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, n)), Type: kind, Role: role, Value: value, Topics: topics,
		FirstSeen: epoch, LastSeen: epoch, Expires: epoch.Add(time.Hour), Count: 1, Sensors: 1, Confidence: 70, Severity: capture.SeverityHigh,
	}
}

// anyText favours the bytes that trouble patterns and JSON.
var anyText = rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte("\\'\"]\n\x00")))), func(b []byte) string { return string(b) }))

var anyIndicator = rapid.Custom(func(t *rapid.T) feeds.Indicator {
	topics := rapid.SliceOfNDistinct(rapid.SampledFrom(allTopics), 0, 4, rapid.ID).Draw(t, "topics")
	in := sample(rapid.IntRange(0, 9).Draw(t, "n"), indicator.URL, feeds.Named, anyText.Draw(t, "value"), topics...)
	gap := rapid.Map(rapid.Int64Range(0, 3e9), func(n int64) time.Duration { return time.Duration(n) })
	in.FirstSeen = epoch.Add(gap.Draw(t, "first"))
	in.LastSeen = in.FirstSeen.Add(gap.Draw(t, "last"))
	in.Expires = in.LastSeen.Add(1 + gap.Draw(t, "expiry"))
	in.Count, in.Revoked = rapid.IntRange(1, 1<<31-1).Draw(t, "count"), rapid.Bool().Draw(t, "revoked")
	return in
})

// A read is an object as a consumer sees it.
type read struct {
	Type, ID, Name, Pattern, Created, Modified string
	Revoked                                    bool
	Count                                      int
	From                                       string      `json:"valid_from"`
	Until                                      string      `json:"valid_until"`
	First                                      string      `json:"first_seen"`
	Last                                       string      `json:"last_seen"`
	Kind                                       string      `json:"relationship_type"`
	Source                                     string      `json:"source_ref"`
	Target                                     string      `json:"target_ref"`
	Of                                         string      `json:"sighting_of_ref"`
	By                                         string      `json:"created_by_ref"`
	Where                                      []string    `json:"where_sighted_refs"`
	Markings                                   []string    `json:"object_marking_refs"`
	References                                 []reference `json:"external_references"`
}

func (r read) refs() []string {
	refs := slices.Concat([]string{r.Source, r.Target, r.Of, r.By}, r.Where, r.Markings)
	return slices.DeleteFunc(refs, func(id string) bool { return id == "" })
}

func (m *memory) bundle(t rapid.TB, s feeds.Selection) ([]byte, []read) {
	t.Helper()
	var text bytes.Buffer
	if err := writeBundle(context.Background(), m.feed, m, s, &text, func() {}); err != nil {
		t.Fatal(err)
	}
	var bundle struct{ Objects []read }
	if err := json.Unmarshal(text.Bytes(), &bundle); err != nil {
		t.Fatal(err)
	}
	return text.Bytes(), bundle.Objects
}

// poll returns up to limit objects added after a time.
func (m *memory) poll(t rapid.TB, after time.Time, limit int) []Object {
	t.Helper()
	var objects []Object
	for object, err := range changes(context.Background(), m.feed, m, feeds.Selection{AddedAfter: after}, func(feeds.Indicator) bool { return true }) {
		if err != nil {
			t.Fatal(err)
		}
		if objects = append(objects, object); len(objects) == limit {
			break
		}
	}
	return objects
}
