package alerts

import (
	"context"

	"antlion/capture"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

// A noiseCount counts events that are too common for an alert, by their signature or their model.
type noiseCount struct {
	Events int            `json:"events"`
	Names  map[string]int `json:"names,omitempty"`
	From   map[string]int `json:"from,omitempty"`
}

// countNoise adds the web exploits and the key abuse in a stretch of events to the tally.
func (p *pass) countNoise(ctx context.Context, after, through int64) error {
	found, err := p.outbox.Noise(ctx, after, through, p.cfg.MinSeverity)
	for _, n := range found {
		if p.cfg.ignores(n.Source) {
			continue
		}
		c := &p.saved.Unreported.KeyAbuse
		if n.Activity == capture.ActivityWebExploit {
			c = &p.saved.Unreported.WebExploits
		}
		c.Events += n.Events
		if c.From = countIn(c.From, capture.Visitor(n.Source), n.Events); n.Name != "" {
			c.Names = countIn(c.Names, n.Name, n.Events)
		}
		p.saved.Unreported.touch(p.now)
	}
	return err
}

// countIn adds to a name's count, unless there are too many names.
func countIn(counts map[string]int, name string, n int) map[string]int {
	if counts == nil {
		counts = map[string]int{}
	}
	if len(counts) < maxTallied || counts[name] > 0 {
		counts[name] += n
	}
	return counts
}

// addTo tells of the count in a digest, and returns it in words.
func (c noiseCount) addTo(m *message, what, named string, activity capture.Activity) []string {
	if c.Events == 0 {
		return nil
	}
	count := view.Count(c.Events, what)
	m.addf("%s (antlion events activity:%s)", count, activity)
	if len(c.Names) > 0 {
		m.addFact(named, busiest(renamed(c.Names, func(name string) string { return clean(name, maxFact) }), c.Events))
	}
	m.addFact("From", busiest(c.From, c.Events))
	return []string{count}
}

func (c noiseCount) redacted(g Guard) noiseCount {
	hide := func(name string) string { return inert.Clip(g.Text(name), maxRecordField) }
	return noiseCount{c.Events, renamed(c.Names, hide), renamed(c.From, hide)}
}

func renamed(counts map[string]int, rename func(string) string) map[string]int {
	if len(counts) == 0 {
		return nil
	}
	result := map[string]int{}
	for name, n := range counts {
		result[rename(name)] += n
	}
	return result
}
