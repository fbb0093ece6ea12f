package format

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/feeds"
)

// MISP takes an event or attribute again only if its timestamp, in whole seconds, has risen.
// So a change is stamped with the end of its second, and no stamp is published before that
// second is over. Whatever changes after a fetch then has a greater stamp than anything in it.

// A mispFeed is the feed's events as of one moment, without their indicators.
type mispFeed struct {
	Export
	asOf   time.Time
	events []*mispEvent // the earliest first
	byDay  map[mispDay]*mispEvent
	// unsettled says that a change belongs to a second that was not over.
	unsettled bool
}

type mispEvent struct {
	id       uuid.UUID
	day      mispDay
	stamp    int64
	severity capture.Severity
	cves     []string // sorted
}

// surveyMISP waits for at most a second.
func surveyMISP(ctx context.Context, e Export, within feeds.Selection) (*mispFeed, error) {
	m := &mispFeed{Export: e, asOf: e.Feed.Now()}
	if err := m.survey(ctx, within); err != nil || !m.unsettled {
		return m, err
	}
	m = &mispFeed{Export: e, asOf: m.asOf.Truncate(time.Second).Add(time.Second)}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(min(m.asOf.Sub(e.Feed.Now()), time.Second)):
	}
	return m, m.survey(ctx, within)
}

func (m *mispFeed) survey(ctx context.Context, within feeds.Selection) error {
	// Another reader's refresh may be under way, with changes dated before asOf.
	if _, err := m.Feed.Refresh(ctx, nil); err != nil {
		return err
	}
	topics, err := m.Feed.TopicEntries(ctx)
	if err != nil {
		return err
	}
	var renamed time.Time
	for _, topic := range topics {
		if topic.Kind == feeds.Publisher {
			renamed = topic.Added
		}
	}
	m.byDay = map[mispDay]*mispEvent{}
	for i, err := range m.indicators(ctx, within) {
		if err != nil {
			return err
		}
		m.count(i, renamed)
	}
	slices.SortFunc(m.events, func(a, b *mispEvent) int { return cmp.Compare(a.day, b.day) })
	return nil
}

// count adds an indicator to its event, which also changes with the publisher's name and TLP.
func (m *mispFeed) count(i feeds.Indicator, renamed time.Time) {
	day := mispDayOf(i.Created)
	event := m.byDay[day]
	if event == nil {
		event = &mispEvent{id: day.eventID(m.Feed.Namespace), day: day}
		m.byDay[day], m.events = event, append(m.events, event)
	}
	for _, change := range []time.Time{m.lastChange(i), renamed} {
		event.stamp = max(event.stamp, m.stamp(change))
		m.unsettled = m.unsettled || change.Unix() >= m.asOf.Unix()
	}
	if i.Revoked {
		return
	}
	event.severity = max(event.severity, i.Severity)
	for _, cve := range topicNames(i, feeds.CVE) {
		if at, found := slices.BinarySearch(event.cves, cve); !found {
			event.cves = slices.Insert(event.cves, at, cve)
		}
	}
}

// indicators includes those that have expired, since MISP keeps whatever an event merely leaves out.
func (m *mispFeed) indicators(ctx context.Context, within feeds.Selection) iter.Seq2[feeds.Indicator, error] {
	within.Query, within.Lapsed = m.Query, true
	return m.Feed.Indicators(ctx, within)
}

// lastChange counts an expiry as a change, which the ledger does not.
func (m *mispFeed) lastChange(i feeds.Indicator) time.Time {
	if !i.Revoked && !i.Current(m.asOf) && i.Expires.After(i.Added) {
		return i.Expires
	}
	return i.Added
}

// stamp never passes asOf, though the ledger's dates run ahead of the clock after a burst.
func (m *mispFeed) stamp(change time.Time) int64 { return min(change.Unix()+1, m.asOf.Unix()) }
