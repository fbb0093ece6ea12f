// Package reclassify brings a data folder's analyses up to this release's classifier.
package reclassify

import (
	"cmp"
	"context"
	"fmt"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/store/record"
	"antlion/internal/store/revise"
	"antlion/internal/view"
	"antlion/internal/worker"
)

// Payloads analyses the outdated payloads again, in the running pool of workers.
// It stops at the first payload that gets no analysis of this version.
func Payloads(
	ctx context.Context, store *revise.Store, records *record.Store, bar *view.Progress, changes *view.Changes,
) error {
	defer bar.Clear()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client := worker.For(ctx, "reclassify")
	err := store.Reclassify(ctx, classify.Version, func(text string) capture.Analysis {
		a, err := client.Analyze(text)
		if a.Version == classify.Version && worker.Blamed(err) {
			changes.Killers++
			a, err = keepWorse(ctx, records, text, a)
		}
		if err != nil {
			stop(err) // which keeps the batch from being saved
		}
		return a
	}, func(before, after capture.Analysis) {
		changes.Add(before, after)
		bar.Add(1)
	})
	return cmp.Or(context.Cause(ctx), err)
}

// keepWorse is for a text that ended its worker, and so was only scanned. An earlier
// classifier's analysis stands if it found an exploit that is at least as severe.
func keepWorse(
	ctx context.Context, records *record.Store, text string, scan capture.Analysis,
) (capture.Analysis, error) {
	p := &capture.Payload{Hash: capture.HashOf(text)}
	err := records.RecallAnalyses(ctx, []*capture.Payload{p})
	if p.Analysis.Verdict != capture.Exploit || p.Analysis.Severity < scan.Severity {
		return scan, err
	}
	p.Analysis.Version, p.Analysis.Partial = scan.Version, true
	return p.Analysis, err
}

// Events updates the verdict, severity and CVEs of the events whose payloads have changed.
func Events(ctx context.Context, store *revise.Store, bars *view.Screen, changes *view.Changes) error {
	backlog, err := store.Backlog(ctx, classify.Version)
	if err != nil {
		return err
	}
	bar := view.NewProgress(bars, "Events", backlog.Stale)
	defer bar.Clear()
	return store.RefreshEvents(ctx, taxonomy.Attribute, func(seen, changed int) {
		changes.Events += changed
		bar.Add(seen)
	})
}

// Names gives stored events the signatures, model and activity that they would get now.
func Names(
	ctx context.Context, store *revise.Store, r revise.Recogniser, bars *view.Screen, changes *view.Changes,
) error {
	r.Digest, r.Attribute = fmt.Sprint(classify.Version, " ", r.Digest), taxonomy.Attribute
	total, err := store.Unrecognised(ctx, r)
	if err != nil {
		return err
	}
	bar := view.NewProgress(bars, "Requests", total)
	defer bar.Clear()
	return store.Recognise(ctx, r, func(seen, changed int) {
		changes.Named += changed
		bar.Add(seen)
	})
}
