package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/worker"
)

// ErrNoWorker says that a payload could not be analysed, through no fault of its own or of its event.
var ErrNoWorker = errors.New("no worker to analyse a payload")

// killers are the payloads that have ended a worker, and the fault that each gives its events.
type killers map[*capture.Payload]capture.Fault

// classify gives each payload its stored analysis or, if that is not current, a new one.
func (in *Intake) classify(ctx context.Context, payloads []*capture.Payload, found killers) error {
	if err := in.config.Store.Parts().Records.RecallAnalyses(ctx, payloads); err != nil {
		return err
	}
	errs := make([]error, len(payloads))
	inParallel(in.config.Workers, len(payloads), func(lane, i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			// A source has one worker at a time.
			errs[i] = in.update(worker.For(ctx, fmt.Sprint("intake ", lane)), payloads[i])
		}
	})
	for i, p := range payloads {
		if p.Analysis.Version == 0 {
			return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrNoWorker, errs[i]))
		}
		if worker.Blamed(errs[i]) {
			found[p] = worker.FaultOf(errs[i])
		}
	}
	return ctx.Err()
}

// update analyses p unless its analysis is current. Its error is that of [worker.Client.Analyze].
func (in *Intake) update(client *worker.Client, p *capture.Payload) (err error) {
	if p.Analysis.Version >= classify.Version {
		if p.Analysis.Partial {
			return worker.EarlierLoss(p.Text)
		}
		return nil
	}
	// A worker that was killed or stood still is worth one more try, but not a stalled stream.
	if p.Analysis, err = in.analyse(client, p.Text); err != nil && !worker.Blamed(err) {
		p.Analysis, err = in.analyse(client, p.Text)
	}
	return err
}

// mark notes on e that one of its payloads has ended a worker, as its sensor may have done already.
func (k killers) mark(e *capture.Event) {
	for _, s := range e.Submissions {
		fault, killer := k[s.Payload]
		if e.Fault = cmp.Or(e.Fault, fault); killer && !slices.Contains(e.Findings, worker.Finding) {
			e.Findings = append(slices.Clip(e.Findings), worker.Finding)
		}
	}
}

// weightOf is about an analysis's bytes. It counts the payload's text too, since an analysis holds parts of it.
func weightOf(p *capture.Payload) int {
	a, size := &p.Analysis, len(p.Text)
	for _, layer := range a.Layers {
		size += len(layer.Text)
	}
	for _, effect := range a.Effects {
		size += len(effect.Subject) + len(effect.Detail)
	}
	for _, text := range slices.Concat(a.Commands, a.Indicators) {
		size += len(text)
	}
	return size
}
