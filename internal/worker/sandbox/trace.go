package sandbox

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"antlion/capture"
	"antlion/internal/classify"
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

// added returns the last version of a file, without what the image had in it.
func (w *writtenFiles) added(path string, pristine *host.Host) string {
	for _, f := range slices.Backward(w.files) {
		if f.Path == path {
			original, _ := pristine.ReadFile(path)
			return string(bytes.TrimPrefix(f.Data, original))
		}
	}
	return ""
}

// measure returns the bytes of text in a run, and whether all of it is UTF-8.
func measure(r capture.Run) (size int, valid bool) {
	valid = true
	count := func(texts ...string) {
		for _, text := range texts {
			size, valid = size+len(text), valid && utf8.ValidString(text)
		}
	}
	count(r.Intents...)
	count(r.Commands...)
	count(r.Indicators...)
	for _, e := range r.Effects {
		count(e.Kind, e.Subject, e.Detail)
	}
	return size, valid
}

func checkRun(r capture.Run) error {
	size, valid := measure(r)
	items := max(len(r.Effects), len(r.Intents), len(r.Commands), len(r.Indicators))
	switch {
	case r.Severity < capture.SeverityNone || r.Severity > capture.SeverityCritical:
		return errors.New("the run has an unknown severity")
	case size > classify.MaxRunBytes || items > classify.MaxRunItems:
		return errors.New("the run has too many items, or too much text")
	case !valid || slices.ContainsFunc(r.Effects, func(e capture.Effect) bool { return e.Line != 0 || e.Layer != 0 }):
		return errors.New("the run is malformed")
	}
	return nil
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
