// Package litellm is a LiteLLM proxy that has a database and still uses the
// master key from the documentation. Its lure is the route that tests a custom
// code guardrail.
package litellm

import (
	"net/http"
	"slices"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
	"antlion/internal/sandbox"
)

const (
	version   = "1.82.6"
	masterKey = "sk-1234"
)

type proxy struct {
	secret  []byte
	sandbox *sandbox.Sandbox
	state   emulators.State
	options emulators.Options
	models  []model
}

// New returns the decoy.
func New(env emulators.Env) capture.Decoy {
	p := &proxy{secret: env.Secret, sandbox: env.Sandbox, state: env.State, options: env.Options, models: []model{
		{"gpt-4o", "openai/gpt-4o"},
		{"gpt-4o-mini", "openai/gpt-4o-mini"},
		{"claude-3-5-sonnet", "anthropic/claude-3-5-sonnet-20241022"},
	}}
	cors := fastapi.CORS{Expose: "x-litellm-semantic-filter, x-litellm-semantic-filter-tools"}
	app := &fastapi.App{Middleware: []fastapi.Middleware{cors.Serve}, Routes: p.routes()}
	return fastapi.Server{Name: "litellm", Env: env, Pace: 2 * time.Millisecond, Handle: app.Serve, Python313: true}.Decoy()
}

func (p *proxy) routes() []fastapi.Route {
	return slices.Concat(p.basicRoutes(), p.guardrailRoutes(), p.flawRoutes())
}

func (p *proxy) basicRoutes() []fastapi.Route {
	landing := fastapi.SwaggerUI{Title: "LiteLLM API", Assets: "/swagger", Icon: "/swagger/favicon.png"}.Handler()
	alive := fastapi.Static(fastapi.TypeJSON, `"I'm alive!"`)
	uiConfig := fastapi.Static(fastapi.TypeJSON, `{"server_root_path":"","proxy_base_url":null,"auto_redirect_to_sso":false,`+
		`"admin_ui_disabled":false,"sso_configured":false,"is_control_plane":false,"workers":[]}`)
	return []fastapi.Route{
		{Methods: "HEAD, GET", Path: "/", Handle: landing},
		{Methods: "GET", Path: "/.well-known/litellm-ui-config", Handle: uiConfig},
		{Methods: "GET", Path: "/litellm/.well-known/litellm-ui-config", Handle: uiConfig},

		{Methods: "GET", Path: "/health", Auth: p.authenticate, Handle: p.health},
		{Methods: "GET", Path: "/health/readiness", Handle: fastapi.Static(fastapi.TypeJSON, readiness)},
		{Methods: "GET", Path: "/health/liveliness", Handle: alive},
		{Methods: "GET", Path: "/health/liveness", Handle: alive},
		{Methods: "OPTIONS", Path: "/health/readiness", Handle: healthOptions},
		{Methods: "OPTIONS", Path: "/health/liveliness", Handle: healthOptions},
		{Methods: "OPTIONS", Path: "/health/liveness", Handle: healthOptions},

		{Methods: "GET", Path: "/v1/models", Auth: p.authenticate, Handle: p.listModels},
		{Methods: "GET", Path: "/models", Auth: p.authenticate, Handle: p.listModels},
		{Methods: "GET", Path: "/v1/models/{model_id}", Auth: p.authenticate, Handle: p.showModel},
		{Methods: "GET", Path: "/models/{model_id}", Auth: p.authenticate, Handle: p.showModel},
	}
}

const readiness = `{"status":"healthy","db":"connected","cache":null,"litellm_version":"` + version + `","success_callbacks":[` +
	`"sync_deployment_callback_on_success","SkillsInjectionHook","_PROXY_VirtualKeyModelMaxBudgetLimiter",` +
	`"_PROXY_MaxBudgetLimiter","_PROXY_MaxParallelRequestsHandler_v3","_PROXY_CacheControlCheck","ResponsesIDSecurity",` +
	`"_PROXY_MaxIterationsHandler","_PROXY_MaxBudgetPerSessionHandler","ServiceLogging"],` +
	`"use_aiohttp_transport":true,"log_level":"WARNING","is_detailed_debug":false}`

func healthOptions(*fastapi.Context) *fastapi.Response {
	return fastapi.Content(http.StatusOK, "", nil).Prepend(fastapi.Fields(
		"allow", "GET, OPTIONS", "access-control-allow-methods", "GET, OPTIONS", "access-control-allow-headers", "*"))
}

func (p *proxy) health(*fastapi.Context) *fastapi.Response {
	var healthy []any
	for _, m := range p.models {
		healthy = append(healthy, pyjson.Obj("use_in_pass_through", false, "use_litellm_proxy", false,
			"merge_reasoning_content_in_choices", false, "model", m.upstream, "max_tokens", 1, "model_id", p.deploymentID(m)))
	}
	return fastapi.OK(pyjson.Obj("healthy_endpoints", healthy, "unhealthy_endpoints", []any{},
		"healthy_count", len(healthy), "unhealthy_count", 0))
}
