package agenta

import (
	"bytes"
	_ "embed"
	"encoding/json"

	"antlion/emulators/internal/fastapi"
)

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
