package merge_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/merge"
	"antlion/internal/testkit/storetest"
)

func TestBlurFindings(t *testing.T) {
	flaw := capture.Finding{Name: "flaw", CVE: "CVE-1", Severity: capture.SeverityLow}
	for want, findings := range map[string][]capture.Finding{
		"other":                  {flaw, {Name: "second"}},
		capture.FindingStolenKey: {flaw, {Name: capture.FindingStolenKey}},
	} {
		given := capture.Event{Severity: capture.SeverityHigh, Findings: findings, CVEs: []string{"CVE-1", "CVE-2"}}
		e := given
		merge.BlurFindings(&e)
		if !slices.Equal(e.Findings, []capture.Finding{{Name: want, Severity: capture.SeverityHigh}}) ||
			!slices.Equal(e.CVEs, []string{"CVE-2"}) {
			t.Errorf("%v became %v with %v", findings, e.Findings, e.CVEs)
		}
		if given.Findings[0] != flaw || given.CVEs[0] != "CVE-1" {
			t.Errorf("a copy of the event was changed to %v with %v", given.Findings, given.CVEs)
		}
	}
}

// merged returns a sensor's event as it is stored.
func merged(s *storetest.Store, sensor string, shape func(*capture.Event)) *capture.Event {
	e := storetest.EventFrom("203.0.113.7", 0)
	e.Sensor = sensor
	shape(e)
	_, err := s.Parts.Merge.Merge(s.T.Context(), []merge.Incoming{{Event: e}}, nil)
	s.Must(err)
	stored, err := s.Event(s.T.Context(), e.ID.String())
	s.Must(err)
	return stored
}

func TestListenersPastTheQuotaLoseDetail(t *testing.T) {
	s := storetest.New(t)
	for i, c := range []struct {
		held            int // by the sensor "a"
		sensor, persona string
		port            uint16
		wantPersona     string
		wantPort        uint16
	}{
		{merge.MaxListeners - 1, "a", "one", 1, "one", 1},
		{merge.MaxListeners, "a", "one", 2, "one", 0},
		{merge.MaxListeners + merge.SparePersonas - 1, "a", "two", 1, "two", 0},
		{merge.MaxListeners + merge.SparePersonas, "a", "three", 1, "other", 0},
		{0, "a", "one", 1, "one", 1},
		{0, "a", "two", 2, "two", 0},
		{0, "b", "three", 1, "three", 1},
	} {
		s.Exec(`WITH RECURSIVE n(i) AS (
				SELECT count(*) FROM listeners WHERE sensor = 'a' UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
			INSERT INTO listeners SELECT NULL, 'a', 'filler', x'', i FROM n WHERE i < ?1`, c.held)
		got := merged(s, c.sensor, func(e *capture.Event) {
			e.Persona, e.Local = c.persona, netip.AddrPortFrom(netip.MustParseAddr("192.0.2.1"), c.port)
		})
		if got.Persona != c.wantPersona || got.Local.Port() != c.wantPort {
			t.Errorf("step %d is stored as %s at %v", i, got.Persona, got.Local)
		}
	}
}

func TestFindingsPastTheQuotaAreBlurred(t *testing.T) {
	s := storetest.New(t)
	// With the first, this one fills the quota exactly.
	large := strings.Repeat("x", merge.MaxFindingBytes-2*len(db.JSONList([]capture.Finding{{Name: "1"}}))+1)
	for i, c := range []struct{ sensor, name, want string }{
		{"a", "1", "1"}, {"a", large, large}, {"a", "2", "other"}, {"a", "1", "1"}, {"b", "2", "2"},
	} {
		got := merged(s, c.sensor, func(e *capture.Event) { e.Findings = []capture.Finding{{Name: c.name}} })
		if len(got.Findings) != 1 || got.Findings[0].Name != c.want {
			t.Errorf("step %d is stored as %.20v", i, got.Findings)
		}
	}
}
