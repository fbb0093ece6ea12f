package console

import (
	"cmp"
	"net/http"
	"strconv"

	"antlion/internal/view"
	"antlion/internal/view/fetch"
)

const eventOrder = "time"

type eventList struct {
	Items      []view.Event `json:"items"`
	NextCursor string       `json:"next_cursor"`
	// LastSeq is that of the last event stored before the search, matching or not.
	LastSeq int64      `json:"last_seq"`
	Facets  listFacets `json:"facets"`
}

func listEvents(r *request) (eventList, error) {
	list := eventList{Items: []view.Event{}}
	q, err := r.query()
	if err != nil {
		return list, err
	}
	limit, err := r.limit()
	if err != nil {
		return list, err
	}
	at, err := r.listPosition(eventOrder)
	if err != nil {
		return list, err
	}
	storedAfter, err := strconv.ParseInt(cmp.Or(r.param("after"), "0"), 10, 64)
	if err != nil || storedAfter < 0 {
		return list, refuse(http.StatusBadRequest, "after must be an event's seq.")
	}
	if list.LastSeq, err = r.store.Records.LastSeq(r.Context()); err != nil {
		return list, err
	}
	found, err := r.store.Search.ListEvents(r.Context(), q, at, storedAfter, limit)
	overrides := fetch.NewOverrides(r.store.Triage)
	for i := range found.Events {
		item, err := overrides.Event(r.Context(), &found.Events[i])
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, item)
	}
	list.NextCursor, list.Facets = listCursor(eventOrder, found.Next), newListFacets(found.Facets, r.param("q"))
	return list, err
}
