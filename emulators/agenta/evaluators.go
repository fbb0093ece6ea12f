package agenta

import (
	"bytes"
	_ "embed"
	"encoding/json"

	"antlion/emulators/agenta/internal/jobs"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/worker/sandbox"
)

const codeEvaluator = "auto_custom_code_run"

var evaluatorInput = &fastapi.Model{Name: "EvaluatorInputInterface", Fields: []fastapi.Field{
	{Name: "inputs", Type: fastapi.Dict},
	{Name: "settings", Type: fastapi.Dict, Nullable: true},
	{Name: "credentials", Type: fastapi.Dict, Nullable: true},
}}

// runEvaluator answers every failure with the same bare 500, a timeout and a crash included.
func (p *platform) runEvaluator(c *fastapi.Context) *fastapi.Response {
	key, body := c.Param("evaluator_key"), c.Exchange.Body()
	if key != codeEvaluator {
		reply, _ := jobs.RunSimple.Run(p.sandbox, c.Exchange, jobs.Run{Key: key, Body: body})
		return fastapi.Encoded(reply)
	}
	for _, name := range []string{"app_config", "prediction", "ground_truth"} {
		if _, ok := c.Fields().Object("inputs").Lookup(name); !ok {
			return fastapi.InternalError()
		}
	}
	reply, _ := sandbox.Answer(jobs.RunCode, p.sandbox, c.Exchange, body)
	return fastapi.Encoded(reply)
}

// catalogue describes the evaluators and their settings, one a line.
//
//go:embed catalogue.json
var catalogue []byte

func listEvaluators() fastapi.Handler {
	var compact bytes.Buffer
	if err := json.Compact(&compact, catalogue); err != nil {
		panic("agenta: catalogue.json: " + err.Error())
	}
	return fastapi.Static(fastapi.TypeJSON, compact.String())
}
