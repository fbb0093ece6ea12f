package search

import (
	"strings"

	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/triage"
)

// triaged finds the payloads and sources that have an entry in force whose value passes test.
func triaged(action string, test comparison) fieldFilter {
	keys := func(kind string, t query.Term) db.Clause {
		t.Text = strings.ToLower(t.Text)
		return db.Compose("SELECT g.key FROM triage t CROSS JOIN triage_targets g ON g.entry = t.id WHERE %s AND %s",
			db.Bind("t.action = ? AND t.in_force = 1 AND +g.kind = ?", action, kind), test("t.value", t))
	}
	return fieldFilter{
		event: func(l lookup, t query.Term) db.Clause {
			return l.refers("e.source", "sources s", "s.id", db.Compose(triage.SourceKey+" IN (%s)",
				keys(triage.AboutSource, t)))
		},
		payload: func(t query.Term) db.Clause {
			found := db.Compose("(p.sha256 IN (%s) OR p.family IN (%s))", keys(triage.AboutPayload, t),
				keys(triage.AboutFamily, t))
			if action == triage.TriageOverride {
				return db.AllOf(found, test(triage.PayloadRuling, t))
			}
			return found
		},
	}
}

// listed finds the events from an address on a list whose label passes test.
func listed(test comparison) eventTest {
	return func(l lookup, t query.Term) db.Clause {
		t.Text = strings.ToLower(t.Text)
		return l.refers("e.source", "sources s", "s.id",
			db.Compose("EXISTS (SELECT 1 FROM triage t WHERE "+triage.ListsInForce+
				" AND %s AND "+triage.ListHoldsSource+")", test("t.subject", t)))
	}
}
