package stix

import (
	"context"
	"iter"
	"time"

	"antlion/internal/feeds"
)

// batchSize is how many indicators are read between two looks at the topics.
const batchSize = 128

// A ledger is the part of a feed that changes while it is being read.
type ledger interface {
	Indicators(context.Context, feeds.Selection) iter.Seq2[feeds.Indicator, error]
	TopicEntries(context.Context) ([]feeds.TopicEntry, error)
}

// Changes yields the objects added after s.AddedAfter, in the order of Added: the shared ones,
// and those of the selected indicators that keep accepts. Whatever it leaves out because
// the ledger changed meanwhile has a later Added than all it yields.
func Changes(ctx context.Context, feed *feeds.Feed, s feeds.Selection, keep func(feeds.Indicator) bool) iter.Seq2[Object, error] {
	return changes(ctx, feed, feed, s, keep)
}

func changes(ctx context.Context, feed *feeds.Feed, from ledger, s feeds.Selection, keep func(feeds.Indicator) bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		// Only topics known before the indicators are read may follow the last of them:
		// a newer one could be ahead of an indicator that the reading came too early for.
		before, err := readPublisher(ctx, feed, from)
		if err != nil {
			yield(Object{}, err)
			return
		}
		out := series{yield: yield, last: s.AddedAfter}
		var batch []feeds.Indicator
		flush := func() bool {
			// Topics read after the indicators include all that were added before them.
			p, err := readPublisher(ctx, feed, from)
			if err != nil {
				yield(Object{}, err)
				return false
			}
			shared := p.objects
			for _, in := range batch {
				n := 0
				for n < len(shared) && shared[n].Added.Before(in.Added) {
					n++
				}
				if !out.add(shared[:n]) || !out.add(p.indicator(in)) {
					return false
				}
				shared = shared[n:]
			}
			batch = batch[:0]
			return true
		}
		for in, err := range from.Indicators(ctx, s) {
			if err != nil {
				yield(Object{}, err)
				return
			}
			if keep(in) {
				batch = append(batch, in)
			}
			if len(batch) == batchSize && !flush() {
				return
			}
		}
		if len(batch) == 0 || flush() {
			out.add(before.objects)
		}
	}
}

// A series yields only objects that are later than the last.
type series struct {
	yield func(Object, error) bool
	last  time.Time
}

func (s *series) add(objects []Object) bool {
	for _, object := range objects {
		if object.Added.After(s.last) {
			s.last = object.Added
			if !s.yield(object, nil) {
				return false
			}
		}
	}
	return true
}
