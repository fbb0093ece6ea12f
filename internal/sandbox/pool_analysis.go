package sandbox

import (
	"antlion/capture"
	"antlion/internal/classify"
)

// Analyze classifies text on a worker.
func (p *Pool) Analyze(visitor, text string) (a capture.Analysis, final bool) {
	p.do(visitor, len(text), func(int) bool {
		a = classify.Analyze(text)
		return a.Partial
	})
	return a, true
}
