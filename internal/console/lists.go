package console

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/query"
	"antlion/internal/store/search"
)

// maxFacetValues is how many of a field's values are offered.
const maxFacetValues = 8

var facetFields = []query.Field{
	query.Activity, query.Verdict, query.Severity, query.Signature, query.Model, query.Technique, query.Intent,
	query.Persona, query.Country,
}

// listFacets are the ways to narrow a list.
type listFacets struct {
	// Rows is how many rows were counted, from the top of the page onwards.
	Rows   int         `json:"rows"`
	Fields []listFacet `json:"fields"`
}

type listFacet struct {
	Field  query.Field      `json:"field"`
	Values []listFacetValue `json:"values"`
}

type listFacetValue struct {
	Value string `json:"value"`
	Count int    `json:"count"`
	// Query is the list's query with this value added or, if it is Chosen, taken out.
	Query  string `json:"query"`
	Chosen bool   `json:"chosen"`
}

func newListFacets(counted search.Facets, q string) listFacets {
	facets := listFacets{Rows: counted.Rows, Fields: []listFacet{}}
	for _, field := range facetFields {
		facet := listFacet{Field: field}
		values := counted.Values[field]
		for _, v := range values[:min(len(values), maxFacetValues)] {
			changed, chosen := toggleTerm(q, facetTerm(field, v.Value))
			facet.Values = append(facet.Values, listFacetValue{v.Value, v.Count, changed, chosen})
		}
		if len(values) > 0 {
			facets.Fields = append(facets.Fields, facet)
		}
	}
	return facets
}

// facetTerm asks for the whole value where a field would also match a part of another.
func facetTerm(field query.Field, value string) string {
	if field == query.Signature || field == query.Model {
		return wholeTerm(string(field), value)
	}
	return term(string(field), value)
}

// toggleTerm takes a term out of a plain run of terms that has it, and adds it to any other query.
func toggleTerm(q, term string) (changed string, had bool) {
	words := strings.Fields(q)
	plain := !strings.ContainsAny(q, `"()`) && !slices.ContainsFunc(words, func(w string) bool { return w == "OR" || w == "AND" || w == "NOT" })
	if at := slices.Index(words, term); plain && at >= 0 {
		return strings.Join(slices.Delete(words, at, at+1), " "), true
	}
	return narrowQuery(q, term), false
}

// narrowQuery returns a query for what matches both q and term.
func narrowQuery(q, term string) string {
	if strings.Contains(q, "OR") {
		q = "(" + q + ")"
	}
	return strings.TrimSpace(q + " " + term)
}

// listCursor writes a position. The name of its order keeps it from being used with another.
func listCursor(order string, at search.Position) string {
	if at == (search.Position{}) {
		return ""
	}
	return fmt.Sprintf("%s.%d.%d", order, at.Key, at.Row)
}

// listPosition reads the cursor parameter.
func (r *request) listPosition(order string) (at search.Position, err error) {
	cursor := r.param("cursor")
	key, row, _ := strings.Cut(strings.TrimPrefix(cursor, order+"."), ".")
	at.Key, _ = strconv.ParseInt(key, 10, 64)
	at.Row, _ = strconv.ParseInt(row, 10, 64)
	if listCursor(order, at) != cursor {
		return at, refuse(http.StatusBadRequest, "cursor is not a next_cursor of this list in this order. Leave it out to start again.")
	}
	return at, nil
}
