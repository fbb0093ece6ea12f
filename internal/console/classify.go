package console

import (
	"errors"
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/internal/text/textfile"
	"antlion/internal/view"
	"antlion/storage"
)

type pastedText struct {
	view.Analysed
	// Captured says that a visitor has sent the very same text.
	Captured bool `json:"captured"`
	// WorkerLost says what ended the worker, if the analysis is only the scan's.
	WorkerLost string `json:"worker_lost"`
}

func classifyPasted(r *request) (pastedText, error) {
	text, err := textfile.Decode([]byte(r.param("text")))
	if err != nil {
		return pastedText{}, refuse(http.StatusBadRequest, "Nothing was classified: %v.", err)
	}
	if strings.TrimSpace(text) == "" {
		return pastedText{}, refuse(http.StatusBadRequest, "There is nothing to classify: text is empty.")
	}
	a, failure := r.console.Analyze(r.Context(), text)
	if a.Version == 0 {
		return pastedText{}, refuse(http.StatusServiceUnavailable, "Nothing was classified: %v.", failure)
	}
	p := &capture.Payload{Hash: capture.HashOf(text), Text: text, Analysis: a}
	_, err = r.store.Records.Payload(r.Context(), p.Hash.String())
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return pastedText{}, err
	}
	pasted := pastedText{Analysed: view.NewAnalysed(p), Captured: err == nil}
	if failure != nil {
		pasted.WorkerLost = failure.Error()
	}
	return pasted, nil
}
