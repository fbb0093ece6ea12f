package console

import (
	"fmt"
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
)

// turnExcerpt is how many bytes of a payload a conversation shows.
const turnExcerpt = 600

type conversation struct {
	view.Visit
	Steps []turn `json:"steps"`
}

// A turn is a request, its repeats and its answer.
type turn struct {
	view.Step
	Excerpts []turnPayload `json:"excerpts"`
}

type turnPayload struct {
	SHA256    capture.Hash `json:"sha256"`
	Start     string       `json:"start"`
	Truncated bool         `json:"truncated"`
}

func (c conversation) Title() string { return fmt.Sprintf("Visit %s from %s", c.ID, c.Visitor) }

func showVisit(r *request) (conversation, error) {
	name := r.PathValue("id")
	id, ok := capture.ParseVisitID("v" + strings.TrimLeft(name, "vV"))
	if !ok {
		return conversation{}, refuse(http.StatusBadRequest, "%q is not a visit's id such as v12.", name)
	}
	visit, err := r.store.Search.Visit(r.Context(), id)
	if err != nil {
		return conversation{}, ifMissing(err, "There is no visit %s.", id)
	}
	return r.conversationOf(visit)
}

func (r *request) conversationOf(visit *search.Visit) (conversation, error) {
	steps, err := r.store.Search.Timeline(r.Context(), visit)
	if err != nil {
		return conversation{}, err
	}
	starts, err := r.store.Search.StepPayloadStarts(r.Context(), steps, turnExcerpt+1)
	if err != nil {
		return conversation{}, err
	}
	detail, err := fetch.NewOverrides(r.store.Triage).VisitDetail(r.Context(), visit, steps)
	return conversation{detail.Visit, shapeAll(detail.Steps, func(step *view.Step) turn {
		return turn{*step, shapeAll(step.Payloads, func(hash *capture.Hash) turnPayload {
			start := starts[*hash]
			return turnPayload{*hash, start[:min(len(start), turnExcerpt)], len(start) > turnExcerpt}
		})}
	})}, err
}
