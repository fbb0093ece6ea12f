package agenta

import (
	"crypto/hmac"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/lists"
)

// A principal is who a request acts as.
type principal struct {
	user uuid.UUID
	// space holds the apps, configs and keys. It is the user's own id, except
	// that every visitor who gets in as the owner has a space apart.
	space uuid.UUID
	// credentials are what the caller came with, as Agenta passes them on.
	credentials string
}

// item is the key in the store of something in the principal's space.
func (w principal) item(name string) string { return w.space.String() + "/" + name }

// callerKey is where requireAccount leaves the principal.
type callerKey struct{}

func caller(c *fastapi.Context) *principal { return c.MustGet(callerKey{}).(*principal) }

func (p *platform) asOwner(c *fastapi.Context) *principal {
	return &principal{user: p.owner.UID, space: p.keys.userID("owner at " + c.Exchange.Visitor())}
}

var publicPrefixes = []string{"/health", "/docs", "/openapi.json", "/billing/stripe/events/"}

// requireAccount comes before routing, so that even unknown paths are 401.
func (p *platform) requireAccount(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	if lists.HasAnyPrefix(c.Path, publicPrefixes...) || strings.HasPrefix(c.Request.URL.Path, authPrefix) {
		return next(c)
	}
	who, err := p.identify(c)
	if err != nil {
		return fastapi.InternalError()
	}
	if who == nil || namesNothing(c, "project_id") || namesNothing(c, "workspace_id") {
		return fastapi.Content(http.StatusUnauthorized, "", []byte("Unauthorized"))
	}
	c.Set(callerKey{}, who)
	return next(c)
}

func namesNothing(c *fastapi.Context, param string) bool {
	id, _ := c.QueryParam(param)
	return id == "null" || id == uuid.Nil.String()
}

// identify returns nil for a stranger.
func (p *platform) identify(c *fastapi.Context) (who *principal, err error) {
	credentials, _ := c.RequestHeader("Authorization")
	switch scheme, token, _ := strings.Cut(credentials, " "); scheme {
	case "", "Bearer":
		token, _ = sessionToken(c, accessCookie)
		if session, ok := p.keys.accessSession(token, c.Exchange.Time()); ok {
			return &principal{session.user, session.user, "Bearer " + token}, nil
		}
	case serviceScheme:
		if key := p.sandbox.Token(c.Exchange, "AGENTA_AUTH_KEY"); signedWith(token, key) {
			c.Exchange.Accept(capture.Credential{Secret: key})
			who = p.asOwner(c)
		}
	default:
		key := strings.TrimPrefix(credentials, "ApiKey ")
		credentials = "ApiKey " + key
		who, err = p.keyHolder(c, key)
		c.Exchange.Accept(capture.Credential{Secret: key})
	}
	if who == nil && p.options.AnyKey && credentials != "" {
		who = p.asOwner(c)
	}
	if who != nil {
		who.credentials = credentials
	}
	return who, err
}

// serviceScheme introduces the tokens that Agenta's services sign for each other.
const serviceScheme = "Secret"

// noteServiceToken marks a token that no visitor can have come by honestly, since the decoy issues none.
func noteServiceToken(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	if token, ok := strings.CutPrefix(c.Exchange.Header().Get("Authorization"), serviceScheme+" "); ok {
		c.Exchange.Offer(capture.Credential{Kind: "secret-jwt", Secret: token})
		c.Exchange.Flag(capture.Finding{Name: "forged-service-token", Severity: capture.SeverityHigh})
	}
	return next(c)
}

// signedWith checks a JWT's HS256 signature.
func signedWith(token, key string) bool {
	dot := strings.LastIndexByte(token, '.')
	signature := mint.MAC([]byte(key), []byte(token[:max(dot, 0)]))
	return hmac.Equal([]byte(token[dot+1:]), []byte(base64.RawURLEncoding.EncodeToString(signature)))
}
