package litellm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

const (
	adminRole = "proxy_admin"
	adminID   = "default_user_id"
	// callerSlot is where authenticate leaves its finding on the context.
	callerSlot = "caller"
)

// A caller is whoever a request's key belongs to.
type caller struct {
	hash, userID, role string
	// owner is the visitor whose keys and users the caller sees. A generated key takes its maker's along.
	owner string
	// key is the row of a generated key, and nil for a master key.
	key pyjson.Object
}

// callerOf returns who passed authenticate, or nobody.
func callerOf(c *fastapi.Context) caller {
	if who, ok := c.Get(callerSlot); ok {
		return who.(caller)
	}
	return caller{owner: c.Exchange.Visitor()}
}

// isAdmin reports whether the request passed authenticate with a master key or an admin's key.
func (p *proxy) isAdmin(c *fastapi.Context) bool { return callerOf(c).role == adminRole }

// isMasterKey knows the operator's keys, or else the documented one, and any stolen one.
func (p *proxy) isMasterKey(key string) bool {
	return slices.Contains(p.options.Keys, key) || len(p.options.Keys) == 0 && key == masterKey ||
		p.sandbox.Tokens.Name(key) == masterKeyToken
}

// authenticate lets master keys and generated ones through, and refuses all else in LiteLLM's words.
func (p *proxy) authenticate(c *fastapi.Context) *fastapi.Response {
	if refusal, decided := attackOnAuth(c); decided {
		return refusal
	}
	// LiteLLM looks into the body first, and assumes that it is an object.
	if body, err := c.DecodedBody(); err == nil && body != nil && c.Fields() == nil && !strings.Contains(c.MediaType(), "form") {
		return fastapi.InternalError()
	}
	key, offered := offeredKey(c)
	switch {
	case !offered:
		return authError("auth_error", "None", "No api key passed in.")
	case key == "":
		return authError("auth_error", "None", "Malformed API Key passed in. Ensure Key has `Bearer ` prefix.")
	}
	c.Exchange.Accept(capture.Credential{Secret: key})
	who := caller{hash: hashKey(key), userID: adminID, role: adminRole, owner: c.Exchange.Visitor()}
	if !p.isMasterKey(key) {
		switch holder, err := p.keyHolder(c, who.hash); {
		case err != nil:
			return fastapi.InternalError()
		case holder.key != nil:
			c.Set(callerSlot, holder)
			return holder.checkKey(c)
		case !p.options.AnyKey:
			return refuseKey(key)
		}
	}
	c.Set(callerSlot, who)
	return nil
}

// keyHolder finds the caller behind a generated key. Its key is nil if there is none.
func (p *proxy) keyHolder(c *fastapi.Context, hash string) (caller, error) {
	owner, err := p.state.Get(c.Request.Context(), keyOwners, hash)
	if owner == nil {
		return caller{}, err
	}
	who := caller{hash: hash, owner: string(owner)}
	if who.key, err = p.table(c, keyRows, who.owner).get(hash); err != nil {
		return caller{}, err
	}
	who.userID = who.key.Text("user_id")
	user, err := p.findUser(c, who.owner, who.userID)
	who.role = user.Text("user_role")
	return who, err
}

// checkKey applies a generated key's own restrictions.
func (who caller) checkKey(c *fastapi.Context) *fastapi.Response {
	now := c.Exchange.Time().UTC()
	if expiry, err := time.Parse(time.RFC3339, who.key.Text("expires")); err == nil && expiry.Before(now) {
		const layout = "2006-01-02 15:04:05.000000+00:00"
		return proxyError(http.StatusBadRequest, "expired_key", who.key.Text("key_name"), "Authentication Error - Expired Key. Key Expiry time "+
			expiry.Format(layout)+" and current time "+now.Format(layout))
	}
	if fastapi.Bool(who.key.Get("blocked")) {
		return authError("auth_error", "None", "Key is blocked. Update via `/key/unblock` if you're admin.")
	}
	if routes := who.key.List("allowed_routes"); len(routes) > 0 && !who.granted(c.Path) {
		return proxyError(http.StatusForbidden, "auth_error", "None",
			"Virtual key is not allowed to call this route. Only allowed to call routes: "+listRepr(routes)+". Tried to call route: "+c.Path)
	}
	return nil
}

// granted reports whether the key's allowed_routes cover a path.
func (who caller) granted(path string) bool {
	managing := strings.HasPrefix(path, "/key/") || strings.HasPrefix(path, "/user/")
	return slices.ContainsFunc(who.key.List("allowed_routes"), func(v any) bool {
		switch route, _ := v.(string); route {
		case "llm_api_routes", "openai_routes":
			return !managing
		case "management_routes":
			return managing
		case "info_routes":
			return strings.HasSuffix(path, "/info") || strings.HasSuffix(path, "/list") || strings.HasSuffix(path, "/models")
		default:
			return matchesWildcard(route, path) || route != "" && strings.HasPrefix(path, route+"/")
		}
	})
}

func matchesWildcard(pattern, name string) bool {
	prefix, wild := strings.CutSuffix(pattern, "*")
	return pattern == name || wild && strings.HasPrefix(name, prefix)
}

// authenticateRole guards a management route, which is open to admins, to these
// roles, and to a key whose allowed_routes name it.
func (p *proxy) authenticateRole(roles ...string) fastapi.Handler {
	return func(c *fastapi.Context) *fastapi.Response {
		if refusal := p.authenticate(c); refusal != nil {
			return refusal
		}
		who := callerOf(c)
		if p.isAdmin(c) || slices.Contains(roles, who.role) || who.granted(c.Path) {
			return nil
		}
		return authError("auth_error", "None", "Only proxy admin can be used to generate, delete, update info for new keys/users/teams. Route="+
			c.Path+". Your role="+cmp.Or(who.role, "unknown")+". Your user_id="+cmp.Or(who.userID, "unknown"))
	}
}

func hashKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

func refuseKey(key string) *fastapi.Response {
	if !strings.HasPrefix(key, "sk-") {
		return authError("auth_error", "None", "LiteLLM Virtual Key expected. Received="+mask(key)+", expected to start with 'sk-'.")
	}
	return authError("token_not_found_in_db", "key", "Invalid proxy server token passed. Received API Key = sk-..."+lastFour(key)+
		", Key Hash (Token) ="+hashKey(key)+". Unable to find token in cache or `LiteLLM_VerificationTokenTable`")
}

// keyFields are those that LiteLLM reads a key from, in its order.
var keyFields = strings.Fields(
	"x-litellm-api-key authorization api-key x-api-key x-goog-api-key ocp-apim-subscription-key")

// offeredKey returns the key in the first of keyFields. It is empty if Authorization lacks a scheme.
func offeredKey(c *fastapi.Context) (key string, offered bool) {
	for _, name := range keyFields {
		value, _ := c.RequestHeader(name)
		if value == "" {
			continue
		}
		scheme, rest, _ := strings.Cut(value, " ")
		hasScheme := scheme == "Bearer" || scheme == "bearer" || scheme == "Basic"
		switch {
		case hasScheme && (name == "authorization" || name == "x-litellm-api-key"):
			return rest, true
		case name == "authorization":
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
	return proxyError(http.StatusUnauthorized, kind, param, "Authentication Error, "+message)
}

// proxyError is LiteLLM's ProxyException.
func proxyError(status int, kind, param, message string) *fastapi.Response {
	return fastapi.JSON(status, pyjson.Obj("error", pyjson.Obj("message", message, "type", kind, "param", param, "code", strconv.Itoa(status))))
}

// listRepr spells a list of names as Python does.
func listRepr(names []any) string {
	quoted := lists.Map(names, func(name any) string {
		text, _ := name.(string)
		return "'" + text + "'"
	})
	return "[" + strings.Join(quoted, ", ") + "]"
}
