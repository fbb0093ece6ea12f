package sensor

import (
	"context"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"antlion/alerts"
	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/ops/doctor"
	"antlion/internal/ops/metrics"
	"antlion/internal/worker"
)

const (
	// unfinishedInterval is the least time between two looks for payloads whose analysis is unfinished.
	unfinishedInterval = 5 * time.Second
	// yieldInterval is how often that work sees whether visitors have left it a worker.
	yieldInterval = 100 * time.Millisecond
)

// watchWorkers comes once there are a store and an alerter.
func (o *Outlets) watchWorkers(ctx context.Context) error {
	if o.alerter != nil {
		o.workers.OnLoss(func(l *worker.Loss) { o.alerter.Notify(lossNotice(l)) })
	}
	return o.workers.Remember(ctx, o.store.State(worker.ShelfName))
}

func lossNotice(l *worker.Loss) alerts.Notice {
	n := alerts.Notice{
		Kind: alerts.NoticeWorkerLost, Title: "An Antlion worker was killed or stood still", Detail: l.Error(),
		Text:    "It has been replaced. If this goes on, the machine is short of memory or CPU.",
		Command: "antlion doctor",
	}
	if l.Blamed() {
		n.Title = "A stored or pasted text ended an Antlion worker"
		n.Text = "The worker has been replaced, and the text will not be tried again."
	}
	return n
}

// finishAnalyses classifies the payloads that a crash, a flood or their request's budget left unfinished.
func (s *station) finishAnalyses(ctx context.Context) {
	client, seldom := worker.For(ctx, "unfinished"), rate.Sometimes{Interval: time.Hour}
	analyse := func(text string) capture.Analysis {
		for !s.outlets.workers.Spare() && ctx.Err() == nil {
			time.Sleep(yieldInterval)
		}
		a, _ := client.Analyze(text)
		if a.Version < classify.Version {
			s.unfinished.Store(true)
		}
		return a
	}
	for s.unfinished.Store(true); ctx.Err() == nil; {
		if s.unfinished.Swap(false) {
			if err := s.store.Parts().Revise.AnalyseUnfinished(ctx, classify.Version, analyse); err != nil &&
				ctx.Err() == nil {
				s.unfinished.Store(true)
				seldom.Do(func() { s.config.Logger.Error("cannot finish analyses", "error", s.store.Explain(err)) })
			}
		}
		select {
		case <-time.After(unfinishedInterval):
		case <-ctx.Done():
		}
	}
}

func (o *Outlets) workersNote() *doctor.Workers {
	status := o.workers.Status()
	n := &doctor.Workers{Size: status.Size, Trouble: status.Trouble, Confinement: workerRestraints(status)}
	for cause, count := range status.Losses {
		if (&worker.Loss{Cause: cause}).Blamed() {
			n.EndedByText += count
		} else {
			n.EndedOtherwise += count
		}
	}
	return n
}

func workerRestraints(s worker.Status) []doctor.Restraint {
	memory := s.Confinement.Memory
	return append(restraints(s.Confinement), doctor.Restraint{Name: "memory", On: memory.On, Why: memory.Reason})
}

func (o *Outlets) reportWorkers(s metrics.Scrape) {
	status := o.workers.Status()
	s.Gauge("workers_wanted", "Worker processes that there should be.", float64(status.Size))
	s.Gauge("workers", "Worker processes that are running.", float64(status.Running))
	s.Gauge("workers_busy", "Those that have a job.", float64(status.Busy))
	s.Gauge("worker_jobs_waiting", "Jobs that wait for their turn.", float64(status.Waiting))
	s.Counter("worker_jobs_total", "Jobs given to a worker.", float64(status.Jobs))
	for cause, n := range status.Losses {
		s.Counter("worker_losses_total", "Workers that died or were killed.", float64(n), label("cause", string(cause)))
	}
	for _, r := range workerRestraints(status) {
		s.Flag("workers_confined", "Whether a restraint on them is on.", r.On,
			label("mechanism", strings.ToLower(r.Name)))
	}
}

func (s *station) noteUnfinished(e *capture.Event) {
	for _, submitted := range e.Submissions {
		if submitted.Payload.Analysis.Version < classify.Version {
			s.unfinished.Store(true)
		}
	}
}
