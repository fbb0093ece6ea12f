package storetest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"antlion/capture"
)

// A Recount works out in plain Go what a store's roll-ups and totals should hold. The zero value has seen no event.
type Recount struct {
	last int64
	// totals go on counting removed events, for as long as their subject has any event left.
	totals map[string]span
}

type span struct{ count, first, last int64 }

func (s span) with(first, last time.Time) span {
	if s.count == 0 {
		return span{1, first.UnixMicro(), last.UnixMicro()}
	}
	return span{s.count + 1, min(s.first, first.UnixMicro()), max(s.last, last.UnixMicro())}
}

// selectFigures has a line for each row, or for each figure in it, as [Recount.Differences] writes them.
const selectFigures = `
	SELECT format('slot %d events: %d', slot, events) FROM rollup_activity
	UNION ALL SELECT format('slot %d exploits: %d', slot, exploits) FROM rollup_activity WHERE exploits
	UNION ALL SELECT format('slot %d token uses: %d', slot, token_uses) FROM rollup_activity WHERE token_uses
	UNION ALL SELECT format('hour %d source %s stage %d: %d', hour, hex(ip), stage, sum(events))
		FROM rollup_sources JOIN sources ON id = source GROUP BY hour, ip, stage
	UNION ALL SELECT format('hour %d technique %s %s: %d', hour, persona, technique, events) FROM rollup_techniques
	UNION ALL SELECT format('hour %d path %s: %d', hour, lower(u.path), events)
		FROM rollup_paths r JOIN unrouted_paths u ON u.id = r.path
	UNION ALL SELECT format('address %s: {%d %d %d}', hex(ip), count, first_seen, last_seen) FROM address_totals
	UNION ALL SELECT format('listener %s %s: {%d %d %d}', sensor, persona, sum(count), min(first_seen), max(last_seen))
		FROM listener_totals JOIN listeners USING (id) GROUP BY sensor, persona
	UNION ALL SELECT format('credential %s %s %s: {%d %d %d}', kind, username, secret, count, first_seen, last_seen)
		FROM credential_totals JOIN credentials USING (id)
	UNION ALL SELECT format('indicator %s: {%d %d %d}', value, count, first_seen, last_seen) FROM indicator_totals
	UNION ALL SELECT format('gap %s %s: %d %d', kind, name, count, last_seen) FROM gap_totals JOIN gaps USING (id)
	UNION ALL SELECT format('payload %s: %d', lower(hex(sha256)), count) FROM payloads WHERE count`

// subjectsOf names the totals that an event counts in.
func subjectsOf(e capture.Event) []string {
	subjects := []string{fmt.Sprintf("address %X", e.Source.Addr().As16()), "listener " + e.Sensor + " " + e.Persona}
	for _, c := range e.Credentials {
		subjects = append(subjects, fmt.Sprintf("credential %s %s %s", c.Kind, c.Username, c.Secret))
	}
	for _, g := range e.Gaps {
		subjects = append(subjects, fmt.Sprintf("gap %s %s", g.Kind, g.Name))
	}
	subjects = slices.Compact(slices.Sorted(slices.Values(subjects)))
	// The recorder never repeats a payload in an event, and the store counts what it is given.
	for _, s := range e.Submissions {
		subjects = append(subjects, "payload "+s.Payload.Hash.String())
	}
	return subjects
}

// slotsOf names the figures by time that an event counts in.
func slotsOf(e capture.Event) []string {
	slot := fmt.Sprint("slot ", e.Time.Truncate(5*time.Minute).UnixMicro())
	hour := fmt.Sprint("hour ", e.Time.Truncate(time.Hour).UnixMicro())
	figures, stage := []string{slot + " events"}, 0
	if e.Verdict == capture.Exploit {
		figures, stage = append(figures, slot+" exploits"), 1
		if e.Severity == capture.SeverityCritical {
			stage = 2
		}
	}
	figures = append(figures, fmt.Sprintf("%s source %X stage %d", hour, e.Source.Addr().As16(), stage))
	if len(e.TokensUsed) > 0 {
		figures = append(figures, slot+" token uses")
	}
	unknown := e.Activity == "" || e.Activity == capture.ActivityUnknown
	if path, _, _ := strings.Cut(e.Target, "?"); e.Unrouted && unknown {
		figures = append(figures, hour+" path "+strings.ToLower(path))
	}
	for _, s := range e.Submissions {
		for _, technique := range s.Payload.Analysis.Techniques {
			figures = append(figures, hour+" technique "+e.Persona+" "+technique)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(figures)))
}

// Observe reads the stored events. Call it before and after anything removes some.
func (r *Recount) Observe(s *Store) []capture.Event {
	s.T.Helper()
	events, err := s.EventsAfter(s.T.Context(), 0, math.MaxInt32)
	s.Must(err)
	if r.totals == nil {
		r.totals = map[string]span{}
	}
	present := map[string]bool{}
	for _, e := range events {
		for _, subject := range subjectsOf(e) {
			if present[subject] = true; e.Seq > r.last {
				r.totals[subject] = r.totals[subject].with(e.Time, e.Time)
			}
		}
		r.last = max(r.last, e.Seq)
	}
	maps.DeleteFunc(r.totals, func(subject string, _ span) bool {
		return !present[subject] && !strings.HasPrefix(subject, "listener ")
	})
	return events
}

// Differences returns the figures that only the store has, or only the recount. It does not catch the store up.
func (r *Recount) Differences(s *Store) (differences []string) {
	s.T.Helper()
	slots, indicators := map[string]int{}, map[string]span{}
	for _, e := range r.Observe(s) {
		for _, figure := range slotsOf(e) {
			slots[figure]++
		}
	}
	for p, err := range s.Payloads(s.T.Context(), nil, 0) {
		s.Must(err)
		for _, value := range p.Analysis.Indicators {
			indicators[value] = indicators[value].with(p.FirstSeen, p.LastSeen)
		}
	}
	want := map[string]bool{}
	for figure, n := range slots {
		want[fmt.Sprintf("%s: %d", figure, n)] = true
	}
	for value, total := range indicators {
		want[fmt.Sprintf("indicator %s: %v", value, total)] = true
	}
	for subject, total := range r.totals {
		switch kind, _, _ := strings.Cut(subject, " "); kind {
		case "gap":
			want[fmt.Sprintf("%s: %d %d", subject, total.count, total.last)] = true
		case "payload":
			want[fmt.Sprintf("%s: %d", subject, total.count)] = true
		default:
			want[fmt.Sprintf("%s: %v", subject, total)] = true
		}
	}
	for _, figure := range Column(s.T, s.SQL, selectFigures) {
		if !want[figure] {
			differences = append(differences, figure+" in the store")
		}
		delete(want, figure)
	}
	for figure := range want {
		differences = append(differences, figure+" in the recount")
	}
	slices.Sort(differences)
	return differences
}
