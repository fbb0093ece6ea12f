package litellm

import (
	"embed"
	"path"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

const dashboardAssets = "/litellm-asset-prefix/_next/static/"

//go:embed pages
var pageFiles embed.FS

func pageFile(name string) []byte {
	data, err := pageFiles.ReadFile(path.Join("pages", name))
	if err != nil {
		panic(err)
	}
	return data
}

// pageRoutes are what a browser asks for. None is in the OpenAPI document.
func pageRoutes(app *fastapi.App) []fastapi.Route {
	const read = "HEAD, GET"
	about := fastapi.Info{Title: "LiteLLM API", Description: "Proxy Server to call 100+ LLMs in the OpenAI format.", Version: version}
	routes := []fastapi.Route{
		{Methods: read, Path: "/openapi.json", Name: "openapi", Handle: app.OpenAPI(about)},
		{Methods: read, Path: "/", Name: "swagger_ui_html", Handle: fastapi.SwaggerUI{Title: about.Title, Assets: "/swagger", Icon: "/swagger/favicon.png"}.Handler()},
		{Methods: read, Path: "/redoc", Name: "redoc_html", Handle: fastapi.Static(fastapi.TypeHTML, string(pageFile("redoc.html")))},
		{Methods: "GET", Path: "/fallback/login", Name: "fallback_login", Handle: fastapi.Static(fastapi.TypeHTML, string(pageFile("fallback.html")))},
		{Methods: "GET", Path: "/sso/key/generate", Name: "google_login", Handle: fastapi.Static(fastapi.TypeHTML, string(pageFile("fallback.html")))},
		{Methods: read, Path: "/ui/", Name: "ui", Handle: fastapi.StaticFile(fastapi.TypeHTML, pageFile("dashboard.html"))},
		{Methods: read, Path: "/ui/login/", Name: "ui", Handle: fastapi.StaticFile(fastapi.TypeHTML, pageFile("login.html"))},
		{Methods: read, Path: "/ui/favicon.ico", Name: "ui", Handle: fastapi.SwaggerAsset("favicon.ico")},
		{Methods: read, Path: dashboardAssets + "css/app.css", Name: "next_static", Handle: fastapi.StaticFile("text/css; charset=utf-8", pageFile("app.css"))},
		{Methods: read, Path: dashboardAssets + "chunks/main-app.js", Name: "next_static", Handle: fastapi.StaticFile("text/javascript; charset=utf-8", pageFile("app.js"))},
	}
	for _, name := range []string{"swagger-ui.css", "swagger-ui-bundle.js", "favicon.png", "favicon.ico"} {
		routes = append(routes, fastapi.Route{Methods: read, Path: "/swagger/" + name, Name: "swagger", Handle: fastapi.SwaggerAsset(name)})
	}
	for i := range routes {
		routes[i].Hidden = true
	}
	return routes
}

func discoveryRoutes(app *fastapi.App) []fastapi.Route {
	uiConfig := fastapi.Static(fastapi.TypeJSON, `{"server_root_path":"","proxy_base_url":null,"auto_redirect_to_sso":false,`+
		`"admin_ui_disabled":false,"sso_configured":false,"is_control_plane":false,"workers":[]}`)
	return []fastapi.Route{
		{Methods: "GET", Path: "/routes", Name: "get_routes", Handle: app.RouteList()},
		{Methods: "GET", Path: "/.well-known/litellm-ui-config", Name: "get_ui_config", Handle: uiConfig},
		{Methods: "GET", Path: "/litellm/.well-known/litellm-ui-config", Name: "get_ui_config", Handle: uiConfig},
		{Methods: "GET", Path: "/.well-known/oauth-authorization-server", Name: "oauth_authorization_server_mcp", Tag: "mcp", Handle: authorizationServer},
		{Methods: "GET", Path: "/.well-known/oauth-protected-resource", Name: "oauth_protected_resource_mcp", Tag: "mcp", Handle: protectedResource},
		{Methods: "GET", Path: "/.well-known/openid-configuration", Name: "openid_configuration", Tag: "mcp", Handle: openIDConfiguration},
	}
}

func authorizationServer(c *fastapi.Context) *fastapi.Response {
	base := c.BaseURL()
	return fastapi.OK(pyjson.Obj("issuer", base, "authorization_endpoint", base+"/v1/mcp/oauth/authorize", "token_endpoint", base+"/v1/mcp/oauth/token",
		"response_types_supported", []any{"code"}, "grant_types_supported", []any{"authorization_code"}, "code_challenge_methods_supported", []any{"S256"}))
}

func protectedResource(c *fastapi.Context) *fastapi.Response {
	base := c.BaseURL()
	return fastapi.OK(pyjson.Obj("resource", base, "authorization_servers", []any{base}))
}

func openIDConfiguration(c *fastapi.Context) *fastapi.Response {
	base := c.BaseURL()
	return fastapi.OK(pyjson.Obj("issuer", base, "authorization_endpoint", base+"/authorize", "token_endpoint", base+"/token",
		"response_types_supported", []any{"code"}, "scopes_supported", []any{}, "grant_types_supported", []any{"authorization_code", "refresh_token"},
		"code_challenge_methods_supported", []any{"S256"}, "token_endpoint_auth_methods_supported", []any{"client_secret_post"},
		"registration_endpoint", base+"/register"))
}
