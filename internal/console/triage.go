package console

import (
	"errors"
	"net/http"
	"strconv"

	"antlion/internal/store/triage"
	"antlion/internal/text/addrlist"
	"antlion/storage"
)

type triagePage struct {
	Searches   []triage.TriageEntry `json:"searches"`
	Lists      []triage.TriageEntry `json:"lists"`
	Items      []triage.TriageEntry `json:"items"`
	NextCursor string               `json:"next_cursor"`
}

// triageOf returns what is in force about a "payload", "family" or "source". For
// one that is not stored, such as an unanalysed payload's family, it is empty.
func (r *request) triageOf(kind, value string) (triage.Triage, error) {
	t, err := r.store.Triage.Of(r.Context(), kind, value)
	if errors.Is(err, storage.ErrNotFound) {
		none := []triage.TriageEntry{}
		return triage.Triage{Kind: kind, Tags: none, Notes: none, Labels: []string{}}, nil
	}
	return t, err
}

func loadTriage(r *request) (p triagePage, err error) {
	limit, err := r.limit()
	if err != nil {
		return p, err
	}
	var before int64
	if cursor := r.param("cursor"); cursor != "" {
		if before, err = strconv.ParseInt(cursor, 10, 64); err != nil || before < 1 {
			return p, refuse(http.StatusBadRequest, "The cursor is not one that this list gave.")
		}
	}
	if p.Items, err = r.store.Triage.History(r.Context(), before, limit+1); err != nil {
		return p, err
	}
	if len(p.Items) > limit {
		p.Items, p.NextCursor = p.Items[:limit], strconv.FormatInt(p.Items[limit-1].ID, 10)
	}
	if p.Searches, err = r.store.Triage.SavedSearches(r.Context()); err != nil {
		return p, err
	}
	p.Lists, err = r.store.Triage.AddressLists(r.Context())
	return p, err
}

func addTriage(what string) func(*request) (triage.TriageEntry, error) {
	return func(r *request) (triage.TriageEntry, error) {
		return r.store.Triage.Add(r.Context(), triage.TriageEntry{
			Action: what, Kind: r.param("kind"), Subject: r.param("subject"), Value: r.param("value"), Author: r.user, Reason: r.param("reason"),
		})
	}
}

func saveSearch(r *request) (triage.TriageEntry, error) {
	if _, err := r.query(); err != nil {
		return triage.TriageEntry{}, err
	}
	return r.store.Triage.Add(r.Context(), triage.TriageEntry{
		Action: triage.TriageSearch, Subject: r.param("name"), Value: r.param("q"), Author: r.user,
		Reason: r.param("reason"),
	})
}

func undoTriage(r *request) (triage.TriageEntry, error) {
	id, err := strconv.ParseInt(r.param("id"), 10, 64)
	if err != nil {
		return triage.TriageEntry{}, refuse(http.StatusBadRequest, "id must be the number of an entry.")
	}
	return r.store.Triage.Undo(r.Context(), id, r.user, r.param("reason"))
}

func loadAddressList(r *request) (triage.TriageEntry, error) {
	networks, err := addrlist.Parse(r.param("addresses"))
	if err != nil {
		return triage.TriageEntry{}, refuse(http.StatusBadRequest, "Nothing was changed: %v.", err)
	}
	return r.store.Triage.LoadAddressList(r.Context(), r.param("label"), networks, r.user, r.param("reason"))
}

func loadTriageOf(r *request) (triage.Triage, error) {
	return r.store.Triage.Of(r.Context(), r.param("kind"), r.param("subject"))
}

func removeAddressList(r *request) (triage.TriageEntry, error) {
	return r.store.Triage.RemoveAddressList(r.Context(), r.param("label"), r.user, r.param("reason"))
}
