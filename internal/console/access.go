package console

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"antlion/internal/store/access"
	"antlion/internal/webserver"
	"antlion/storage"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	// With no-referrer, a browser would give our own forms the Origin "null".
	"Referrer-Policy":        "same-origin",
	"X-Content-Type-Options": "nosniff",
	"X-DNS-Prefetch-Control": "off",
	"X-Frame-Options":        "DENY",
}

var (
	errSignIn     = refuse(http.StatusUnauthorized, `Send a token as "Authorization: Bearer TOKEN". "antlion token create NAME" makes one.`)
	errWrongToken = refuse(http.StatusUnauthorized, "That token is wrong, or has been revoked.")
	errGuessing   = refuse(http.StatusTooManyRequests, "Too many wrong tokens have come from this address. Wait a little.")
)

// guard wraps every request.
func (c *console) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
			c.serveHealth(w)
		case !c.answersTo(r):
			c.fail(w, c.anonymous(r), refuse(http.StatusForbidden, "The console does not answer to this host name. If it is yours, add it with --console-host."))
		case origins.Check(r) != nil:
			c.fail(w, c.anonymous(r), refuse(http.StatusForbidden, "Another site may not send this request."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (c *console) newRequest(r *http.Request, asJSON bool) *request {
	return &request{Request: r, console: c, store: c.Store.Parts(), asJSON: asJSON}
}

// anonymous is for a request that has not come through the route table.
func (c *console) anonymous(r *http.Request) *request {
	return c.newRequest(r, strings.HasPrefix(r.URL.Path, apiRoot+"/"))
}

// answersTo checks the Host header, against DNS rebinding. A bare
// address cannot be rebound, and behind NAT the console does not know its own.
func (c *console) answersTo(r *http.Request) bool {
	host := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
	if slices.ContainsFunc(append([]string{"localhost"}, c.Hosts...), func(own string) bool {
		return strings.EqualFold(strings.TrimSuffix(own, "."), host)
	}) {
		return true
	}
	addr, err := netip.ParseAddr(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && (addr.IsLoopback() || addr.IsUnspecified() || local != nil && !local.IP.IsLoopback())
}

// admit sets the request's user, or refuses it.
func (c *console) admit(r *request, rt route) error {
	token, err := c.identify(r)
	if err != nil {
		return err
	}
	r.user, r.admin = token.Name, token.Role == access.RoleAdmin
	if rt.writes && !r.admin {
		return refuse(http.StatusForbidden, "This takes an admin token, and yours can only read.")
	}
	return nil
}

func (c *console) identify(r *request) (access.AccessToken, error) {
	if secret, ok := webserver.Bearer(r.Request); ok {
		return c.checkToken(r, secret)
	}
	return c.session(r.Request)
}

func (c *console) session(r *http.Request) (access.AccessToken, error) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return access.AccessToken{}, errSignIn
	}
	token, err := c.Store.Parts().Access.SessionToken(r.Context(), cookie.Value)
	if errors.Is(err, storage.ErrNotFound) {
		err = errSignIn
	}
	return token, err
}

func (c *console) checkToken(r *request, secret string) (access.AccessToken, error) {
	token, err := c.tokens.Check(r.Request, secret)
	if err == nil && token.Role == access.RoleFeed {
		err = refuse(http.StatusForbidden, "A feed token cannot read the console.")
	}
	return token, explainToken(err)
}

func explainToken(err error) error {
	switch {
	case errors.Is(err, webserver.ErrWrongToken):
		return errWrongToken
	case errors.Is(err, webserver.ErrGuessing):
		return errGuessing
	}
	return err
}
