package litellm

import (
	"net/http"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
)

var testRequest = &fastapi.Model{Name: "TestCustomCodeGuardrailRequest", Fields: []fastapi.Field{
	{Name: "custom_code", Type: fastapi.String, Required: true},
	{Name: "test_input", Type: fastapi.Dict, Required: true},
	{Name: "input_type", Type: fastapi.String},
	{Name: "request_data", Type: fastapi.Dict, Nullable: true},
}}

// A failure is why a guardrail gave no result.
type failure struct{ stage, message string }

func compileFailure(message string) *failure { return &failure{"compilation", message} }

func captureCustomCode(c *fastapi.Context) error {
	c.Exchange.SetEndpoint(capture.EndpointGuardrail)
	return c.Exchange.Submit("body.custom_code", c.Fields().Text("custom_code"))
}

// testCustomCode answers 200 whether or not the code works.
func testCustomCode(c *fastapi.Context) *fastapi.Response {
	result, failed := tryGuardrail(c.Fields().Text("custom_code"))
	if failed != nil {
		return fastapi.OK(pyjson.Obj("success", false, "result", nil, "error", failed.message, "error_type", failed.stage))
	}
	return fastapi.OK(pyjson.Obj("success", true, "result", result, "error", nil, "error_type", nil))
}

func tryGuardrail(code string) (pyjson.Object, *failure) {
	if message := forbidden(code); message != "" {
		return nil, compileFailure("Security violation: " + message)
	}
	return runGuardrail(code)
}

func noSuchGuardrail(c *fastapi.Context) *fastapi.Response {
	return fastapi.Detail(http.StatusNotFound, "Guardrail with ID "+c.Param("guardrail_id")+" not found")
}
