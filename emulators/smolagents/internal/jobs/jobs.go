// Package jobs is the part of the smolagents decoy that interprets what visitors send. It runs only in workers.
package jobs

import (
	"path"

	"antlion/capture"
	"antlion/internal/sim"
	"antlion/internal/worker/sandbox"
)

var (
	// RunAgent answers a prompt.
	RunAgent = sandbox.NewProgram("run agent", runAgent, checkRun)
	// SaveUploads puts files where the visitor's code will look for them, and counts those that fitted.
	SaveUploads = sandbox.NewProgram("save uploads", saveUploads, nil)
)

func saveUploads(m *sim.Machine, files []capture.File) (saved int) {
	m.Host.Wrote = nil // they are evidence already
	for _, f := range files {
		// The folders may be there already.
		_ = m.Host.Mkdir(path.Dir(path.Dir(f.Path)), 0o755)
		_ = m.Host.Mkdir(path.Dir(f.Path), 0o755)
		if m.Host.WriteFile(f.Path, f.Data) == nil {
			saved++
		}
	}
	return saved
}
