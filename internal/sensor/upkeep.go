package sensor

import (
	"context"
	"time"

	"antlion/internal/classify"
	"antlion/internal/classify/taxonomy"
)

const (
	// refreshInterval is how often the sensor looks for events with a stale
	// verdict, and refreshRetry how long it leaves them after a failure.
	refreshInterval = time.Second
	refreshRetry    = 10 * time.Minute
)

// refreshEvents updates the earlier events of an old payload that the sensor has
// met again, and so analysed anew. It also says, once, how many analyses are out of date.
func (s *station) refreshEvents(ctx context.Context) {
	// An error here would be the refresh's too, which logs it.
	if backlog, _ := s.store.Parts().Revise.Backlog(ctx, classify.Version); backlog.Outdated > 0 {
		s.config.Logger.Warn(`stored analyses are out of date: run "antlion reclassify"`, "payloads", backlog.Outdated)
	}
	for ctx.Err() == nil {
		wait := refreshInterval
		if err := s.store.Parts().Revise.RefreshEvents(ctx, taxonomy.Attribute, func(int, int) {}); err != nil &&
			ctx.Err() == nil {
			s.config.Logger.Error("cannot update earlier events", "error", s.store.Explain(err))
			wait = refreshRetry
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
