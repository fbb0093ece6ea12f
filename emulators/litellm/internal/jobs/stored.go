package jobs

import (
	"cmp"
	"slices"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/sim"
	"antlion/internal/sim/python"
	"antlion/internal/text/pyjson"
)

// maxChanged is how many of a call's texts guardrails can change.
const maxChanged = 4096

// Guardrails are the code of stored guardrails, in order. They share one machine, and so one budget.
type Guardrails struct {
	Deployments []Deployment
	Code        []string
	// Apply passes Texts through each. Without it, only the top level runs, as when a guardrail is saved.
	Apply bool
	Texts []string
	// Model is a JSON object with the call's field of that name.
	Model []byte
}

// A Ruling is what guardrails made of some texts.
type Ruling struct {
	// Loaded is false if no code got as far as defining its function.
	Loaded bool
	// Blocked is the reason for a block, and Fault the text of an exception.
	Blocked, Fault string
	// Changed replaces the first texts.
	Changed []string
}

func runGuardrails(m *sim.Machine, g Guardrails) (ruling Ruling) {
	texts := slices.Clone(g.Texts)
	data := append(fastapi.FieldsOf(g.Model),
		pyjson.Obj("user_id", nil, "team_id", nil, "end_user_id", nil, "metadata", pyjson.Object{})...)
	for _, code := range g.Code {
		if forbidden(code) != "" {
			continue
		}
		r := newRunner(m, g.Deployments)
		r.in.Do(func() {
			before := m.Slept
			function, failed := r.load(code)
			if !g.Apply {
				return
			}
			m.Slept = before // the real proxy ran the top level when the guardrail was saved
			if failed == nil {
				ruling.Loaded = true
				ruling.Blocked, ruling.Fault = r.apply(function, texts, data)
			}
		})
		if ruling.Blocked != "" || ruling.Fault != "" || r.in.Exceeded != "" {
			break
		}
	}
	if !slices.Equal(texts, g.Texts) {
		ruling.Changed = texts[:min(len(texts), maxChanged)]
	}
	return ruling
}

// apply calls a stored guardrail's function. Unlike the test route, it awaits the result.
func (r *runner) apply(function python.Value, texts []string, data pyjson.Object) (blocked, fault string) {
	var answer pyjson.Object
	if e := r.in.Try(func() {
		v := r.in.Call(function, r.values(pyjson.Obj("texts", fastapi.Array(texts)), data, "request")...)
		if v.Type() == python.CoroutineType {
			v = r.in.Await(v)
		}
		if dict, ok := python.Unwrap(v).(*python.Dict); ok {
			answer = r.object(dict, 0)
		}
	}); e != nil {
		return "", "Custom code guardrail execution failed: " + r.describe(e)
	}
	switch answer.Text("action") {
	case "block":
		return cmp.Or(answer.Text("reason"), "Blocked by custom code guardrail"), ""
	case "modify":
		changed := answer.List("texts")
		for i, v := range changed[:min(len(changed), len(texts))] {
			texts[i], _ = v.(string)
		}
	}
	return "", ""
}
