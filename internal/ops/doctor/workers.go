package doctor

import (
	"fmt"
	"strings"
)

// Workers is the state of the processes that interpret visitors' text.
type Workers struct {
	Size int `json:"size"`
	// Trouble says why one cannot start, while it cannot.
	Trouble     string      `json:"trouble,omitempty"`
	Confinement []Restraint `json:"confinement"`
	// These count the workers that have been replaced since the start.
	EndedByText    uint64 `json:"ended_by_text"`
	EndedOtherwise uint64 `json:"ended_otherwise"`
}

// checkWorkers has no check for a sensor of an older release, which has no workers.
func checkWorkers(w *Workers) []Check {
	const name = "workers"
	if w == nil {
		return nil
	}
	if w.Trouble != "" {
		return []Check{{name, Fail, w.Trouble, "Check the limits on the service's tasks and memory."}}
	}
	var on []string
	var warnings []Check
	for _, r := range w.Confinement {
		if r.On {
			on = append(on, r.Name)
		} else {
			warnings = append(warnings, Check{name, Warn, "they lack the " + r.Name + " limit: " + r.Why,
				"Leave --confine on, and use a Linux kernel and container runtime that allow it."})
		}
	}
	if w.EndedOtherwise > 0 {
		warnings = append(warnings,
			Check{name, Warn, fmt.Sprintf("%d killed from outside or stalled", w.EndedOtherwise),
				"Check that the machine or container has the memory and CPU that docs/limits.md names."})
	}
	running := Check{name, OK, fmt.Sprintf("%d processes interpret visitors' text", w.Size), ""}
	if len(on) > 0 {
		running.Detail += " (limits: " + strings.Join(on, ", ") + ")"
	}
	if w.EndedByText > 0 {
		running.Detail += fmt.Sprintf("; payloads have ended %d (events fault:worker-crash,worker-timeout)",
			w.EndedByText)
	}
	return append([]Check{running}, warnings...)
}
