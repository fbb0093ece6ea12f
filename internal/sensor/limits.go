package sensor

import (
	"os"
	"runtime/debug"

	"antlion/capture"
)

const (
	// softMemoryLimit leaves the rest of 256 MiB to the workers, SQLite and the program's own pages.
	softMemoryLimit = 80 << 20
	// A quarter of the open files, within these bounds, is kept for the store, the console, the feeds and alerts.
	leastSpareFiles = 56
	mostSpareFiles  = 640
)

// limitMemory makes the collectors work harder rather than let the process grow.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	limitMalloc()
}

// limits returns the operator's, with no more connections than there are files for.
func (s *Sensor) limits() capture.Limits {
	limits, files := s.config.Settings.Limits, openFileLimit()
	room := files - min(max(files/4, leastSpareFiles), mostSpareFiles)
	// The server may go an eighth over its cap.
	if most := max(1, room/9*8); limits.Connections > most {
		s.config.Logger.Warn("the limit on open files allows fewer connections than max-connections", "files", files, "connections", most)
		limits.Connections = most
	}
	return limits
}
