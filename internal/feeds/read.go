package feeds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"antlion/internal/store/ledger"
)

var errSlowReader = errors.New("the feed has been read for so long that its start is out of date")

// Indicators yields a selection in the order of Added, each indicator once, in constant memory.
// It shows the ledger as it was when the iteration began.
func (f *Feed) Indicators(ctx context.Context, s Selection) iter.Seq2[Indicator, error] {
	return func(yield func(Indicator, error) bool) {
		if err := f.walk(ctx, s, yield); err != nil {
			yield(Indicator{}, err)
		}
	}
}

func (f *Feed) walk(ctx context.Context, s Selection, yield func(Indicator, error) bool) (err error) {
	now, base := f.Now(), f.base.Load()
	listing := ledger.FeedListing{
		AddedAfter: s.AddedAfter, CreatedFrom: s.CreatedFrom, CreatedBefore: s.CreatedBefore, IDPrefix: s.IDPrefix,
		Query: s.Query, Private: f.view.IncludePrivate, Limit: pageSize,
	}
	if !s.Lapsed && f.view.Expiry <= base.Expiry {
		listing.UntilAfter = now
	}
	if listing.AsOf, _, err = f.ledger.Clock(ctx, now); err != nil {
		return err
	}
	for {
		entries, err := f.ledger.Entries(ctx, listing)
		if err != nil {
			return err
		}
		if f.Now().Sub(now) >= maxReading {
			return errSlowReader
		}
		page, err := f.present(ctx, base, entries)
		if err != nil {
			return err
		}
		for _, e := range page {
			if (s.Lapsed || e.until.After(now)) && !yield(e.Indicator, nil) {
				return nil
			}
		}
		if len(entries) < pageSize {
			return nil
		}
		listing.AddedAfter = entries[len(entries)-1].Added
	}
}

// A served indicator leaves the feed at a time, which for a revoked one is not its expiry.
type served struct {
	Indicator
	until time.Time
}

// present turns entries into indicators as this process's view has them.
func (f *Feed) present(ctx context.Context, base *policy, entries []ledger.FeedEntry) ([]served, error) {
	page := make([]served, len(entries))
	subjects := make([]ledger.FeedSubject, len(entries))
	for n, e := range entries {
		var r record
		if err := json.Unmarshal(e.Body, &r); err != nil {
			return nil, fmt.Errorf("read indicator %s: %w", e.ID, err)
		}
		r.ID, r.Created, r.Modified, r.Added, r.Revoked = e.ID, e.Created, e.Modified, e.Added, e.Revoked
		r.Blockable = f.view.blockable(r.Indicator)
		page[n], subjects[n] = served{r.Indicator, e.Until}, e.FeedSubject
	}
	if !f.view.judgesAs(base.rules) {
		judged, err := f.judge(ctx, f.view, subjects)
		if err != nil {
			return nil, err
		}
		for n := range page {
			page[n].narrow(&judged[n], f.view.lifetime(page[n].Role))
		}
		// The sensor may have been told of its own names since this process started.
		page = slices.DeleteFunc(page, func(e served) bool { return base.secret(e.Indicator) })
	}
	return slices.DeleteFunc(page, func(e served) bool { return f.view.secret(e.Indicator) }), nil
}

// narrow applies the settings that were given to one export alone.
func (e *served) narrow(j *judgement, lifetime time.Duration) {
	switch {
	case e.Revoked:
	case j.listed() || j.unproven():
		e.Expires = e.LastSeen.Add(lifetime).Truncate(time.Millisecond)
		e.until = e.Expires
	default:
		e.Revoked, e.Modified = true, e.Modified.Add(time.Millisecond)
	}
}

// TopicEntries returns the topics in the order of Added, the publisher among them.
func (f *Feed) TopicEntries(ctx context.Context) ([]TopicEntry, error) {
	topics, err := f.ledger.Topics(ctx, f.view.IncludePrivate)
	all := make([]TopicEntry, len(topics))
	for i, t := range topics {
		all[i] = TopicEntry{Topic{TopicKind(t.Kind), t.Name}, t.Created, t.Modified, t.Added}
	}
	return all, err
}
