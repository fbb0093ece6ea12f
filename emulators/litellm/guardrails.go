package litellm

import (
	"net/http"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

var testRequest = &fastapi.Model{Name: "TestCustomCodeGuardrailRequest", Fields: []fastapi.Field{
	{Name: "custom_code", Type: fastapi.String, Required: true},
	{Name: "test_input", Type: fastapi.Dict, Required: true},
	{Name: "input_type", Type: fastapi.String},
	{Name: "request_data", Type: fastapi.Dict, Nullable: true},
}}

func (p *proxy) guardrailRoutes() []fastapi.Route {
	const one = "/guardrails/{guardrail_id}"
	saved, patched := captureCode("guardrail", "litellm_params"), captureCode("litellm_params")
	manage, test := p.adminOnly("manage guardrails"), p.adminOnly("test custom code guardrails")
	routes := []fastapi.Route{
		{Methods: "GET", Path: "/guardrails/list", Name: "list_guardrails", Handle: p.listGuardrails},
		{Methods: "GET", Path: "/v2/guardrails/list", Name: "list_guardrails_v2", Handle: p.listGuardrails},
		{Methods: "POST", Path: "/guardrails", Name: "create_guardrail", Capture: saved, Body: guardrailRequest("Create"), Handle: manage(p.createGuardrail)},
		{Methods: "PUT", Path: one, Name: "update_guardrail", Capture: saved, Body: guardrailRequest("Update"), Handle: manage(p.withGuardrail(p.updateGuardrail))},
		{Methods: "DELETE", Path: one, Name: "delete_guardrail", Handle: manage(p.withGuardrail(p.deleteGuardrail))},
		{Methods: "PATCH", Path: one, Name: "patch_guardrail", Capture: patched, Body: patchGuardrailRequest, Handle: manage(p.withGuardrail(p.patchGuardrail))},
		{Methods: "GET", Path: one + "/info", Name: "get_guardrail_info", Handle: p.withGuardrail(showGuardrail)},
		{Methods: "GET", Path: one, Name: "get_guardrail_info", Handle: p.withGuardrail(showGuardrail)},
		{Methods: "POST", Path: "/guardrails/test_custom_code", Name: "test_custom_code_guardrail", Capture: captureCode(), Body: testRequest, Handle: test(p.testCustomCode)},
		{Methods: "POST", Path: "/apply_guardrail", Name: "apply_guardrail", Body: applyRequest, Handle: p.applyGuardrail},
		{Methods: "POST", Path: "/guardrails/apply_guardrail", Name: "apply_guardrail", Body: applyRequest, Handle: p.applyGuardrail},
	}
	for i := range routes {
		routes[i].Auth, routes[i].Tag = p.authenticate, "Guardrails"
	}
	return routes
}

// adminOnly wraps a handler, since LiteLLM checks the role only after the body's fields.
func (p *proxy) adminOnly(action string) func(fastapi.Handler) fastapi.Handler {
	return func(handle fastapi.Handler) fastapi.Handler {
		return func(c *fastapi.Context) *fastapi.Response {
			if !p.isAdmin(c) {
				return fastapi.Detail(http.StatusForbidden, "Admin access required to "+action)
			}
			return handle(c)
		}
	}
}

// captureCode submits the custom_code of the object that these keys lead to.
func captureCode(keys ...string) func(*fastapi.Context) error {
	field := strings.Join(slices.Concat([]string{"body"}, keys, []string{"custom_code"}), ".")
	return func(c *fastapi.Context) error {
		object := c.Fields()
		for _, key := range keys {
			object = object.Object(key)
		}
		c.Exchange.SetEndpoint(capture.EndpointGuardrail)
		c.Exchange.Inputs("body.test_input", "body.request_data")
		return c.Exchange.Submit(field, object.Text("custom_code"))
	}
}

func (p *proxy) testCustomCode(c *fastapi.Context) *fastapi.Response {
	reply, err := sandbox.Answer(jobs.TestGuardrail, p.sandbox, c.Exchange, p.requestOf(c))
	if err != nil && !worker.Crashed(err) {
		c.Exchange.Delay(jobs.TestTimeout)
		reply = jobs.TimeoutReply()
	}
	return fastapi.Encoded(reply)
}
