package fastapi

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
)

// An App is a FastAPI application.
type App struct {
	Middleware []Middleware // outermost first
	Routes     []Route      // the first that matches wins
}

// Middleware answers a request itself or passes it to next.
type Middleware func(c *Context, next Handler) *Response

// A Route is one row of a persona's table. A request meets its parts in this
// order: Capture, the app's middleware, JSON decoding, Auth, Query, Counts and Body, Handle.
type Route struct {
	// Methods is spelled as in an allow field: "GET" or "HEAD, GET".
	Methods string
	// Path may hold parameters, as in "/models/{id}" or "/files/{name:path}". Handlers read them with Param.
	Path string
	// AnySlash serves the path with a trailing slash too, rather than redirecting.
	AnySlash bool

	// Capture submits the route's code fields, before anything can refuse the request.
	Capture func(*Context) error
	Auth    Handler
	Query   []string // required parameters
	Counts  []Count
	Body    *Model
	Handle  Handler

	// Name is the Python function's, from which the OpenAPI summary and id come.
	// Hidden leaves the route out of that document, and Tag groups it there.
	Name, Tag string
	Hidden    bool
	// Pace is how long the real route takes, if that is longer than its server's usual time.
	Pace time.Duration

	// WrongMethod replaces FastAPI's 405.
	WrongMethod Handler
}

// Serve answers a request.
func (a *App) Serve(c *Context) *Response {
	route, allowed := a.find(c.Request.Method, c.Path)
	next := notFound
	switch {
	case allowed:
		route.match(c.Path, &c.Params)
		if route.Capture != nil && route.Capture(c) != nil {
			return InternalError()
		}
		next = route.serve
	case route != nil:
		next = route.refuseMethod
	default:
		other := a.otherSpelling(c)
		if other != "" {
			next = func(c *Context) *Response { return redirect(c, other) }
		}
		// Noted here, since middleware may refuse the request first. One that serves the path takes it back.
		c.Exchange.SetUnrouted(other == "")
	}
	for _, middleware := range slices.Backward(a.Middleware) {
		inner := next
		next = func(c *Context) *Response { return middleware(c, inner) }
	}
	return next(c)
}

// find returns the first route for this method and path or, failing that, the
// first for the path alone.
func (a *App) find(method, path string) (route *Route, allowed bool) {
	for i := range a.Routes {
		r := &a.Routes[i]
		if !r.match(path, nil) {
			continue
		}
		if listed(r.Methods, method) {
			return r, true
		}
		if route == nil {
			route = r
		}
	}
	return route, false
}

// Lookup returns the route, if any, that a request was meant for, though its method or last slash be wrong.
func (a *App) Lookup(method, path string) (route *Route, params gin.Params) {
	if route, _ = a.find(method, path); route == nil {
		path = otherSlash(path)
		route, _ = a.find(method, path)
	}
	if route != nil {
		route.match(path, &params)
	}
	return route, params
}

func listed(list, item string) bool {
	for entry := range strings.SplitSeq(list, ", ") {
		if entry == item {
			return true
		}
	}
	return false
}

// otherSpelling returns the path with or without its last slash, if a route has that.
func (a *App) otherSpelling(c *Context) string {
	other := otherSlash(c.Path)
	if route, _ := a.find(c.Request.Method, other); route != nil && c.Path != "/" && c.Path != "" {
		return other
	}
	return ""
}

func otherSlash(path string) string {
	if other := strings.TrimRight(path, "/"); other != path {
		return other
	}
	return path + "/"
}

func notFound(*Context) *Response { return Detail(http.StatusNotFound, "Not Found") }

// match reports whether path is the route's, and adds its parameters to params unless that is nil.
func (r *Route) match(path string, params *gin.Params) bool {
	// A request for an unknown path is tried against every route, and most differ at their first letter.
	if len(r.Path) > 1 && len(path) > 1 && r.Path[1] != '{' && r.Path[1] != path[1] {
		return false
	}
	if r.AnySlash {
		path = strings.TrimSuffix(path, "/")
	}
	for pattern := r.Path; ; {
		literal, rest, more := strings.Cut(pattern, "{")
		tail, ok := strings.CutPrefix(path, literal)
		if !ok || !more {
			return ok && tail == ""
		}
		name, rest, _ := strings.Cut(rest, "}")
		value, _, _ := strings.Cut(tail, "/")
		name, slashes := strings.CutSuffix(name, ":path")
		if slashes {
			value = strings.TrimSuffix(tail, rest)
		} else if value == "" {
			return false
		}
		if params != nil {
			*params = append(*params, gin.Param{Key: name, Value: validText(value)})
		}
		pattern, path = rest, tail[len(value):]
	}
}

func (r *Route) refuseMethod(c *Context) *Response {
	if r.WrongMethod != nil {
		return r.WrongMethod(c)
	}
	return Detail(http.StatusMethodNotAllowed, "Method Not Allowed").Prepend(Fields("allow", r.Methods))
}

func (r *Route) serve(c *Context) *Response {
	var body any
	if r.Body != nil {
		var refusal *Response
		if body, refusal = readBody(c); refusal != nil {
			return refusal
		}
	}
	if r.Auth != nil {
		if refusal := r.Auth(c); refusal != nil {
			return refusal
		}
	}
	if faults := r.validate(c, body); len(faults) > 0 {
		return unprocessable(faults)
	}
	c.pace = r.Pace
	return r.Handle(c)
}
