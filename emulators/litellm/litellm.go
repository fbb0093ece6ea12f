// Package litellm is a LiteLLM proxy that has a database and still uses the
// master key from the documentation. Its lures are the routes that run code,
// and models that seem to answer.
package litellm

import (
	"slices"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/worker/sandbox"
)

const (
	version   = jobs.Version
	masterKey = "sk-1234"
)

type proxy struct {
	secret  []byte
	sandbox *sandbox.Sandbox
	state   emulators.State
	options emulators.Options
	models  []model
	quota   *quota
	// deployments are the models, as jobs know them.
	deployments []jobs.Deployment
}

// New returns the decoy.
func New(env emulators.Env) capture.Decoy {
	p := &proxy{
		secret: env.Secret, sandbox: env.Sandbox, state: env.State, options: env.Options,
		models: modelsNamed(env.Models), quota: newQuota(),
	}
	for _, m := range p.models {
		p.deployments = append(p.deployments,
			jobs.Deployment{Name: m.name, Upstream: m.upstream, ID: p.deploymentID(m)})
	}
	const pace = 2 * time.Millisecond
	return fastapi.Server{Name: personaName, Env: env, Pace: pace, Handle: p.app().Serve, Python313: true}.Decoy()
}

func (p *proxy) app() *fastapi.App {
	cors := fastapi.CORS{Expose: "x-litellm-semantic-filter, x-litellm-semantic-filter-tools"}
	app := &fastapi.App{Middleware: []fastapi.Middleware{cors.Serve, flagEnvironmentLeak, p.servePassThrough}}
	app.Routes = slices.Concat(pageRoutes(app), p.modelRoutes(), p.callRoutes(), p.loginRoutes(), discoveryRoutes(app),
		p.healthRoutes(), p.keyRoutes(), p.userRoutes(), p.guardrailRoutes(), p.flawRoutes())
	return app
}

func (p *proxy) requestOf(c *fastapi.Context) jobs.Request {
	return jobs.Request{Deployments: p.deployments, Body: c.Exchange.Body()}
}

func tagged(tag string, routes []fastapi.Route) []fastapi.Route {
	for i := range routes {
		routes[i].Tag = tag
	}
	return routes
}

// alsoUnderV1 returns a route at its own path and where OpenAI's clients look for it.
func alsoUnderV1(route fastapi.Route) []fastapi.Route {
	v1 := route
	v1.Path = "/v1" + route.Path
	return []fastapi.Route{route, v1}
}
