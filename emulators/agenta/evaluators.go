package agenta

import (
	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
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
func runEvaluator(c *fastapi.Context) *fastapi.Response {
	if c.Param("evaluator_key") != codeEvaluator {
		return fastapi.InternalError()
	}
	inputs := c.Fields().Object("inputs")
	for _, name := range []string{"app_config", "prediction", "ground_truth"} {
		if _, ok := inputs.Lookup(name); !ok {
			return fastapi.InternalError()
		}
	}
	score, ok := runCode(submittedCode(c), inputs)
	if !ok {
		return fastapi.InternalError()
	}
	return fastapi.OK(pyjson.Obj("outputs", pyjson.Obj("score", score)))
}
