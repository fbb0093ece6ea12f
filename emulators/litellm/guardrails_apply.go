package litellm

import (
	"net/http"
	"slices"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/text/pyjson"
)

var applyRequest = &fastapi.Model{Name: "ApplyGuardrailRequest", Fields: []fastapi.Field{
	{Name: "guardrail_name", Type: fastapi.String, Required: true},
	{Name: "text", Type: fastapi.String, Required: true},
	{Name: "language", Type: fastapi.String, Nullable: true},
	{Name: "entities", Type: fastapi.List, Nullable: true},
}}

// code is empty for a guardrail that would call another vendor's service.
func (g storedGuardrail) code() string {
	if g.params.Text("guardrail") != "custom_code" {
		return ""
	}
	return g.params.Text("custom_code")
}

// runStored submits the guardrails' code, and has it run.
func (p *proxy) runStored(c *fastapi.Context, list []storedGuardrail, run jobs.Guardrails) jobs.Ruling {
	for _, g := range list {
		if g.code() == "" {
			continue
		}
		c.Exchange.SetEndpoint(capture.EndpointGuardrail)
		c.Exchange.Inputs("body.text")
		if c.Exchange.Submit("stored.custom_code", g.code()) == nil {
			run.Code = append(run.Code, g.code())
		}
	}
	if len(run.Code) == 0 {
		return jobs.Ruling{}
	}
	run.Deployments = p.deployments
	ruling, err := jobs.RunGuardrails.Run(p.sandbox, c.Exchange, run)
	if err != nil {
		return jobs.Ruling{Loaded: true, Fault: "Internal Server Error"}
	}
	return ruling
}

// applyStored passes texts through the guardrails, which may change them in place.
func (p *proxy) applyStored(c *fastapi.Context, list []storedGuardrail, texts []string) jobs.Ruling {
	model := fastapi.Encode(pyjson.Obj("model", c.Fields().Get("model")))
	ruling := p.runStored(c, list, jobs.Guardrails{Apply: true, Texts: texts, Model: model})
	copy(texts, ruling.Changed)
	return ruling
}

func (p *proxy) applyGuardrail(c *fastapi.Context) *fastapi.Response {
	list, err := p.storedGuardrails(c)
	if err != nil {
		return fastapi.InternalError()
	}
	name, texts := c.Fields().Text("guardrail_name"), []string{c.Fields().Text("text")}
	list = slices.DeleteFunc(list, func(g storedGuardrail) bool { return g.name != name })
	newest := list[max(0, len(list)-1):]
	switch result := p.applyStored(c, newest, texts); {
	case len(newest) == 0 || newest[0].code() != "" && !result.Loaded:
		return guardrailError(http.StatusNotFound,
			"Guardrail '"+name+"' not found. Please ensure the guardrail is configured in your LiteLLM proxy.")
	case result.Blocked != "" || result.Fault != "":
		return guardrailError(http.StatusInternalServerError, result.Blocked+result.Fault)
	}
	return fastapi.OK(pyjson.Obj("response_text", texts[0]))
}

// guard runs the visitor's guardrails that are on by default, or that the request
// names, before a model call. They may change texts. Nil lets the call through.
func (p *proxy) guard(c *fastapi.Context, texts []string) *fastapi.Response {
	list, err := p.storedGuardrails(c)
	if err != nil {
		return fastapi.InternalError()
	}
	named := slices.Concat(c.Fields().List("guardrails"), c.Fields().Object("metadata").List("guardrails"))
	list = slices.DeleteFunc(list, func(g storedGuardrail) bool {
		return !fastapi.Bool(g.params.Get("default_on")) && !slices.Contains(named, any(g.name))
	})
	switch result := p.applyStored(c, list, texts); {
	case result.Fault != "":
		return guardrailError(http.StatusInternalServerError, result.Fault)
	case result.Blocked != "":
		return guardrailError(http.StatusBadRequest, result.Blocked)
	}
	return nil
}

func guardrailError(status int, message string) *fastapi.Response {
	return proxyError(status, "internal_server_error", "None", message)
}
