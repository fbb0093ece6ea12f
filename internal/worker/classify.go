package worker

import (
	"errors"
	"slices"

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
func Examine(x *capture.Exchange) capture.Examiner { return examiner{ForRequest(x)} }

type examiner struct{ *Client }

// Analyze holds all the payloads of a request to one budget.
func (e examiner) Analyze(text string) (a capture.Analysis, final bool) {
	if e.spent >= requestCPU {
		return e.scan(text, false), false
	}
	a, err := e.Client.Analyze(text)
	return a, err == nil
}

// maxLabel bounds the names in an analysis, each of which is stored in an index.
const maxLabel = 64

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
	case len(labels) > 4*maxLabel || slices.ContainsFunc(labels, func(s string) bool { return len(s) > maxLabel }):
		return errors.New("the analysis has too many labels, or too long a one")
	case slices.ContainsFunc(a.Evidence, func(e capture.Evidence) bool {
		return e.Start < 0 || e.End < e.Start || e.End > len(text) || !isLayer(e.Layer)
	}),
		slices.ContainsFunc(a.Layers, func(l capture.Layer) bool { return !isLayer(l.Parent) }),
		slices.ContainsFunc(a.Effects, func(e capture.Effect) bool { return !isLayer(e.Layer) }):
		return errors.New("the analysis points outside its payload")
	}
	return nil
}
