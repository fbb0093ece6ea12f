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
	env      emulators.Env
	site     site
	sessions *sessions
	agent    *agent
}

// New returns the decoy. Like Gradio, it forgets its ids and sessions at each start.
func New(env emulators.Env) capture.Decoy {
	g := &gradio{env: env, site: newSite(), sessions: newSessions(), agent: newAgent(env)}
	app := &fastapi.App{Middleware: []fastapi.Middleware{flagProbes, cors}}
	app.Routes = slices.Concat(g.pageRoutes(app), g.apiRoutes())
	return fastapi.Server{Name: personaName, Env: env, Pace: 2 * time.Millisecond, Handle: app.Serve}.Decoy()
}

const (
	api      = "/gradio_api"
	chatPath = "/chat"
	// renderTime is what Gradio needs to copy and encode its configuration.
	renderTime = 12 * time.Millisecond
)

func (g *gradio) pageRoutes(app *fastapi.App) []fastapi.Route {
	return []fastapi.Route{
		{Methods: "GET", Path: "/openapi.json", Hidden: true, Handle: app.OpenAPI(fastapi.Info{Title: "FastAPI", Version: "0.1.0"})},
		{Methods: "POST", Path: "/login", Name: "login", AnySlash: true, Handle: login},
		{Methods: "GET", Path: "/", Name: "main", Pace: renderTime, Handle: g.site.servePage},
		{Methods: "HEAD", Path: "/", Name: "main", Pace: renderTime, Handle: g.site.servePage},
		{Methods: "GET", Path: "/config", Name: "get_config", AnySlash: true, Pace: renderTime, Handle: g.site.serveConfig},
		{Methods: "GET", Path: "/static/{path:path}", Name: "static_resource", Handle: folder(map[string]fastapi.Handler{"img/logo.svg": logo})},
		{Methods: "GET", Path: "/assets/{path:path}", Name: "build_resource", Handle: folder(bundle)},
		{Methods: "GET", Path: "/favicon.ico", Name: "favicon", Handle: logo},
		{Methods: "GET", Path: "/theme.css", Name: "theme_css", Handle: fastapi.Static(typeCSS, themeFile)},
		{Methods: "GET", Path: "/robots.txt", Name: "robots_txt", Handle: fastapi.Static(fastapi.TypeText, "User-agent: *\nDisallow: ")},
		{Methods: "POST", Path: chatPath, Hidden: true, Capture: captureMessage, Handle: g.chat, WrongMethod: postOnly},
	}
}

func (g *gradio) apiRoutes() []fastapi.Route {
	fixed := func(body string) fastapi.Handler { return fastapi.Static(fastapi.TypeJSON, body) }
	idle := `{"msg":"estimation","event_id":null,"rank":null,"queue_size":0,"rank_eta":null}`
	routes := []fastapi.Route{
		{Methods: "GET", Path: "/user", Name: "get_current_user", AnySlash: true, Handle: fixed("null")},
		{Methods: "GET", Path: "/login_check", Name: "login_check", AnySlash: true, Handle: fixed("null")},
		{Methods: "GET", Path: "/token", Name: "get_token", AnySlash: true, Handle: fixed(`{"token":null,"user":null}`)},
		{Methods: "GET", Path: "/app_id", Name: "app_id", AnySlash: true, Handle: fixed(`{"app_id":` + g.site.appID + `}`)},
		{Methods: "GET", Path: "/info", Name: "api_info", AnySlash: true, Handle: fixed(g.site.info)},
		{Methods: "GET", Path: "/proxy={url_path:path}", Name: "reverse_proxy", Handle: refuseProxy},
		{Methods: "HEAD", Path: "/proxy={url_path:path}", Name: "reverse_proxy", Handle: refuseProxy},
		{Methods: "GET", Path: "/file={path_or_url:path}", Name: "file", Handle: refuseFile},
		{Methods: "HEAD", Path: "/file={path_or_url:path}", Name: "file", Handle: refuseFile},
		{Methods: "GET", Path: "/file/{path_or_url:path}", Name: "file_deprecated", Handle: refuseFile},
		{Methods: "POST", Path: "/reset", Name: "reset_iterator", AnySlash: true, Body: resetBody, Handle: fixed(`{"success":true}`)},
		{Methods: "GET", Path: "/heartbeat/{session_hash}", Name: "heartbeat", Handle: heartbeat},
		{Methods: "POST", Path: "/api/{api_name}", Name: "predict", AnySlash: true, Capture: capturePrompt, Body: predictBody, Handle: g.predict},
		{Methods: "POST", Path: "/run/{api_name}", Name: "predict", AnySlash: true, Capture: capturePrompt, Body: predictBody, Handle: g.predict},
		{Methods: "POST", Path: "/call/{api_name}", Name: "simple_predict_post", AnySlash: true, Capture: capturePrompt, Body: simplePredictBody, Handle: g.call},
		{Methods: "POST", Path: "/queue/join", Name: "queue_join", Capture: capturePrompt, Body: predictBody, Handle: g.join},
		{Methods: "POST", Path: "/cancel", Name: "cancel_event", Body: cancelBody, Handle: fixed(`{"success":true}`)},
		{Methods: "GET", Path: "/call/{api_name}/{event_id}", Name: "simple_predict_get", Handle: g.callResult},
		{Methods: "GET", Path: "/queue/data", Name: "queue_data", Query: []string{"session_hash"}, Handle: g.data},
		{Methods: "POST", Path: "/component_server", Name: "component_server", AnySlash: true, Handle: componentServer},
		{Methods: "GET", Path: "/queue/status", Name: "get_queue_status", Handle: fixed(idle)},
		{Methods: "GET", Path: "/upload_progress", Name: "get_upload_progress", Query: []string{"upload_id"}, Handle: uploadProgress},
		{Methods: "POST", Path: "/upload", Name: "upload_file", Handle: g.upload},
		{Methods: "GET", Path: "/startup-events", Name: "startup_events", Handle: fixed("false")},
	}
	for i := range routes {
		routes[i].Path = api + routes[i].Path
	}
	return routes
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
