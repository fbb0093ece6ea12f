package storage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

func TestUseIsLinkedToTheMostFittingLeak(t *testing.T) {
	const a, b, c, d = "203.0.113.1", "203.0.113.2", "203.0.113.3", "203.0.113.4"
	s := mustOpen(t, t.TempDir())
	var events []*capture.Event
	const unknown, leaks = -1, -2
	for i, step := range []struct {
		source           string
		leak, recipients int
	}{
		{d, unknown, 0},
		{a, leaks, 0}, {a, leaks, 0}, {b, 1, 1},
		{b, leaks, 0}, {b, 1, 1}, // shown what it brought, b is still not the thief
		{c, leaks, 0}, {d, 6, 2}, {a, 1, 2},
	} {
		e := eventFrom(step.source, time.Duration(i)*time.Hour)
		if e.TokensUsed = []string{"key"}; step.leak == leaks {
			e.TokensUsed, e.TokensIssued = nil, e.TokensUsed
		}
		saveTogether(t, s, e)
		events = append(events, e)
		var want []capture.Leak
		if step.leak >= 0 {
			leak := events[step.leak]
			want = []capture.Leak{{Token: "key", Event: leak.ID, Time: leak.Time, Source: leak.Source.Addr(), Recipients: step.recipients}}
		}
		if got, err := s.Event(t.Context(), e.ID.String()); err != nil || !slices.Equal(got.Leaks, want) {
			t.Errorf("event %d: got %+v, %v; want %+v", i, got.Leaks, err, want)
		}
	}
}

func TestInventedGapsAreBounded(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	need := func(source string, names ...string) {
		e := eventFrom(source, 0)
		for _, name := range names {
			e.Gaps = append(e.Gaps, capture.Gap{Kind: "shell", Name: name})
		}
		saveTogether(t, s, e)
	}
	need("203.0.113.1", "nmap", "rare", strings.Repeat("x", maxGapName+1))
	need("203.0.113.2", "nmap")
	for i := range 6 {
		var invented []string
		for j := range 100 {
			invented = append(invented, fmt.Sprint("x", i, "-", j))
		}
		need("203.0.113.9", invented...)
	}
	if n := countRows(t, s, "gaps"); n != 2+maxSoleGaps {
		t.Errorf("%d names are stored", n)
	}

	err := s.db.Write(t.Context(), func(tx *db.Tx) error {
		err := tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO gaps (kind, name, sole_visitor) SELECT 'python', i, i FROM n`, maxGaps-2-maxSoleGaps)
		return err
	})
	need("203.0.113.3", "late")
	names := collect(t, s.Gaps(t.Context(), nil, 0), func(g GapRecord) string { return g.Name })
	if n := countRows(t, s, "gaps"); err != nil || n != maxGaps || names[0] != "nmap" || !slices.Contains(names, "late") || slices.Contains(names, "rare") {
		t.Errorf("a full table holds %d names and lists %q, %v", n, names, err)
	}
}
