package alerts

import (
	"context"
	"fmt"
	"time"

	"antlion/internal/store/outbox"
	"antlion/internal/store/rollup"
	"antlion/internal/view"
)

const day = 24 * time.Hour

// A summaryState is saved in the same transaction as the summary that it notes, so a restart repeats none.
type summaryState struct {
	// Passed is the latest due time that has been dealt with, and Sent that of the latest summary.
	Passed time.Time `json:"passed"`
	Sent   time.Time `json:"sent"`
}

// summaryDue returns the latest time for a summary, and whether it has yet to be dealt with.
func (p *pass) summaryDue() (due time.Time, pending bool) {
	if p.cfg.DailySummary == nil || p.outboxFull() {
		return due, false
	}
	at, passed := *p.cfg.DailySummary, p.saved.Summaries.Passed
	due = p.now.UTC().Add(-at).Truncate(day).Add(at)
	// A clock that once ran far ahead must not stop the summaries.
	return due, due.After(passed) || passed.Sub(due) > 2*day
}

// summarise queues the summary of the day up to due. The first pass only notes the time.
func (p *pass) summarise(ctx context.Context, due time.Time) error {
	c := &p.saved.Summaries
	if !c.Passed.IsZero() && due.After(c.Passed) && !due.Truncate(day).Equal(c.Sent.Truncate(day)) {
		s := summary{Since: due.Add(-day), until: due}
		var err error
		if s.Period, err = p.rollups.SummarisePeriod(ctx, s.Since, due); err != nil {
			return err
		}
		if err := p.queue(s, outbox.Outgoing{Rank: digestRank}); err != nil {
			return err
		}
		c.Sent = due
	}
	c.Passed = due
	return p.commit(ctx)
}

// A summary holds counts and the catalogue's names, and nothing that a visitor wrote.
type summary struct {
	Since time.Time `json:"since"`
	rollup.Period
	until time.Time
}

func (s summary) message(cfg Config) message {
	m := message{command: "antlion payloads since:24h", footer: cfg.footer(period(s.Since, s.until))}
	if s.Events == 0 {
		m.title, m.command = "Daily summary: no requests", "antlion doctor"
		if cfg.Collector {
			m.command = "antlion sensors"
			m.addf("The collector is running, but has no request of this day from any sensor.")
			return m
		}
		m.addf("The sensor is running, but nobody came. If it is on the internet, check that its ports can be reached.")
		return m
	}
	m.title = "Daily summary: " + view.Count(int(s.Events), "request") + ", " + view.Count(int(s.Exploits), "exploit")
	m.addf("Sources: %d, of which %d sent an exploit", s.Sources, s.Exploiting)
	m.addf("New families: %d", s.NewFamilies)
	m.addf("Honeytoken uses: %d", s.HoneytokenUses)
	var techniques []string
	for _, t := range s.Techniques {
		techniques = append(techniques, fmt.Sprintf("%s (%d)", t.Technique, t.Events))
	}
	m.addFact("Techniques", cleanList(techniques))
	return m
}

func (s summary) record(Guard) record {
	return record{Type: "summary.made", Timestamp: s.until, Data: s}
}
