package agenta

import (
	"math"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
	"antlion/internal/sim"
)

const codeEvaluator = "auto_custom_code_run"

var evaluatorInput = &fastapi.Model{Name: "EvaluatorInputInterface", Fields: []fastapi.Field{
	{Name: "inputs", Type: fastapi.Dict},
	{Name: "settings", Type: fastapi.Dict, Nullable: true},
	{Name: "credentials", Type: fastapi.Dict, Nullable: true},
}}

func submittedCode(c *fastapi.Context) string { return c.Fields().Object("settings").Text("code") }

func captureEvaluator(c *fastapi.Context) error {
	if c.Param("evaluator_key") != codeEvaluator {
		return nil
	}
	c.Exchange.SetEndpoint(capture.EndpointEvaluator)
	return c.Exchange.Submit("body.settings.code", submittedCode(c))
}

// runEvaluator answers every failure with the same bare 500.
func (p *platform) runEvaluator(c *fastapi.Context) *fastapi.Response {
	if c.Param("evaluator_key") != codeEvaluator {
		return fastapi.InternalError()
	}
	inputs := c.Fields().Object("inputs")
	for _, name := range []string{"app_config", "prediction", "ground_truth"} {
		if _, ok := inputs.Lookup(name); !ok {
			return fastapi.InternalError()
		}
	}
	var score float64
	var ok bool
	p.sandbox.Run(c.Exchange, func(m *sim.Machine) { score, ok = runCode(m, submittedCode(c), inputs) })
	switch {
	case !ok:
		return fastapi.InternalError()
	case math.IsNaN(score) || math.IsInf(score, 0):
		return fastapi.OK(pyjson.Obj("outputs", pyjson.Obj("score", nil)))
	}
	return fastapi.OK(pyjson.Obj("outputs", pyjson.Obj("score", score)))
}
