package sandbox

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/sim"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

// The limits on the evidence of one request.
const (
	maxFiles     = 32
	maxFileBytes = 2 << 20
	maxGaps      = 16
	maxGapName   = 256
)

// writtenFiles keeps what was written, even if it is then overwritten or deleted.
type writtenFiles struct{ files []capture.File }

func (w *writtenFiles) add(path string, content []byte) {
	if len(content) == 0 {
		return
	}
	for i, f := range slices.Backward(w.files) {
		// A file that is being written piece by piece is one file.
		if f.Path == path && extends(content, f.Data) {
			w.files[i].Data = content
			return
		}
	}
	if len(w.files) < maxFiles {
		w.files = append(w.files, capture.File{Path: path, Data: content})
	}
}

// extends looks only at the two ends of old, since it runs at every write.
func extends(content, old []byte) bool {
	n := min(len(old), 512)
	return len(content) >= len(old) && bytes.HasPrefix(content, old[:n]) && bytes.HasSuffix(content[:len(old)], old[len(old)-n:])
}

func (w *writtenFiles) evidence() (files []capture.File) {
	room := maxFileBytes
	for _, f := range w.files {
		if len(f.Data) <= room {
			room -= len(f.Data)
			files = append(files, f)
		}
	}
	return files
}

// gapList keeps the first gaps of a request, each once.
type gapList []capture.Gap

func (l *gapList) add(kind, name string) {
	gap := capture.Gap{Kind: kind, Name: name[:min(len(name), maxGapName)]}
	if len(*l) < maxGaps && !slices.Contains(*l, gap) {
		*l = append(*l, gap)
	}
}

// tokensRead returns the honeytokens that the code was handed, or that are in the variables and files it read.
// The reply need not show them: a visitor may encode one, or leak it a number at a time.
// Files are read from pristine, which has none of the visitor's changes: what they
// wrote is no leak, and what they deleted afterwards still is.
func (s setting) tokensRead(pristine *host.Host, m *sim.Machine) []string {
	tokens := m.Tokens
	all := slices.Sorted(maps.Values(s.Tokens))
	note := func(text string) {
		for _, token := range all {
			if strings.Contains(text, token) && !slices.Contains(tokens, token) {
				tokens = append(tokens, token)
			}
		}
	}
	seen := map[string]bool{}
	for _, e := range m.Effects {
		if e.Kind == effect.ReadFile {
			linked, _ := m.Host.Resolve(e.Subject)
			for _, name := range []string{e.Subject, linked} {
				if name, err := pristine.Resolve(name); err == nil && !seen[name] {
					seen[name] = true
					content, _ := pristine.ReadFile(name)
					note(string(content))
				}
			}
		}
		if e.Kind != effect.ReadEnv {
			continue
		}
		if e.Subject != "" {
			value, _ := pristine.Getenv(e.Subject)
			note(value)
			continue
		}
		for v := range pristine.Environ() {
			note(v.Value)
		}
	}
	return tokens
}
