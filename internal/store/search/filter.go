package search

import (
	"slices"

	"antlion/internal/query"
	"antlion/internal/store/db"
)

// translate turns a query into a condition, given how to turn its terms. No
// term may be NULL, or NOT would go wrong.
func translate(node query.Node, term func(query.Term) db.Clause) db.Clause {
	each := func(nodes []query.Node) []db.Clause {
		parts := make([]db.Clause, len(nodes))
		for i, n := range nodes {
			parts[i] = translate(n, term)
		}
		return parts
	}
	switch n := node.(type) {
	case query.And:
		return db.AllOf(each(n)...)
	case query.Or:
		return db.AnyOf(each(n)...)
	case query.Not:
		return db.Compose("NOT %s", translate(n.Node, term))
	case query.Term:
		return db.Compose("(%s)", term(n))
	}
	return db.Always
}

// A lookup says how a condition on event e reaches the rows that e refers to.
type lookup int

const (
	// Finding all the matching rows first is best for a search of many events.
	rowsFirst lookup = iota
	// Testing the rows of each event is best for few events.
	eventsFirst
	// Where a statement has its events in a table called candidates, each of their
	// rows is tested once, however large it is and however many share it.
	candidatesFirst
)

// candidateRows select, by the column that refers to them, the rows that can be large.
var candidateRows = map[string]string{
	"e.head":      "SELECT head FROM candidates",
	"e.body":      "SELECT body FROM candidates",
	"+ep.payload": "SELECT payload FROM candidates CROSS JOIN event_payloads ON event = seq",
}

// refers tests whether column holds the key of a row of table that meets cond.
func (l lookup) refers(column, table, key string, cond db.Clause) db.Clause {
	if l == candidatesFirst && candidateRows[column] != "" {
		cond = db.Compose(key+" IN ("+candidateRows[column]+") AND %s", cond)
	} else if l != rowsFirst {
		return db.Compose("EXISTS (SELECT 1 FROM "+table+" WHERE "+key+" = "+column+" AND %s)", cond)
	}
	return db.Compose(column+" IN (SELECT "+key+" FROM "+table+" WHERE %s)", cond)
}

// eventFilter is the condition under which event e matches a query. A term
// about payloads holds if it does for any payload of the event.
func eventFilter(node query.Node, l lookup) db.Clause {
	return translate(node, func(t query.Term) db.Clause {
		f := filterFor(t)
		var ways []db.Clause
		if f.event != nil {
			ways = append(ways, f.event(l, t))
		}
		if f.payload != nil && !f.summed {
			ways = append(ways, db.Compose("EXISTS (SELECT 1 FROM event_payloads ep WHERE ep.event = e.seq AND %s)",
				l.refers("+ep.payload", "payloads p", "p.id", f.payload(t))))
		}
		return db.AnyOf(ways...)
	})
}

// payloadFilter is the condition under which payload p matches a query. All
// the terms about events must hold, or fail if negated, on one and the same event.
func payloadFilter(node query.Node) db.Clause { return payloadFilterBy(node, carriedByEach) }

// carriedByEach looks through the events of each payload, which is best for few payloads.
func carriedByEach(shared query.Node) db.Clause {
	return db.Compose(`EXISTS (SELECT 1 FROM event_payloads ep CROSS JOIN events e ON e.seq = ep.event
		WHERE ep.payload = p.id AND %s)`, translate(shared, sightingTerm))
}

// carriedByAny finds the matching events first, if it can, which is best for a search of all payloads.
func carriedByAny(shared query.Node) db.Clause {
	if mentions(shared, func(t query.Term) bool { return filterFor(t).payload != nil }) {
		return carriedByEach(shared)
	}
	return db.Compose(`p.id IN (SELECT ep.payload FROM events e CROSS JOIN event_payloads ep ON ep.event = e.seq
		WHERE %s)`, translate(shared, sightingTerm))
}

func payloadFilterBy(node query.Node, carried func(query.Node) db.Clause) db.Clause {
	var own []db.Clause
	var shared query.And
	for _, part := range conjuncts(node) {
		if mentionsEvents(part) {
			shared = append(shared, part)
			own = append(own, activeWithin("p", part))
		} else {
			own = append(own, translate(part, unseenTerm))
		}
	}
	// A payload's last_seen settles since: by itself.
	if !slices.ContainsFunc(shared, func(n query.Node) bool {
		t, ok := n.(query.Term)
		return !ok || t.Field != query.Since
	}) {
		return db.AllOf(own...)
	}
	// A payload is stored before its event, and so can be left without one.
	unseen := db.Compose("%s AND NOT EXISTS (SELECT 1 FROM event_payloads WHERE payload = p.id)",
		translate(shared, unseenTerm))
	return db.AllOf(append(own, db.AnyOf(carried(shared), unseen))...)
}

// sightingTerm tests payload p as carried by event e.
func sightingTerm(t query.Term) db.Clause {
	f := filterFor(t)
	if f.payload != nil {
		return f.payload(t)
	}
	return f.event(rowsFirst, t)
}

// unseenTerm tests payload p without an event.
func unseenTerm(t query.Term) db.Clause {
	if f := filterFor(t); f.payload != nil {
		return f.payload(t)
	}
	if isTime(t) {
		return between("p.last_seen", t)
	}
	return db.Never
}

// activeWithin rules out, without a look at their events, the rows of a table
// with first_seen and last_seen that a query's bounds on time cannot match.
func activeWithin(table string, node query.Node) db.Clause {
	var bounds []db.Clause
	for _, part := range conjuncts(node) {
		if t, ok := part.(query.Term); ok && isTime(t) {
			bounds = append(bounds, db.Bind(table+".last_seen >= ? AND "+table+".first_seen <= ?", t.Min, t.Max))
		}
	}
	return db.AllOf(bounds...)
}

func isTime(t query.Term) bool { return t.Field == query.Since || t.Field == query.Until }

func conjuncts(node query.Node) []query.Node {
	if all, ok := node.(query.And); ok {
		return all
	}
	return []query.Node{node}
}

func mentionsEvents(node query.Node) bool {
	return mentions(node, func(t query.Term) bool { return filterFor(t).payload == nil })
}

func mentions(node query.Node, test func(query.Term) bool) bool {
	found := false
	translate(node, func(t query.Term) db.Clause {
		found = found || test(t)
		return db.Always
	})
	return found
}

// HasTerms reports whether a query asks for anything.
func HasTerms(q query.Node) bool { return mentions(q, func(query.Term) bool { return true }) }

// EventMatches is the condition under which event e matches a query, for a statement that tests few events.
func EventMatches(q query.Node) db.Clause { return eventFilter(q, eventsFirst) }
