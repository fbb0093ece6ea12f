package format

import (
	"context"
	"io"
	"time"

	"antlion/capture"
	"antlion/internal/redact"
	"antlion/internal/store/triage"
	"antlion/internal/view"
)

type corpusLine struct {
	view.Analysed
	TextState redact.State `json:"text_state"`
	Override  string       `json:"override"`
	Count     int64        `json:"count"`
	FirstSeen time.Time    `json:"first_seen"`
	LastSeen  time.Time    `json:"last_seen"`
}

func writeCorpus(ctx context.Context, e Export, w io.Writer) error {
	if err := e.Feed.Redactor.Reload(ctx); err != nil {
		return err
	}
	for record, err := range e.Feed.Store.Payloads(ctx, e.Query, 0) {
		if err != nil {
			return err
		}
		rulings, err := e.Feed.Triage.Rulings(ctx, nil, []capture.Hash{record.Hash})
		if err != nil {
			return err
		}
		p, state, err := e.Feed.Redactor.StoredPayload(ctx, record.Payload)
		if err != nil {
			return err
		}
		ruling := rulings.Payloads[p.Hash]
		p.Analysis = triage.Overrule(p.Analysis, ruling)
		line := corpusLine{view.NewAnalysed(&p), state, ruling, record.Count, record.FirstSeen, record.LastSeen}
		if err := view.WriteJSON(w, line); err != nil {
			return err
		}
		e.Progress()
	}
	return nil
}
