package record_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/store/record"
	"antlion/internal/store/search"
	"antlion/internal/testkit/storetest"
)

func TestInventedGapsAreBounded(t *testing.T) {
	s := storetest.New(t)
	need := func(source string, names ...string) {
		e := storetest.EventFrom(source, 0)
		for _, name := range names {
			e.Gaps = append(e.Gaps, capture.Gap{Kind: "shell", Name: name})
		}
		s.SaveTogether(e)
	}
	need("203.0.113.1", "nmap", "rare", strings.Repeat("x", record.MaxGapName+1))
	need("203.0.113.2", "nmap")
	for i := range 6 {
		var invented []string
		for j := range 100 {
			invented = append(invented, fmt.Sprint("x", i, "-", j))
		}
		need("203.0.113.9", invented...)
	}
	if n := s.Count("gaps"); n != 2+record.MaxSoleGaps {
		t.Errorf("%d names are stored", n)
	}

	s.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO gaps (kind, name, sole_visitor) SELECT 'python', i, i FROM n`,
		record.MaxGaps-2-record.MaxSoleGaps)
	need("203.0.113.3", "late")
	names := storetest.Collect(t, s.Search.Gaps(t.Context(), nil, 0), func(g search.GapRecord) string { return g.Name })
	if n := s.Count("gaps"); n != record.MaxGaps || names[0] != "nmap" || !slices.Contains(names, "late") ||
		slices.Contains(names, "rare") {
		t.Errorf("a full table holds %d names and lists %q", n, names)
	}
}
