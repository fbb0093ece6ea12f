package search

import (
	"strings"
	"unicode/utf8"

	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// LIKE and GLOB skip to a first letter in the C library, which makes them
// several times faster than instr over many rows.
var (
	escapeLike = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace
	escapeGlob = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace
)

// byFrequency has the characters that fill code and requests, roughly the most common first.
const byFrequency = ` etaorsinlcdupm_"'.,()/=:-0123456789hgfbyvwkxjqz`

// fromRarest tests for a lower-case text, and first for its end from its rarest
// character on: a scan stops at each place where a pattern's first one occurs.
func fromRarest(text string, contains func(string) db.Clause) db.Clause {
	const shortestEnd = 3
	start, rarest := 0, -1
	for i, r := range text {
		if rank := strings.IndexRune(byFrequency, r); rank > rarest && len(text)-i >= shortestEnd {
			start, rarest = i, rank
		}
	}
	if start == 0 {
		return contains(text)
	}
	return db.AllOf(contains(text[start:]), contains(text))
}

// dataContains is [matches] for the data of row r of a table that has an index of its rows with NUL.
func dataContains(table string, t query.Term) db.Clause {
	if strings.ContainsFunc(t.Text, func(r rune) bool { return r == 0 || r >= utf8.RuneSelf }) {
		return matches("r.data", t)
	}
	like := fromRarest(strings.ToLower(t.Text), func(text string) db.Clause {
		return db.Bind(`CAST(r.data AS TEXT) LIKE ? ESCAPE '\'`, "%"+escapeLike(text)+"%")
	})
	// With AND and OR, SQLite would run the slow test before the subquery, on every row.
	// And only as a condition, not as a result, does the AND in like stop at its first part.
	return db.Compose("CASE WHEN r.id IN (SELECT id FROM "+table+" INDEXED BY "+table+
		"_with_nul WHERE instr(data, x'00')) THEN %s WHEN %s THEN 1 ELSE 0 END",
		matches("r.data", t), like)
}

func headContains(l lookup, t query.Term) db.Clause {
	return l.refers("e.head", "heads r", "r.id", dataContains("heads", t))
}

func headerContains(l lookup, t query.Term) db.Clause {
	return l.refers("e.head", "heads r", "r.id", headerHolds(t))
}

// headerHolds looks at what follows the request line of head r.
func headerHolds(t query.Term) db.Clause {
	return db.AllOf(dataContains("heads", t), db.Bind("instr(r.data, x'0a')"),
		matches("substr(r.data, instr(r.data, x'0a') + 1)", t))
}

func bodyContains(l lookup, t query.Term) db.Clause {
	return db.Compose("e.body IS NOT NULL AND %s", db.AnyOf(
		l.refers("e.body", "blobs r", "r.id", dataContains("blobs", t)),
		l.refers("e.body", "unpacked_bodies r", "r.id", dataContains("unpacked_bodies", t))))
}

func requestContains(l lookup, t query.Term) db.Clause {
	return db.AnyOf(headContains(l, t), bodyContains(l, t), runNames(matches)(l, t))
}

func payloadContains(t query.Term) db.Clause {
	if !inSearchTable(t) {
		return db.Compose("EXISTS (SELECT 1 FROM payload_texts WHERE payload = p.id AND %s)", matches("text", t))
	}
	return db.Compose("EXISTS (SELECT 1 FROM payload_search WHERE payload = p.id AND %s)", searchTextContains(t))
}

// inSearchTable says whether payload_search, which holds neither NUL nor invalid UTF-8, can answer t.
func inSearchTable(t query.Term) bool {
	return utf8.ValidString(t.Text) && !strings.ContainsAny(t.Text, "\x00\ufffd\ufffe\uffff")
}

func searchTextContains(t query.Term) db.Clause {
	return fromRarest(record.SearchText(t.Text), func(text string) db.Clause {
		return db.Bind("text GLOB ?", "*"+escapeGlob(text)+"*")
	})
}
