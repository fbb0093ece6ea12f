package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/classify"
)

var (
	analyze = NewJob("analyze", classify.Analyze, checkAnalysis)
	scan    = NewJob("scan", classify.Scan, checkAnalysis)
)

func init() { Offer(analyze, scan, findCode) }

// Analyze classifies text. With an error comes the best that could be had: after a
// [Loss] the linear scan's partial analysis, and otherwise none, whose Version is zero.
// Only what the text itself caused is final. Any other counts as out of date, to be made again.
func (c *Client) Analyze(text string) (capture.Analysis, error) {
	a, err := analyze.Run(c, text)
	if _, lost := errors.AsType[*Loss](err); lost {
		a = c.scan(text, Blamed(err))
	}
	return a, err
}

// Analyzer is [Client.Analyze] for a package that may not import this one.
func Analyzer(source string) func(context.Context, string) (capture.Analysis, error) {
	return func(ctx context.Context, text string) (capture.Analysis, error) {
		return For(ctx, source).Analyze(text)
	}
}

func (c *Client) scan(text string, final bool) capture.Analysis {
	a, err := scan.Run(c, text)
	switch {
	case Blamed(err):
		// Nothing can read this text, so the scan of none stands for it.
		a, _ = scan.Run(c, "")
	case err == nil && !final:
		a.Version--
	}
	return a
}

// Examine is the Examine of a [capture.RecorderConfig].
func Examine(x *capture.Exchange) capture.Examiner { return &examiner{Client: ForRequest(x)} }

type examiner struct {
	*Client
	analysing time.Duration
}

// Analyze holds all the payloads of a request to one budget.
func (e *examiner) Analyze(text string) (a capture.Analysis, final bool) {
	if e.analysing >= requestCPU {
		return e.scan(text, false), false
	}
	before := e.spent
	a, err := e.Client.Analyze(text)
	e.analysing += e.spent - before
	return a, err == nil
}

// These are above the classifier's own limits. The store indexes or searches for each of the things that they bound.
const (
	maxLabel = 64
	maxItems = 512
	maxItem  = 32 << 10
)

func exceeds(texts []string, size int) bool {
	return len(texts) > maxItems || slices.ContainsFunc(texts, func(s string) bool { return len(s) > size })
}

// checkAnalysis refuses what would mislead or break those who store and show an analysis.
func checkAnalysis(text string, a *capture.Analysis) error {
	isLayer := func(n int) bool { return 0 <= n && n <= len(a.Layers) }
	labels := slices.Concat(a.Techniques, a.Intents, a.CVEs, []string{a.Family})
	switch {
	case a.Version != classify.Version:
		return errors.New("the analysis is of another version")
	case !slices.Contains([]capture.Verdict{capture.Benign, capture.Mention, capture.Exploit}, a.Verdict),
		a.Severity < capture.SeverityNone || a.Severity > capture.SeverityCritical:
		return errors.New("the analysis has an unknown verdict or severity")
	case exceeds(labels, maxLabel), exceeds(a.Commands, maxItem), exceeds(a.Indicators, maxItem),
		max(len(a.Evidence), len(a.Layers), len(a.Effects)) > maxItems:
		return errors.New("the analysis has too many items, or too long a one")
	case slices.ContainsFunc(a.Evidence, func(e capture.Evidence) bool {
		return e.Start < 0 || e.End < e.Start || e.End > len(text) || !isLayer(e.Layer)
	}),
		slices.ContainsFunc(a.Layers, func(l capture.Layer) bool { return !isLayer(l.Parent) }),
		slices.ContainsFunc(a.Effects, func(e capture.Effect) bool { return !isLayer(e.Layer) }):
		return errors.New("the analysis points outside its payload")
	}
	return nil
}
