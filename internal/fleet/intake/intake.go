// Package intake stores other sensors' events, for the collector and for imports.
//
// A sensor may be compromised, so its analyses and verdicts count for nothing:
// payloads are classified here. Events may come late, out of order and more than once.
package intake

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/classify/signature"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/personas"
	"antlion/internal/store/merge"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
	"antlion/storage"
)

// MaxParallel bounds the events or payloads that are worked on at one time, and so their memory.
const MaxParallel = 8

const (
	// maxCandidates bounds the values of one request that are looked up as honeytokens.
	maxCandidates = 256
	// maxHeldBytes is how much analyses and unpacked bodies may take before they are committed.
	// Either can be far larger than its message, so a batch's size does not bound them.
	maxHeldBytes = 64 << 20
	// wavePayloads are analysed between two looks at that.
	wavePayloads = 32
	// maxLead is how far in the future an event may be dated. No age limit or expiry would reach a later one.
	maxLead = 24 * time.Hour
)

// Config is what an Intake works with. Only Store is required.
type Config struct {
	Store *storage.Store
	// Locate overrules a sensor's location for every address that it knows.
	Locate func(netip.Addr) geo.Location
	// Signatures defaults to the shipped catalogue.
	Signatures *signature.Catalogue
	// Workers is how many of the process's workers may analyse payloads at once. It defaults to one.
	Workers int
	Logger  *slog.Logger
}

// An Intake is safe for concurrent use.
type Intake struct {
	config    Config
	analyse   func(c *worker.Client, text string) (capture.Analysis, error)
	recognise func(*capture.Event)
	leadLog   rate.Sometimes
}

// New returns an Intake for a store that can be written.
func New(c Config) *Intake {
	c.Workers, c.Logger = max(1, c.Workers), cmp.Or(c.Logger, slog.Default())
	return &Intake{
		config: c, analyse: (*worker.Client).Analyze, leadLog: rate.Sometimes{Interval: time.Minute},
		recognise: personas.Recogniser(cmp.Or(c.Signatures, signature.Shipped())),
	}
}

// Add stores a batch of validated events durably, and returns how many were new.
// It leaves them unchanged. After an error, try the same batch again.
func (in *Intake) Add(ctx context.Context, events []*capture.Event) (added int, err error) {
	if len(events) == 0 {
		return 0, nil
	}
	fresh, repeats, err := in.config.Store.Parts().Merge.SplitRepeats(ctx, events)
	if err != nil {
		return 0, err
	}
	arrivals := withoutConclusions(in.notFromTheFuture(fresh))
	for last := false; err == nil && !last; {
		var ready, n int
		if ready, err = in.prepare(ctx, arrivals); err != nil {
			break
		}
		// The repeats go last, since one may complete an event of this batch.
		var completions []*capture.Event
		if last = ready == len(arrivals); last {
			completions = repeats
		}
		n, err = in.config.Store.Parts().Merge.Merge(ctx, arrivals[:ready], completions)
		for _, a := range arrivals[:ready] {
			for _, s := range a.Event.Submissions {
				s.Payload.Analysis = capture.Analysis{}
			}
		}
		added, arrivals = added+n, arrivals[ready:]
	}
	return added, err
}

// prepare completes the first arrivals, as many as maxHeldBytes allows, and counts them.
func (in *Intake) prepare(ctx context.Context, arrivals []merge.Incoming) (ready int, err error) {
	analysed, found := map[*capture.Payload]bool{}, killers{}
	for held := 0; ready < len(arrivals) && held < maxHeldBytes; {
		var wave []*capture.Payload
		for ; ready < len(arrivals) && held < maxHeldBytes && len(wave) < wavePayloads; ready++ {
			held += arrivals[ready].MostUnpacked()
			for _, s := range arrivals[ready].Event.Submissions {
				if !analysed[s.Payload] {
					wave, analysed[s.Payload] = append(wave, s.Payload), true
				}
			}
		}
		if err := in.classify(ctx, wave, found); err != nil {
			return 0, err
		}
		for _, p := range wave {
			held += weightOf(p)
		}
	}
	inParallel(runtime.GOMAXPROCS(0), ready, func(_, i int) {
		found.mark(arrivals[i].Event)
		in.complete(&arrivals[i])
	})
	return ready, nil
}

// notFromTheFuture replaces each event that is past maxLead with a copy that is dated now.
func (in *Intake) notFromTheFuture(events []*capture.Event) []*capture.Event {
	now := time.Now().UTC().Truncate(time.Microsecond)
	for i, e := range events {
		if e.Time.Sub(now) > maxLead {
			in.leadLog.Do(func() {
				in.config.Logger.Warn("events from the future are dated by their arrival: check the sensor's clock and this one", "sensor", e.Sensor, "time", e.Time)
			})
			events[i] = new(*e)
			events[i].Time = now
		}
	}
	return events
}

// withoutConclusions copies events, which then share one unanalysed payload for each text.
func withoutConclusions(events []*capture.Event) (arrivals []merge.Incoming) {
	byText := map[string]*capture.Payload{}
	for _, sent := range events {
		e := *sent
		e.Submissions, e.Leaks = nil, nil
		for _, s := range sent.Submissions {
			p := byText[s.Payload.Text]
			if p == nil {
				p = &capture.Payload{Hash: capture.HashOf(s.Payload.Text), Text: s.Payload.Text}
				byText[p.Text] = p
			}
			if !slices.ContainsFunc(e.Submissions, func(earlier capture.Submission) bool { return earlier.Payload == p }) {
				e.Submissions = append(e.Submissions, capture.Submission{Field: s.Field, Payload: p})
			}
		}
		arrivals = append(arrivals, merge.Incoming{Event: &e})
	}
	return arrivals
}

// complete concludes and locates an event, and finds what may be other sensors' tokens in it.
func (in *Intake) complete(a *merge.Incoming) {
	e := a.Event
	defer e.Conclude(taxonomy.Attribute)
	// A bug from here on must not cost the event, or stall those behind it.
	defer func() {
		if p := recover(); p != nil {
			in.config.Logger.Error("panic while reading a sensor's event", "event", e.ID, "panic", p, "stack", string(debug.Stack()))
		}
	}()
	in.recognise(e)
	if in.config.Locate != nil {
		e.Geo = cmp.Or(in.config.Locate(e.Source.Addr()), e.Geo)
	}
	found := honeytoken.Candidates(e.RequestTextsExcept(personas.At(e.Endpoint).Echoes), personas.Tokens(), maxCandidates)
	a.Candidates = slices.DeleteFunc(found, func(value string) bool {
		return slices.Contains(e.TokensUsed, value) || slices.Contains(e.TokensIssued, value)
	})
}

// inParallel calls work with each number below n. Calls with the same lane do not overlap.
func inParallel(lanes, n int, work func(lane, i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for lane := range min(n, lanes, MaxParallel) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(lane, i)
			}
		})
	}
	running.Wait()
}
