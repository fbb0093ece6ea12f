package litellm

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/honeytoken"
	"antlion/internal/pyjson"
)

// authenticate lets the documented master key and any stolen one through, and
// refuses all else in LiteLLM's words.
func (p *proxy) authenticate(c *fastapi.Context) *fastapi.Response {
	// LiteLLM looks into the body first, and assumes that it is an object.
	if body, err := c.DecodedBody(); err == nil && body != nil && c.Fields() == nil && !strings.Contains(c.MediaType(), "form") {
		return fastapi.InternalError()
	}
	key, offered := offeredKey(c)
	switch {
	case key == masterKey || p.sandbox.Tokens.Name(key) == honeytoken.LiteLLMMasterKey:
		return nil
	case !offered:
		return authError("auth_error", "None", "No api key passed in.")
	case key == "":
		return authError("auth_error", "None", "Malformed API Key passed in. Ensure Key has `Bearer ` prefix.")
	case !strings.HasPrefix(key, "sk-"):
		return authError("auth_error", "None", "LiteLLM Virtual Key expected. Received="+mask(key)+", expected to start with 'sk-'.")
	}
	return authError("token_not_found_in_db", "key", fmt.Sprintf(
		"Invalid proxy server token passed. Received API Key = sk-...%s, Key Hash (Token) =%x. "+
			"Unable to find token in cache or `LiteLLM_VerificationTokenTable`", lastFour(key), sha256.Sum256([]byte(key))))
}

// offeredKey returns the key in the first of the fields that LiteLLM reads. It
// is empty if Authorization lacks a scheme.
func offeredKey(c *fastapi.Context) (key string, offered bool) {
	for _, name := range []string{"x-litellm-api-key", "Authorization", "API-Key", "x-api-key", "x-goog-api-key", "Ocp-Apim-Subscription-Key"} {
		value, _ := c.RequestHeader(name)
		if value == "" {
			continue
		}
		scheme, rest, _ := strings.Cut(value, " ")
		hasScheme := scheme == "Bearer" || scheme == "bearer" || scheme == "Basic"
		switch {
		case hasScheme && (name == "Authorization" || name == "x-litellm-api-key"):
			return rest, true
		case name == "Authorization":
			return "", true
		}
		return value, true
	}
	return "", false
}

func mask(key string) string {
	chars := []rune(key)
	if len(chars) <= 8 {
		return "****"
	}
	return string(chars[:4]) + "****" + lastFour(key)
}

func lastFour(key string) string {
	chars := []rune(key)
	return string(chars[max(0, len(chars)-4):])
}

func authError(kind, param, message string) *fastapi.Response {
	return fastapi.JSON(http.StatusUnauthorized, pyjson.Obj("error",
		pyjson.Obj("message", "Authentication Error, "+message, "type", kind, "param", param, "code", "401")))
}
