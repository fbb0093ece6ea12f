package alerts

import (
	"cmp"
	"context"
	"slices"

	"antlion/capture"
	"antlion/storage"
)

// A subject is something that alerts once and is then counted as repeats.
type subject struct {
	key      string
	severity capture.Severity
	payload  *capture.Hash // nil for a finding
	finding  string
}

// subjectsOf returns what is worth an alert in an event, the worst first.
func (c Config) subjectsOf(s storage.Sighting) []subject {
	if c.ignores(s.Source) {
		return nil
	}
	var subjects []subject
	add := func(next subject) {
		i := slices.IndexFunc(subjects, func(s subject) bool { return s.key == next.key })
		if i < 0 && next.severity >= c.MinSeverity {
			subjects = append(subjects, next)
		}
	}
	for _, p := range s.Payloads {
		// A probe must not silence the second stage that follows it.
		key := "family:" + p.Family + ":" + p.Severity.String()
		if p.Family == "" {
			key = "payload:" + p.Hash.String()
		}
		add(subject{key: key, severity: p.Severity, payload: &p.Hash})
	}
	if len(subjects) == 0 {
		for _, f := range s.Findings {
			add(subject{key: "finding:" + f.Name, severity: f.Severity, finding: f.Name})
		}
	}
	slices.SortStableFunc(subjects, func(a, b subject) int { return cmp.Compare(b.severity, a.severity) })
	return subjects
}

// scan considers the next events, and reports whether more are waiting.
func (p *pass) scan(ctx context.Context) (more bool, err error) {
	cursor := p.update.Progress.Cursor
	sightings, through, err := p.store.Sightings(ctx, cursor, eventsPerPass)
	if err != nil || through == cursor {
		return false, err
	}
	subjects := make([][]subject, len(sightings))
	var keys []string
	for i, s := range sightings {
		subjects[i] = p.cfg.subjectsOf(s)
		for _, subject := range subjects[i] {
			keys = append(keys, subject.key)
		}
	}
	slices.Sort(keys)
	known, err := p.store.AlertSubjects(ctx, slices.Compact(keys))
	if err != nil {
		return false, err
	}
	for i, s := range sightings {
		for _, subject := range subjects[i] {
			if err := p.consider(ctx, s, subject, known); err != nil {
				return false, err
			}
		}
	}
	for _, s := range known {
		p.update.Subjects = append(p.update.Subjects, s)
	}
	p.update.Progress.Cursor = through
	return through-cursor >= eventsPerPass, p.commit(ctx)
}

// consider counts a repeat, holds an alert back or queues it. What is held back
// does not become known, so a later sighting can still alert.
func (p *pass) consider(ctx context.Context, s storage.Sighting, sub subject, known map[string]storage.AlertSubject) error {
	if record, ok := known[sub.key]; ok {
		record.Repeats++
		record.LastSeen, record.LastSource = p.now, s.Source.String()
		known[sub.key] = record
		p.ledger.Unreported.repeat(p.now)
		return nil
	}
	visitor := capture.Visitor(s.Source)
	had, allowed := 0, false
	if !p.outboxFull() {
		had, allowed = p.ledger.Alerts.take(visitor, p.cfg.MaxPerHour, p.now)
	}
	if !allowed {
		p.ledger.Unreported.hold(visitor, sub.severity, p.now)
		return nil
	}
	events, err := p.store.EventsAfter(ctx, s.Seq-1, 1)
	if err != nil || len(events) == 0 || events[0].Seq != s.Seq { // deleted meanwhile
		return err
	}
	found := newExploit(&events[0], sub)
	known[sub.key] = storage.AlertSubject{
		Key: sub.key, Label: found.label(), Reference: found.reference(),
		LastSeen: p.now, LastSource: s.Source.String(),
	}
	// Ranking by had lets a newcomer's alert overtake a flooding source's.
	return p.queue(found.message(), storage.Outgoing{Rank: had, Subject: sub.key})
}
