// Package agenta is a self-hosted Agenta 0.48.0 behind Traefik, on which anyone
// may sign up. Its lure is the route that runs a custom code evaluator.
package agenta

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/worker/sandbox"
)

const (
	apiPrefix          = "/api"
	traefikIdleTimeout = 180 * time.Second
)

type platform struct {
	state   emulators.State
	keys    keyring
	sandbox *sandbox.Sandbox
	owner   *account
	options emulators.Options
	api     fastapi.App

	apps, configs *collection
}

var allowedOrigin = regexp.MustCompile(`^(http://(localhost|0\.0\.0\.0):300[01]|https://docs\.agenta\.ai|https://.*\.vercel\.app)$`)

// New returns the decoy.
func New(env emulators.Env) capture.Decoy {
	p := &platform{state: env.State, keys: keyring{env.Secret}, sandbox: env.Sandbox, options: env.Options}
	p.owner = newOwner(p.keys)
	p.apps = &collection{env.State, kindApp, p.installedApps(env.Apps)}
	p.configs = &collection{env.State, kindConfig, p.installedConfigs()}
	cors := fastapi.CORS{
		Origins: allowedOrigin.MatchString,
		Headers: "Accept, Accept-Language, Content-Language, Content-Type, anti-csrf, authorization, fdi-version, rid, st-auth-mode",
	}
	p.api = fastapi.App{Middleware: []fastapi.Middleware{noteServiceToken, cors.Serve, p.superTokens, p.requireAccount}, Routes: p.routes()}
	web := newWebFront(p.keys)

	traefik := func(c *fastapi.Context) *fastapi.Response {
		path, ok := apiPath(c.Path)
		if !ok {
			return web.serve(c)
		}
		c.Path = path
		return p.api.Serve(c)
	}
	proxy := &fastapi.Proxy{Rewrite: traefikHeader, IdleTimeout: traefikIdleTimeout}
	return fastapi.Server{Name: personaName, Env: env, Pace: 6 * time.Millisecond, Handle: traefik, Proxy: proxy}.Decoy()
}

// apiPath returns a path as the API sees it, if Traefik sends it there.
func apiPath(path string) (string, bool) {
	// Traefik strips the prefix, and the API's root path strips it once more.
	path, ok := strings.CutPrefix(path, apiPrefix+"/")
	return "/" + strings.TrimPrefix(path, apiPrefix[1:]+"/"), ok
}

// traefikHeader capitalises and sorts the fields. After them Traefik adds a
// guessed type if there is none, and its own Connection.
func traefikHeader(h capture.Header, body []byte) capture.Header {
	for i := range h {
		h[i].Name = http.CanonicalHeaderKey(h[i].Name)
	}
	rank := func(f capture.Field) string {
		if f.Name == "Connection" {
			return "~"
		}
		return f.Name
	}
	slices.SortStableFunc(h, func(a, b capture.Field) int { return strings.Compare(rank(a), rank(b)) })
	if len(body) > 0 && h.Get("Content-Type") == "" {
		h.Add("Content-Type", fastapi.TypeText)
	}
	return h
}
