package capture

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/capture/geo"
)

const (
	// maxSubmissions bounds the payloads of one event.
	maxSubmissions = 32
	// maxFieldName bounds the visitor's part in the name of a payload's place.
	maxFieldName = 128
	// The memory that saves work on repeated payloads is at most the product of these.
	maxCachedAnalyses = 1024
	maxCachedAnalysis = 16 << 10
)

// A Store makes things durable: each method returns only after its commit.
type Store interface {
	SavePayload(ctx context.Context, p *Payload, seen time.Time) error
	SaveEvent(ctx context.Context, e *Event) error
	SaveReplyBody(ctx context.Context, seq int64, body []byte) error
}

// RecorderConfig is what a Recorder works with. Only Store is required.
type RecorderConfig struct {
	Store  Store
	Sensor string
	Logger *slog.Logger

	Locate func(netip.Addr) geo.Location
	// Examine, if set, gives each request its examiner, in place of the next three. It must be
	// unable to end the process: a payload is then committed with its event, and not before it is parsed.
	Examine func(*Exchange) Examiner
	// LooksLikeCode picks out code that no persona submitted. It sees text that
	// is not yet committed, so it must not parse it.
	LooksLikeCode func(text string) bool
	Analyze       func(text string) Analysis
	// Schedule, if set, takes the place of Analyze, and may make the visitor wait.
	// An analysis that is not final is made again at the next sighting.
	Schedule func(visitor, text string) (a Analysis, final bool)
	// FindTokens returns the honeytokens in a text. Like LooksLikeCode, it must
	// always give the same answer for the same text.
	FindTokens func(text string) []string
	// Lineage, if set, makes honeytokens of the keys and accounts that are made with one.
	Lineage Lineage
	// Recognise sets an event's Signatures, Model and KeyAbuse from its request.
	Recognise func(*Event)
	// Attribute returns the CVEs that a payload aims at when sent to an endpoint.
	Attribute func(Analysis, Endpoint) []string

	// Recorded is told of each committed event, and StoreFailed of each failed
	// write. The reply waits for them, so they must not block.
	Recorded    func(*Event)
	StoreFailed func(error)
}

// A Recorder completes events and commits them.
type Recorder struct {
	config   RecorderConfig
	analyses *lru.Cache[Hash, *Analysis]
	scans    *scans
}

// NewRecorder returns a Recorder that is safe for concurrent use.
func NewRecorder(config RecorderConfig) *Recorder {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.FindTokens == nil {
		config.FindTokens = func(string) []string { return nil }
	}
	analyses, _ := lru.New[Hash, *Analysis](maxCachedAnalyses) // fails only for a size below 1
	return &Recorder{config: config, analyses: analyses, scans: newScans()}
}

func (r *Recorder) examiner(x *Exchange) Examiner {
	if r.config.Examine == nil {
		return funcExaminer{&r.config, x}
	}
	return r.config.Examine(x)
}

// submit adds a payload to the event, analysing it if it has not been seen.
func (r *Recorder) submit(x *Exchange, field, text string) error {
	e := &x.event
	if strings.TrimSpace(text) == "" || len(e.Submissions) == maxSubmissions {
		return nil
	}
	p := &Payload{Hash: HashOf(text), Text: text}
	if slices.ContainsFunc(e.Submissions, func(s Submission) bool { return s.Payload.Hash == p.Hash }) {
		return nil
	}
	if known, ok := r.analyses.Get(p.Hash); ok {
		p.Analysis = *known
	} else {
		if r.config.Examine == nil {
			if err := r.config.Store.SavePayload(x.ctx, p, e.Time); err != nil {
				return r.failed(err)
			}
		}
		var final bool
		if p.Analysis, final = x.examiner.Analyze(text); final {
			r.remember(p)
		}
	}
	field = strings.ToValidUTF8(strings.Clone(clipName(field)), "?")
	e.Submissions = append(e.Submissions, Submission{Field: field, Payload: p})
	return nil
}

func (r *Recorder) remember(p *Payload) {
	if kept, size := detach(p.Analysis); size <= maxCachedAnalysis {
		r.analyses.Add(p.Hash, &kept)
	}
}

// record looks through the whole request, sums up and commits.
func (r *Recorder) record(x *Exchange) error {
	e := &x.event
	e.Sensor = r.config.Sensor
	if err := r.enrich(x); err != nil {
		return err
	}
	e.Conclude(r.config.Attribute)
	if err := r.config.Store.SaveEvent(x.ctx, e); err != nil {
		return r.failed(err)
	}
	if r.config.Recorded != nil {
		r.config.Recorded(e)
	}
	return nil
}

func (r *Recorder) logPanic(persona string, p any) {
	r.config.Logger.Error("panic while serving a request", "persona", persona, "panic", p, "stack", string(debug.Stack()))
}

func (r *Recorder) saveStream(ctx context.Context, e *Event, rest []byte) {
	// The request is safe and the visitor has had most of the answer: only tell the operator.
	_ = r.failed(r.config.Store.SaveReplyBody(ctx, e.Seq, slices.Concat(e.ReplyBody, rest)))
}

func (r *Recorder) failed(err error) error {
	if err != nil && r.config.StoreFailed != nil {
		r.config.StoreFailed(err)
	}
	return err
}
