package fastapi

import (
	"net/http"
	"strings"
)

// AllMethods is what Starlette makes of allow_methods=["*"].
const AllMethods = "DELETE, GET, HEAD, OPTIONS, PATCH, POST, PUT"

// CORS is Starlette's CORSMiddleware with credentials and all methods allowed.
type CORS struct {
	Origins func(origin string) bool // nil allows all
	Headers string                   // the allowed fields as the reply lists them; empty allows all
	Expose  string
}

// IsPreflight reports whether a request that has an Origin is a CORS preflight.
func IsPreflight(c *Context) bool {
	_, asks := c.Exchange.Header().Lookup("Access-Control-Request-Method")
	return asks && c.Request.Method == http.MethodOptions
}

// Serve is the [Middleware].
func (p CORS) Serve(c *Context, next Handler) *Response {
	origin, crossOrigin := c.Exchange.Header().Lookup("Origin")
	if !crossOrigin {
		return next(c)
	}
	if IsPreflight(c) {
		return p.preflight(c, origin)
	}
	// A browser does not accept the wildcard for a request with cookies.
	_, hasCookie := c.Exchange.Header().Lookup("Cookie")
	wildcard := p.Origins == nil && !hasCookie
	echo := !wildcard && p.allows(origin)

	r := next(c)
	if wildcard {
		r.Decorate("access-control-allow-origin", "*")
	} else if echo {
		r.Decorate("access-control-allow-origin", origin)
	}
	r.Decorate("access-control-allow-credentials", "true")
	if p.Expose != "" {
		r.Decorate("access-control-expose-headers", p.Expose)
	}
	if echo {
		r.Decorate("vary", "Origin")
	}
	return r
}

func (p CORS) allows(origin string) bool { return p.Origins == nil || p.Origins(origin) }

func (p CORS) preflight(c *Context, origin string) *Response {
	h := Fields("vary", "Origin", "access-control-allow-methods", AllMethods, "access-control-max-age", "600")
	if p.Headers != "" {
		h.Add("access-control-allow-headers", p.Headers)
	}
	h.Add("access-control-allow-credentials", "true")

	var refused []string
	if p.allows(origin) {
		h.Add("access-control-allow-origin", origin)
	} else {
		refused = append(refused, "origin")
	}
	if !listed(AllMethods, c.Exchange.Header().Get("Access-Control-Request-Method")) {
		refused = append(refused, "method")
	}
	wanted, asks := c.Exchange.Header().Lookup("Access-Control-Request-Headers")
	if asks && p.Headers == "" {
		h.Add("access-control-allow-headers", wanted)
	} else if asks && !p.allowsHeaders(wanted) {
		refused = append(refused, "headers")
	}
	if len(refused) > 0 {
		return Text(http.StatusBadRequest, "Disallowed CORS "+strings.Join(refused, ", ")).Prepend(h)
	}
	return Text(http.StatusOK, "OK").Prepend(h)
}

func (p CORS) allowsHeaders(wanted string) bool {
	allowed := strings.ToLower(p.Headers)
	for name := range strings.SplitSeq(strings.ToLower(wanted), ",") {
		if !listed(allowed, strings.TrimSpace(name)) {
			return false
		}
	}
	return true
}
