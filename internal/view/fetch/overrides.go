// Package fetch reads what the shapes of package view need besides their own record, for the
// commands and the console alike.
package fetch

import (
	"context"
	"maps"
	"net/netip"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/view"
	"antlion/storage"
)

// maxRemembered bounds the memory of a list that streams every row.
const maxRemembered = 50_000

// Overrides makes the shapes that carry an override. It remembers the rulings that it has
// read, so use a new one for each list or page, and after an error.
type Overrides struct {
	store *triage.Store
	known triage.Rulings // "" for a subject that has none
}

// NewOverrides returns an Overrides that reads from store.
func NewOverrides(store *triage.Store) *Overrides {
	return &Overrides{store, triage.Rulings{Sources: map[netip.Addr]string{}, Payloads: map[capture.Hash]string{}}}
}

// Payload returns the JSON shape of p.
func (o *Overrides) Payload(ctx context.Context, p *storage.PayloadRecord) (view.Payload, error) {
	err := o.read(ctx, nil, []capture.Hash{p.Hash})
	return view.NewPayload(p, o.known), err
}

// Event returns the JSON shape of e.
func (o *Overrides) Event(ctx context.Context, e *capture.Event) (view.Event, error) {
	err := o.readEvents(ctx, e)
	return view.NewEvent(e, o.known), err
}

// EventDetail returns the full JSON shape of e, given the uses of the honeytokens that it gave away.
func (o *Overrides) EventDetail(
	ctx context.Context, e *capture.Event, uses ...search.TokenUse,
) (view.EventDetail, error) {
	err := o.readEvents(ctx, e)
	return view.NewEventDetail(e, o.known, uses...), err
}

// VisitDetail returns the full JSON shape of v.
func (o *Overrides) VisitDetail(ctx context.Context, v *search.Visit, steps []search.Step) (view.VisitDetail, error) {
	events := make([]*capture.Event, len(steps))
	for i := range steps {
		events[i] = &steps[i].Event
	}
	err := o.readEvents(ctx, events...)
	return view.NewVisitDetail(v, steps, o.known), err
}

func (o *Overrides) readEvents(ctx context.Context, events ...*capture.Event) error {
	var sources []netip.Addr
	var payloads []capture.Hash
	for _, e := range events {
		sources = append(sources, e.Source.Addr())
		for _, s := range e.Submissions {
			payloads = append(payloads, s.Payload.Hash)
		}
	}
	return o.read(ctx, sources, payloads)
}

func (o *Overrides) read(ctx context.Context, sources []netip.Addr, payloads []capture.Hash) error {
	sources, payloads = unread(o.known.Sources, sources), unread(o.known.Payloads, payloads)
	if len(sources)+len(payloads) == 0 {
		return nil
	}
	found, err := o.store.Rulings(ctx, sources, payloads)
	maps.Copy(o.known.Sources, found.Sources)
	maps.Copy(o.known.Payloads, found.Payloads)
	return err
}

// unread returns the subjects that known lacks, and adds them to it.
func unread[K comparable](known map[K]string, subjects []K) (missing []K) {
	if len(known) >= maxRemembered {
		clear(known)
	}
	for _, subject := range subjects {
		if _, ok := known[subject]; !ok {
			known[subject], missing = "", append(missing, subject)
		}
	}
	return missing
}
