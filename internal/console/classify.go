package console

import (
	"errors"
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/audit"
	"antlion/internal/text/textfile"
	"antlion/internal/view"
	"antlion/storage"
)

// maxPastedEntries bounds the work that one pasted configuration can cause.
const maxPastedEntries = 1000

// A pastedText has the analysis of the text or, for a configuration, that of its worst entry.
type pastedText struct {
	view.Analysed
	// Captured says that a visitor has sent the very same text.
	Captured bool `json:"captured"`
	// WorkerLost says what ended the worker, if the analysis is only the scan's.
	WorkerLost string `json:"worker_lost"`
	// Entries are a configuration's pieces of code and prompts.
	Entries []pastedEntry `json:"entries,omitempty"`
	// Pasted is for the form.
	Pasted string `json:"-"`
}

type pastedEntry struct {
	Line  int    `json:"line"`
	Entry string `json:"entry,omitempty"`
	Field string `json:"field"`
	view.Analysed
}

func classifyPasted(r *request) (pasted pastedText, err error) {
	items, err := audit.Pasted([]byte(r.param("text")))
	switch {
	case err != nil:
		return pasted, refuse(http.StatusBadRequest, "Nothing was classified: %v.", err)
	case strings.TrimSpace(items[0].Text) == "":
		return pasted, refuse(http.StatusBadRequest, "There is nothing to classify: text is empty.")
	case len(items) > maxPastedEntries:
		return pasted, refuse(http.StatusBadRequest,
			"Nothing was classified: there are over %d entries. Use antlion classify.", maxPastedEntries)
	}
	var worst *capture.Payload
	for _, item := range items {
		a, failure := r.console.Analyze(r.Context(), item.Text)
		if a.Version == 0 {
			return pasted, refuse(http.StatusServiceUnavailable, "Nothing was classified: %v.", failure)
		}
		if failure != nil {
			pasted.WorkerLost = failure.Error()
		}
		p := &capture.Payload{Hash: capture.HashOf(item.Text), Text: item.Text, Analysis: a}
		if worst == nil || isWorse(a, worst.Analysis) {
			worst = p
		}
		if item.Field != "" {
			pasted.Entries = append(pasted.Entries, pastedEntry{item.Line, item.Owner, item.Field, view.NewAnalysed(p)})
		}
	}
	_, err = r.store.Records.Payload(r.Context(), worst.Hash.String())
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return pasted, err
	}
	pasted.Analysed, pasted.Captured = view.NewAnalysed(worst), err == nil
	pasted.Pasted, err = textfile.Decode([]byte(r.param("text")))
	return pasted, err
}

func isWorse(a, b capture.Analysis) bool {
	return a.Severity > b.Severity || a.Verdict == capture.Mention && b.Verdict == capture.Benign
}
