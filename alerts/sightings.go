package alerts

import (
	"context"
	"errors"
	"maps"
	"slices"

	"antlion/capture"
	"antlion/internal/store/outbox"
	"antlion/storage"
)

// scan considers the next events, and reports whether more are waiting.
func (p *pass) scan(ctx context.Context) (more bool, err error) {
	if found, err := p.scanLateUses(ctx); found || err != nil {
		return found, err
	}
	cursor := p.update.Progress.Cursor
	sightings, through, err := p.outbox.Sightings(ctx, p.channel.key, cursor, eventsPerPass)
	if err != nil {
		return false, err
	}
	reanalysed, err := p.outbox.Reanalysed(ctx, p.channel.key, eventsPerPass)
	if err != nil || through == cursor && len(reanalysed) == 0 {
		return false, err
	}
	if more = len(reanalysed) == eventsPerPass; more {
		sightings, through = nil, cursor // they wait until every family is known
	}
	if err := p.load(ctx, sightings, reanalysed); err != nil {
		return false, err
	}
	p.update.Covered = map[capture.Hash]string{}
	for _, payload := range reanalysed {
		p.markKnown(payload)
	}
	for _, s := range sightings {
		if err := p.considerURLs(ctx, s); err != nil {
			return false, err
		}
		if err := p.considerTokens(ctx, s); err != nil {
			return false, err
		}
		if err := p.consider(ctx, s); err != nil {
			return false, err
		}
	}
	if err := p.countNoise(ctx, cursor, through); err != nil {
		return false, err
	}
	p.update.Subjects = slices.Collect(maps.Values(p.known))
	p.update.Progress.Cursor = through
	return more || through-cursor >= eventsPerPass, p.commit(ctx)
}

// load reads what is known of the subjects that a pass is about.
func (p *pass) load(ctx context.Context, sightings []outbox.Sighting, reanalysed []*outbox.SightedPayload) (err error) {
	var subjects []subject
	for _, s := range sightings {
		payloads, findings := p.cfg.subjectsOf(s)
		subjects = append(subjects, slices.Concat(payloads, findings, p.cfg.tokenSubjects(s))...)
	}
	for _, payload := range reanalysed {
		subjects = append(subjects, payloadSubject(payload))
	}
	keys := map[string]bool{}
	for _, sub := range subjects {
		keys[sub.key] = true
		if sub.payload != nil && sub.payload.CoveredBy != "" {
			keys[sub.payload.CoveredBy] = true
		}
	}
	p.known, err = p.outbox.Subjects(ctx, p.channel.key, slices.Collect(maps.Keys(keys)))
	if err == nil && p.channel.guarded && len(sightings) > 0 {
		return p.cfg.Guard.Reload(ctx) // these events may have brought a new secret
	}
	return err
}

// markKnown makes known, with no alert, the family that a new classifier has given
// to a payload which the operator has heard of.
func (p *pass) markKnown(payload *outbox.SightedPayload) {
	sub := payloadSubject(payload)
	record, known := p.known[sub.key]
	if !known {
		former := p.known[payload.CoveredBy]
		record = outbox.AlertSubject{Label: sub.label(), Reference: sub.reference(nil), LastSeen: former.LastSeen,
			LastSource: former.LastSource}
	}
	sub.addTo(&record)
	p.known[sub.key], p.update.Covered[payload.Hash] = record, sub.key
}

// consider queues or holds back what is new in an event, and counts the rest as
// repeats, once for each subject.
func (p *pass) consider(ctx context.Context, s outbox.Sighting) error {
	payloads, findings := p.cfg.subjectsOf(s)
	var counted []string
	for _, sub := range append(payloads, findings...) {
		key, covered := p.cover(sub)
		switch {
		case !covered:
			told, err := p.alert(ctx, s, sub, findings)
			if err != nil {
				return err
			}
			counted = append(counted, told...)
		case sub.payload == nil && len(payloads) > 0: // the payload stands for the event
			p.touch(key, s)
		case !slices.Contains(counted, key):
			counted = append(counted, key)
			p.repeat(key, s)
		}
	}
	return nil
}

// cover reports whether earlier alerts have said all there is to say of sub, and
// under which subject. It remembers that subject for sub's payload.
func (p *pass) cover(sub subject) (key string, covered bool) {
	if sub.payload != nil {
		if key, ok := p.update.Covered[sub.payload.Hash]; ok {
			return key, true
		}
		if _, ok := p.known[sub.payload.CoveredBy]; ok {
			return sub.payload.CoveredBy, true
		}
	}
	record, known := p.known[sub.key]
	if covered = known && len(sub.news(record)) == 0; covered && sub.payload != nil {
		p.update.Covered[sub.payload.Hash] = sub.key
	}
	return sub.key, covered
}

// eventOf returns nil for an event that was deleted meanwhile.
func (p *pass) eventOf(ctx context.Context, s outbox.Sighting) (*capture.Event, error) {
	events, err := p.events.EventsAfter(ctx, s.Seq-1, 1)
	if err != nil || len(events) == 0 || events[0].Seq != s.Seq {
		return nil, err
	}
	if !p.channel.guarded {
		return &events[0], nil
	}
	// Redaction needs the request's bytes, for the host and the keys in them.
	e, err := p.events.Event(ctx, events[0].ID.String())
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	return e, err
}

func (p *pass) touch(key string, s outbox.Sighting) {
	record := p.known[key]
	record.LastSeen, record.LastSource = p.now, s.Source.String()
	p.known[key] = record
}

func (p *pass) repeat(key string, s outbox.Sighting) {
	record := p.known[key]
	if record.Personas == nil {
		record.Personas = map[string]int{}
	}
	record.Repeats++
	record.Personas[clean(s.Persona, maxName)]++
	p.known[key] = record
	p.touch(key, s)
	p.saved.Unreported.repeat(p.now)
}

// alert queues a message, which also names the event's findings, and returns the
// keys of what it tells of. What is held back instead does not become known, so a
// later sighting can still alert.
func (p *pass) alert(
	ctx context.Context, s outbox.Sighting, sub subject, findings []subject,
) (told []string, err error) {
	visitor := capture.Visitor(s.Source)
	record, known := p.known[sub.key]
	place, admitted := p.admitNew(s, sub.novel() && !slices.Contains(record.Traits, novelTrait))
	if !admitted {
		p.saved.Unreported.hold(visitor, sub, p.now)
		return nil, nil
	}
	e, err := p.eventOf(ctx, s)
	if e == nil {
		return nil, err
	}
	found := newExploit(e, sub)
	if found.sensors, err = p.sensorsOf(ctx, sub.key); err != nil {
		return nil, err
	}
	if found.sensors > 0 {
		found.late = p.now.Sub(e.Time)
	}
	if known {
		found.news = sub.news(record)
	}
	for _, sub := range append([]subject{sub}, findings...) {
		record := p.known[sub.key]
		record.Label, record.Reference = sub.label(), sub.reference(found.event)
		sub.addTo(&record)
		p.known[sub.key] = record
		p.touch(sub.key, s)
		told = append(told, sub.key)
	}
	if sub.payload != nil {
		p.update.Covered[sub.payload.Hash] = sub.key
	}
	place.Subject = sub.key
	return told, p.queue(found, place)
}
