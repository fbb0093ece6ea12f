package litellm

import (
	"encoding/base64"
	"net/http"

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

// signIn adds to welcome the cookie that carries a day's admin key, or refuses.
func (p *proxy) signIn(c *fastapi.Context, username, password string, welcome *fastapi.Response) (*fastapi.Response, error) {
	if password != "" {
		c.Exchange.Offer(capture.Credential{Kind: "password", Username: username, Secret: password})
	}
	accepted := p.options.AnyKey && password != "" || p.isMasterKey(password) ||
		p.sandbox.Tokens.Name(password) == passwordToken
	if username != "admin" || !accepted {
		return proxyError(http.StatusUnauthorized, "auth_error", "invalid_credentials",
			"Invalid credentials used to access UI.\nCheck 'UI_USERNAME', 'UI_PASSWORD' in .env file"), nil
	}
	key, _, err := p.issueKey(c, pyjson.Obj("user_id", adminID, "team_id", dashboardTeam, "duration", "24h"))
	claims := fastapi.OK(pyjson.Obj("user_id", adminID, "key", key, "user_email", nil, "user_role", adminRole, "login_method", "username_password",
		"premium_user", false, "auth_header_name", "Authorization", "disabled_non_admin_personal_key_creation", false, "server_root_path", "")).Body
	welcome.Header.Add("set-cookie", "token="+p.sessionToken(c, claims)+"; Path=/; SameSite=lax")
	return welcome, err
}

// sessionToken is a JWT under the master key that the visitor can steal. Only the browser reads it.
func (p *proxy) sessionToken(c *fastapi.Context, claims []byte) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(claims)
	return signed + "." + encode(mint.MAC([]byte(p.sandbox.Token(c.Exchange, masterKeyToken)), []byte(signed)))
}
