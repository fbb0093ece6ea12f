package agenta

import (
	"net/http"
	"strings"
	"time"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

const (
	authPrefix  = apiPrefix + "/auth"
	refreshPath = authPrefix + "/session/refresh"

	accessCookie          = "sAccessToken"
	refreshCookie         = "sRefreshToken"
	accessCookieLifetime  = 365 * 24 * time.Hour
	refreshCookieLifetime = 100 * 24 * time.Hour
)

// superTokens answers the sign-in routes. They are middleware rather than rows
// of the route table, so a wrong method gets 404 and the prefix is never doubled.
func (p *platform) superTokens(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	if route, ok := strings.CutPrefix(c.Request.URL.Path, authPrefix); ok {
		if response := p.serveAuth(c, route); response != nil {
			c.Exchange.SetUnrouted(false)
			return response
		}
	}
	return next(c)
}

// serveAuth returns nil for a route that SuperTokens does not have.
func (p *platform) serveAuth(c *fastapi.Context, route string) *fastapi.Response {
	switch c.Request.Method + " " + strings.TrimSuffix(route, "/") {
	case "POST /signup":
		return p.signUp(c)
	case "POST /signin":
		return p.signIn(c)
	case "POST /session/refresh":
		return p.refresh(c)
	case "POST /signout":
		return p.signOut(c)
	case "GET /emailpassword/email/exists", "GET /signup/email/exists":
		return p.emailExists(c)
	case "GET /jwt/jwks.json":
		key := pyjson.Obj("kty", "RSA", "kid", p.keys.keyID(), "n", p.keys.modulus(), "e", "AQAB", "alg", "RS256", "use", "sig")
		return authReply(http.StatusOK, "keys", []any{key})
	case "GET /.well-known/openid-configuration":
		return authReply(http.StatusOK, "issuer", issuer(c), "jwks_uri", issuer(c)+"/jwt/jwks.json")
	}
	return nil
}

func authReply(status int, pairs ...any) *fastapi.Response {
	body, err := pyjson.Compact(pyjson.Obj(pairs...))
	if err != nil {
		return fastapi.InternalError()
	}
	return fastapi.Content(status, "application/json; charset=utf-8", body)
}

func unauthorised() *fastapi.Response {
	return authReply(http.StatusUnauthorized, "message", "unauthorised")
}

// sessionToken returns the bearer token or, failing that, the named cookie.
func sessionToken(c *fastapi.Context, cookie string) (token string, inCookie bool) {
	if token, ok := strings.CutPrefix(c.Exchange.Header().Get("Authorization"), "Bearer "); ok {
		return strings.TrimSpace(token), false
	}
	return fastapi.Unquote(c.RequestCookie(cookie)), true
}

func (p *platform) refresh(c *fastapi.Context) *fastapi.Response {
	token, inCookie := sessionToken(c, refreshCookie)
	s, ok := p.keys.refreshSession(token)
	if !ok {
		return endSession(unauthorised())
	}
	switch signedOut, err := load[bool](c, p, kindSignedOut, s.handle.String()); {
	case err != nil:
		return fastapi.InternalError()
	case signedOut != nil:
		return endSession(unauthorised())
	}
	return p.startSession(c, authReply(http.StatusOK), s, inCookie)
}

// signOut revokes the refresh token. As in SuperTokens, the access token lives out its hour.
func (p *platform) signOut(c *fastapi.Context) *fastapi.Response {
	token, _ := sessionToken(c, accessCookie)
	s, ok := p.keys.accessSession(token, c.Exchange.Time())
	if !ok {
		return unauthorised()
	}
	if p.save(c, kindSignedOut, s.handle.String(), true) != nil {
		return fastapi.InternalError()
	}
	return endSession(authReply(http.StatusOK, "status", "OK"))
}

func issuer(c *fastapi.Context) string { return c.BaseURL() + authPrefix }

// startSession adds new tokens to r.
func (p *platform) startSession(c *fastapi.Context, r *fastapi.Response, s session, cookies bool) *fastapi.Response {
	now := c.Exchange.Time()
	t, err := p.keys.issue(s, issuer(c), now)
	if err != nil {
		return fastapi.InternalError()
	}
	exposed := "front-token,st-access-token"
	r.Decorate("front-token", t.front)
	r.Decorate("st-access-token", t.access)
	if cookies {
		setCookie(r, accessCookie, t.access, "/", now.Add(accessCookieLifetime))
		setCookie(r, refreshCookie, t.refresh, refreshPath, now.Add(refreshCookieLifetime))
	} else {
		r.Decorate("st-refresh-token", t.refresh)
		exposed += ",st-refresh-token"
	}
	r.Decorate("access-control-expose-headers", exposed)
	return r
}

// endSession makes r clear the client's tokens.
func endSession(r *fastapi.Response) *fastapi.Response {
	setCookie(r, accessCookie, "", "/", time.Unix(0, 0))
	setCookie(r, refreshCookie, "", refreshPath, time.Unix(0, 0))
	return r.Prepend(fastapi.Fields("front-token", "remove", "st-access-token", "", "st-refresh-token", "",
		"access-control-expose-headers", "front-token,st-access-token,st-refresh-token,front-token"))
}

// setCookie quotes the value where Python's http.cookies would.
func setCookie(r *fastapi.Response, name, value, path string, expires time.Time) {
	value = fastapi.Quote(value, "/")
	if value == "" || strings.Contains(value, "/") {
		value = `"` + value + `"`
	}
	r.Decorate("set-cookie", name+"="+value+"; expires="+fastapi.HTTPDate(expires)+"; HttpOnly; Path="+path+"; SameSite=lax")
}
