package console

import (
	"slices"

	"antlion/capture"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
)

func (r *request) eventInPath() (*capture.Event, error) {
	e, err := r.store.Records.Event(r.Context(), r.PathValue("id"))
	return e, ifMissing(err, "No event's id starts with %.80q.", r.PathValue("id"))
}

func loadEventDetail(r *request) (view.EventDetail, error) {
	e, err := r.eventInPath()
	if err != nil {
		return view.EventDetail{}, err
	}
	uses, err := r.store.Search.TokenUses(r.Context(), e, maxDetailRows)
	if err != nil {
		return view.EventDetail{}, err
	}
	if err := r.checkRawParam(); err != nil {
		return view.EventDetail{}, err
	}
	return fetch.NewOverrides(r.store.Triage).EventDetail(r.Context(), e, uses...)
}

func downloadEvent(r *request) (attachment, error) {
	e, err := r.eventInPath()
	if err != nil {
		return attachment{}, err
	}
	return inertDownload("request", e.ID.String(), slices.Concat(e.Head, e.Body)), nil
}
