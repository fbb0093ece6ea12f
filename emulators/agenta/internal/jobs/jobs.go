// Package jobs is the part of the Agenta decoy that interprets what visitors send. It runs only in workers.
package jobs

import (
	"math"
	"slices"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/sim"
	"antlion/internal/text/pyjson"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

var (
	// RunCode answers the body of a run of the code evaluator. The reply is nil for a 500.
	RunCode = sandbox.NewProgram("run code evaluator", answerCode, nil)
	// RunSimple is the same for any other evaluator.
	RunSimple = sandbox.NewProgram("run simple evaluator", answerSimple, nil)
	// ProbeJinja reports whether any of the templates tests for, or attacks, the template engine.
	ProbeJinja = worker.NewJob("judge templates", func(templates []string) bool {
		return slices.ContainsFunc(templates, probesJinja)
	}, nil)
)

func answerCode(m *sim.Machine, body []byte) []byte {
	request := fastapi.FieldsOf(body)
	switch score, ok := runCode(m, request.Object("settings").Text("code"), request.Object("inputs")); {
	case !ok:
		return nil
	case math.IsNaN(score) || math.IsInf(score, 0):
		return reply(pyjson.Obj("score", nil))
	default:
		return reply(pyjson.Obj("score", score))
	}
}

// A Run is the body of a request to the evaluator with this key.
type Run struct {
	Key  string
	Body []byte
}

// answerSimple fails for those that would call a webhook or a language model, as they do with no way out.
func answerSimple(m *sim.Machine, r Run) []byte {
	if evaluate, known := simpleEvaluators[r.Key]; known {
		if outputs, ok := runSimple(m, evaluate, fastapi.FieldsOf(r.Body)); ok {
			return reply(outputs)
		}
	}
	return nil
}

func reply(outputs pyjson.Object) []byte { return fastapi.Encode(pyjson.Obj("outputs", outputs)) }
