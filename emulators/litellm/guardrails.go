package litellm

import (
	"net/http"
	"slices"
	"time"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
	"antlion/internal/sim"
)

const testTimeout = 5 * time.Second

var testRequest = &fastapi.Model{Name: "TestCustomCodeGuardrailRequest", Fields: []fastapi.Field{
	{Name: "custom_code", Type: fastapi.String, Required: true},
	{Name: "test_input", Type: fastapi.Dict, Required: true},
	{Name: "input_type", Type: fastapi.String},
	{Name: "request_data", Type: fastapi.Dict, Nullable: true},
}}

func (p *proxy) guardrailRoutes() []fastapi.Route {
	return []fastapi.Route{
		{Methods: "GET", Path: "/guardrails/list", Auth: p.authenticate, Handle: fastapi.Static(fastapi.TypeJSON, `{"guardrails":[]}`)},
		{Methods: "PUT", Path: "/guardrails/{guardrail_id}", Auth: p.authenticate, Handle: noSuchGuardrail},
		{Methods: "DELETE", Path: "/guardrails/{guardrail_id}", Auth: p.authenticate, Handle: noSuchGuardrail},
		{Methods: "PATCH", Path: "/guardrails/{guardrail_id}", Auth: p.authenticate, Handle: noSuchGuardrail},
		{Methods: "GET", Path: "/guardrails/{guardrail_id}", Auth: p.authenticate, Handle: noSuchGuardrail},
		{
			Methods: "POST", Path: "/guardrails/test_custom_code",
			Capture: captureCustomCode, Auth: p.authenticate, Body: testRequest, Handle: p.testCustomCode,
		},
	}
}

func captureCustomCode(c *fastapi.Context) error {
	c.Exchange.SetEndpoint(capture.EndpointGuardrail)
	return c.Exchange.Submit("body.custom_code", c.Fields().Text("custom_code"))
}

// testCustomCode answers 200 whether or not the code works, unless its result cannot be serialised.
func (p *proxy) testCustomCode(c *fastapi.Context) (response *fastapi.Response) {
	if message := forbidden(c.Fields().Text("custom_code")); message != "" {
		return testReply(nil, compileFailure("Security violation: "+message))
	}
	p.sandbox.Run(c.Exchange, func(m *sim.Machine) {
		r := p.newRunner(c.Exchange, m)
		switch e, finished := r.in.Do(func() { response = testReply(r.test(c.Fields())) }); {
		case e != nil:
			response = fastapi.InternalError()
		case r.in.Exceeded != "":
			c.Exchange.Delay(max(0, testTimeout-m.Slept))
			response = testReply(nil, timedOut())
		case !finished:
			response = testReply(allowed(), nil)
		}
	})
	return response
}

func timedOut() *failure {
	return executionFailure("Execution timeout: code took longer than 5 seconds")
}

func testReply(result pyjson.Object, failed *failure) *fastapi.Response {
	if failed != nil {
		return fastapi.OK(pyjson.Obj("success", false, "result", nil, "error", failed.message, "error_type", failed.stage))
	}
	return fastapi.OK(pyjson.Obj("success", true, "result", result, "error", nil, "error_type", nil))
}

// test times only the call, as LiteLLM does.
func (r *runner) test(request pyjson.Object) (pyjson.Object, *failure) {
	function, failed := r.load(request.Text("custom_code"))
	if failed != nil {
		return nil, failed
	}
	before := r.machine.Slept
	v, failed := r.call(function, testArguments(request)...)
	switch {
	case r.machine.Slept-before > testTimeout:
		return nil, timedOut()
	case failed != nil:
		return nil, failed
	}
	return r.result(v)
}

func testArguments(request pyjson.Object) []any {
	inputs := request.Object("test_input")
	if _, ok := inputs.Lookup("texts"); !ok {
		inputs = slices.Concat(inputs, pyjson.Obj("texts", []any{}))
	}
	data := pyjson.Obj("model", "test-model", "user_id", nil, "team_id", nil, "end_user_id", nil, "metadata", pyjson.Object{})
	for i, member := range data {
		if v, ok := request.Object("request_data").Lookup(member.Key); ok {
			data[i].Value = v
		}
	}
	inputType, ok := request.Lookup("input_type")
	if !ok {
		inputType = "request"
	}
	return []any{inputs, data, inputType}
}

func noSuchGuardrail(c *fastapi.Context) *fastapi.Response {
	return fastapi.Detail(http.StatusNotFound, "Guardrail with ID "+c.Param("guardrail_id")+" not found")
}
