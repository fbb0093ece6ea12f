package alerts

import (
	"context"
	"maps"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/store/outbox"
)

const (
	lateUsesPerPass = 200
	// An import can bring months of exploits at once. Those older than historyAge
	// share a small quota, which leaves the usual one to what is happening now.
	historyAge     = 24 * time.Hour
	historyPerHour = 3
)

// scanLateUses considers the events that turned out to have used a honeytoken
// when its leak arrived from another sensor, and reports whether there were any.
func (p *pass) scanLateUses(ctx context.Context) (found bool, err error) {
	sightings, through, err := p.outbox.LateTokenUses(ctx, p.channel.key, p.saved.LateUses, lateUsesPerPass)
	if err != nil || through == p.saved.LateUses {
		return false, err
	}
	if err := p.load(ctx, sightings, nil); err != nil {
		return false, err
	}
	for _, s := range sightings {
		if err := p.considerTokens(ctx, s); err != nil {
			return false, err
		}
	}
	p.update.Subjects, p.saved.LateUses = slices.Collect(maps.Values(p.known)), through
	return true, p.commit(ctx)
}

// admitNew is admit for a new payload or finding.
func (p *pass) admitNew(s outbox.Sighting, rare bool) (place outbox.Outgoing, ok bool) {
	visitor := capture.Visitor(s.Source)
	if p.isHistory(s) {
		if _, ok := p.saved.History.take(visitor, historyPerHour, p.now); !ok {
			return place, false
		}
	}
	return p.admit(visitor, rare)
}

func (p *pass) isHistory(s outbox.Sighting) bool {
	return s.Imported && p.now.Sub(s.Time) > historyAge
}
