// Package smolagents is a smolagents 1.14.0 code agent with two fronts on one
// port: its Gradio chat, and the POST /chat of its example server. The lure is
// the agent itself, which runs the Python that a prompt asks for.
package smolagents

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
)

type gradio struct {
	site     site
	sessions *sessions
	agent    *agent
}

// New returns the decoy. Like Gradio, it forgets its ids and sessions at each start.
func New(env emulators.Env) capture.Decoy {
	g := &gradio{site: newSite(), sessions: newSessions()}
	g.agent = newAgent(env.Sandbox, g.sessions)
	app := &fastapi.App{Middleware: []fastapi.Middleware{cors}, Routes: g.routes()}
	return fastapi.Server{Name: "smolagents", Env: env, Pace: 2 * time.Millisecond, Handle: app.Serve}.Decoy()
}

const chatPath = "/chat"

func (g *gradio) routes() []fastapi.Route {
	idle := `{"msg":"estimation","event_id":null,"rank":null,"queue_size":0,"rank_eta":null}`
	return []fastapi.Route{
		{Methods: "GET", Path: "/", Handle: g.site.servePage},
		{Methods: "HEAD", Path: "/", Handle: g.site.servePage},
		{Methods: "GET", Path: "/config", AnySlash: true, Handle: g.site.serveConfig},
		{Methods: "GET", Path: "/robots.txt", Handle: fastapi.Static(fastapi.TypeText, "User-agent: *\nDisallow: ")},
		{Methods: "GET", Path: "/gradio_api/info", AnySlash: true, Handle: fastapi.Static(fastapi.TypeJSON, g.site.info)},
		{Methods: "GET", Path: "/gradio_api/app_id", AnySlash: true, Handle: fastapi.Static(fastapi.TypeJSON, `{"app_id":`+g.site.appID+`}`)},
		{Methods: "GET", Path: "/gradio_api/heartbeat/{session_hash}", Handle: heartbeat},
		{Methods: "GET", Path: "/gradio_api/queue/status", Handle: fastapi.Static(fastapi.TypeJSON, idle)},
		{Methods: "POST", Path: "/gradio_api/queue/join", Capture: capturePrompt, Body: predictBody, Handle: g.join},
		{Methods: "GET", Path: "/gradio_api/queue/data", Query: []string{"session_hash"}, Handle: g.data},
		{Methods: "POST", Path: chatPath, Capture: captureMessage, Handle: g.chat, WrongMethod: postOnly},
	}
}

// cors is Gradio's own middleware. The example server has none.
func cors(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	h := c.Exchange.Header()
	origin, crossOrigin := h.Lookup("Origin")
	if !crossOrigin || c.Path == chatPath {
		return next(c)
	}
	// A server on loopback trusts only pages from loopback.
	trusted := !isLoopback("http://"+c.Host()) || isLoopback(origin)

	if fastapi.IsPreflight(c) {
		fields := fastapi.Fields("access-control-allow-methods", fastapi.AllMethods,
			"access-control-max-age", "600", "access-control-allow-credentials", "true")
		if trusted {
			fields.Add("access-control-allow-origin", origin)
		}
		if wanted, asks := h.Lookup("Access-Control-Request-Headers"); asks {
			fields.Add("access-control-allow-headers", wanted)
		}
		return fastapi.Text(http.StatusOK, "OK").Prepend(fields)
	}
	r := next(c)
	r.Decorate("access-control-allow-credentials", "true")
	if trusted {
		r.Decorate("access-control-allow-origin", origin)
		r.Decorate("vary", "Origin")
	}
	return r
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0"}, u.Hostname())
}
