package sandbox

import (
	"bytes"
	"slices"

	"antlion/capture"
	"antlion/internal/sim"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

// The limits on the evidence of one request.
const (
	maxFiles     = 32
	maxFileBytes = 2 << 20
	// maxReads bounds the files and variables that are searched for honeytokens.
	maxReads = 64
)

// writtenFiles keeps what was written, even if it is then overwritten or deleted.
type writtenFiles struct{ files []capture.File }

func (w *writtenFiles) add(path string, content []byte) {
	for i, f := range slices.Backward(w.files) {
		// A file that is being written piece by piece is one file.
		if f.Path == path && len(content) >= len(f.Data) && sameStart(content, f.Data) {
			w.files[i].Data = content
			return
		}
	}
	if len(w.files) < maxFiles {
		w.files = append(w.files, capture.File{Path: path, Data: content})
	}
}

// sameStart looks at a bounded part, since it runs at every write.
func sameStart(a, b []byte) bool { return bytes.HasPrefix(a, b[:min(len(b), 512)]) }

func (w *writtenFiles) evidence() (files []capture.File) {
	room := maxFileBytes
	for _, f := range w.files {
		if len(f.Data) > 0 && len(f.Data) <= room {
			room -= len(f.Data)
			files = append(files, capture.File{Path: f.Path, Hash: capture.HashOf(string(f.Data)), Data: slices.Clone(f.Data)})
		}
	}
	return files
}

func gapsOf(m *sim.Machine) (gaps []capture.Gap) {
	for _, g := range m.Gaps {
		gaps = append(gaps, capture.Gap(g))
	}
	return gaps
}

// tokensRead returns the honeytokens in the variables and files that were read.
// The reply need not show them: a visitor may encode one, or leak it a number at a time.
func (s *Sandbox) tokensRead(h *host.Host, effects []effect.Effect) (tokens []string) {
	seen := map[effect.Effect]bool{}
	for _, e := range effects {
		if e.Kind != effect.ReadEnv && e.Kind != effect.ReadFile || seen[e] || len(seen) == maxReads {
			continue
		}
		seen[e] = true
		if e.Kind == effect.ReadFile {
			// What the visitor wrote is no leak, and may be large.
			if content, _ := h.ReadFile(e.Subject); len(content) <= 64<<10 {
				tokens = append(tokens, s.Tokens.Find(string(content))...)
			}
			continue
		}
		for v := range h.Environ() {
			if e.Subject == "" || e.Subject == v.Name {
				tokens = append(tokens, s.Tokens.Find(v.Value)...)
			}
		}
	}
	return tokens
}
