package litellm

import (
	"encoding/base64"
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/text/pyjson"
)

// dashboardTeam marks the keys of signed-in browsers, which the lists leave out.
const dashboardTeam = "litellm-dashboard"

func (p *proxy) loginRoutes() []fastapi.Route {
	return []fastapi.Route{
		{Methods: "POST", Path: "/login", Name: "login", Hidden: true, Handle: withDatabase(p.formLogin)},
		{Methods: "POST", Path: "/v2/login", Name: "login_v2", Hidden: true, Handle: withDatabase(p.jsonLogin)},
	}
}

func (p *proxy) formLogin(c *fastapi.Context) (*fastapi.Response, error) {
	parts, err := c.Form()
	if err != nil {
		return fastapi.Detail(http.StatusBadRequest, err.Error()), nil //nolint:nilerr // the visitor's fault is the reply
	}
	typed := map[string]string{}
	for _, part := range parts {
		typed[part.Name] = string(part.Data)
	}
	r := fastapi.Content(http.StatusSeeOther, "", nil)
	r.Header.Add("location", fastapi.Quote(dashboardURL(c), ":/?=[]"))
	return p.signIn(c, typed["username"], typed["password"], r)
}

func (p *proxy) jsonLogin(c *fastapi.Context) (*fastapi.Response, error) {
	if _, err := c.DecodedBody(); err != nil {
		return proxyError(http.StatusInternalServerError, "auth_error", "None", err.Error()), nil //nolint:nilerr // the visitor's fault is the reply
	}
	return p.signIn(c, c.Fields().Text("username"), c.Fields().Text("password"), fastapi.OK(pyjson.Obj("redirect_url", dashboardURL(c))))
}

func dashboardURL(c *fastapi.Context) string { return c.BaseURL() + "/ui/?login=success" }

// signIn adds to welcome the cookie that carries a day's key, or refuses.
func (p *proxy) signIn(c *fastapi.Context, username, password string, welcome *fastapi.Response) (*fastapi.Response, error) {
	if password != "" {
		c.Exchange.Offer(capture.Credential{Kind: "password", Username: username, Secret: password})
	}
	user, err := p.userWith(c, username, password)
	if user == nil {
		return proxyError(http.StatusUnauthorized, "auth_error", "invalid_credentials",
			"Invalid credentials used to access UI.\nCheck 'UI_USERNAME', 'UI_PASSWORD' in .env file"), err
	}
	c.Exchange.Accept(capture.Credential{Username: username, Secret: password})
	id := user.Get("user_id")
	key, _, err := p.issueKey(c, pyjson.Obj("user_id", id, "team_id", dashboardTeam, "duration", "24h"))
	claims := fastapi.OK(pyjson.Obj("user_id", id, "key", key, "user_email", user.Get("user_email"),
		"user_role", user.Get("user_role"), "login_method", "username_password",
		"premium_user", false, "auth_header_name", "Authorization", "disabled_non_admin_personal_key_creation", false, "server_root_path", "")).Body
	welcome.Header.Add("set-cookie", "token="+p.sessionToken(c, claims)+"; Path=/; SameSite=lax")
	return welcome, err
}

// userWith returns whom a name and password let in, or nil. It makes the user's owner the caller's.
func (p *proxy) userWith(c *fastapi.Context, name, password string) (pyjson.Object, error) {
	if name == "admin" && (p.options.AnyKey && password != "" || p.isMasterKey(password) ||
		p.sandbox.Tokens.Name(password) == passwordToken) {
		return blankUser(adminID, adminRole, nil), nil
	}
	email, hash := strings.ToLower(name), passwordHash(name, password)
	lastToSet, err := p.state.Get(c.Request.Context(), passwordOwners, hash)
	if lastToSet == nil {
		return nil, err
	}
	// The visitor's own comes first, since strangers often choose the same address and password.
	for _, owner := range []string{c.Exchange.Visitor(), string(lastToSet)} {
		row, err := p.table(c, passwordRows, owner).get(email)
		if err != nil {
			return nil, err
		}
		if row.Text("hash") == hash {
			c.Set(callerSlot, caller{owner: owner})
			return p.findUser(c, owner, row.Text("user_id"))
		}
	}
	return nil, nil
}

// setPassword lets a user who has an address sign in with it, from anywhere.
func (p *proxy) setPassword(c *fastapi.Context, user pyjson.Object, password string) error {
	email, owner := strings.ToLower(user.Text("user_email")), callerOf(c).owner
	if email == "" || password == "" {
		return nil
	}
	hash := passwordHash(email, password)
	row := pyjson.Obj("user_id", user.Get("user_id"), "hash", hash)
	if err := p.table(c, passwordRows, owner).put(email, row); err != nil {
		return err
	}
	c.Exchange.Made(capture.Credential{Username: email, Secret: password})
	return p.state.Put(c.Request.Context(), passwordOwners, hash, c.Exchange.Visitor(), []byte(owner))
}

// passwordHash is quick on purpose: the event holds the password anyway.
func passwordHash(email, password string) string {
	return hashKey(strings.ToLower(email) + "\x00" + password)
}

// sessionToken is a JWT under the master key that the visitor can steal. Only the browser reads it.
func (p *proxy) sessionToken(c *fastapi.Context, claims []byte) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(claims)
	return signed + "." + encode(mint.MAC([]byte(p.sandbox.Token(c.Exchange, masterKeyToken)), []byte(signed)))
}
