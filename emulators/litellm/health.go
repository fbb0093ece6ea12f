package litellm

import (
	"net/http"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

func (p *proxy) healthRoutes() []fastapi.Route {
	alive := fastapi.Static(fastapi.TypeJSON, `"I'm alive!"`)
	return tagged("health", []fastapi.Route{
		{Methods: "GET", Path: "/health", Name: "health_endpoint", Auth: p.authenticate, Handle: p.health, Pace: modelPace},
		{Methods: "GET", Path: "/health/readiness", Name: "health_readiness", Handle: fastapi.Static(fastapi.TypeJSON, readiness)},
		{Methods: "GET", Path: "/health/liveliness", Name: "health_liveliness", Handle: alive},
		{Methods: "GET", Path: "/health/liveness", Name: "health_liveliness", Handle: alive},
		{Methods: "OPTIONS", Path: "/health/readiness", Name: "health_readiness_options", Handle: healthOptions},
		{Methods: "OPTIONS", Path: "/health/liveliness", Name: "health_liveliness_options", Handle: healthOptions},
		{Methods: "OPTIONS", Path: "/health/liveness", Name: "health_liveliness_options", Handle: healthOptions},
	})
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
		healthy = append(healthy, append(m.params(), pyjson.Obj("max_tokens", 1, "model_id", p.deploymentID(m))...))
	}
	return fastapi.OK(pyjson.Obj("healthy_endpoints", healthy, "unhealthy_endpoints", []any{},
		"healthy_count", len(healthy), "unhealthy_count", 0))
}
