package litellm

import (
	"net/url"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

// The flaws that are known by the form of a request.
var (
	mcpCommandFlaw = capture.Finding{Name: "mcp-command", CVE: "CVE-2026-42271", Severity: capture.SeverityCritical}
	hostFlaw       = capture.Finding{Name: "host-auth-bypass", CVE: "CVE-2026-48710", Severity: capture.SeverityHigh}
	sqlFlaw        = capture.Finding{Name: "key-sql-injection", CVE: "CVE-2026-42208", Severity: capture.SeverityHigh}
	configFlaw     = capture.Finding{Name: "config-takeover", CVE: "CVE-2026-35029", Severity: capture.SeverityHigh}
	templateFlaw   = capture.Finding{Name: "prompt-template-injection", CVE: "CVE-2026-42203", Severity: capture.SeverityHigh}
	apiBaseFlaw    = capture.Finding{Name: "api-base-ssrf", CVE: "CVE-2024-6587", Severity: capture.SeverityHigh}
	keyRoutesFlaw  = capture.Finding{Name: "key-route-escalation", CVE: "CVE-2026-47101", Severity: capture.SeverityHigh}
	userRoleFlaw   = capture.Finding{Name: "user-role-escalation", CVE: "CVE-2026-47102", Severity: capture.SeverityHigh}
	newAdmin       = capture.Finding{Name: "admin-creation", Severity: capture.SeverityHigh}
)

var (
	// providerHosts already have the operator's keys, so naming one steals nothing.
	providerHosts = []string{"api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com"}
	// ordinaryRoutes are the routes, less "/v1", and groups of routes that any key may use.
	ordinaryRoutes = strings.Fields(`llm_api_routes openai_routes anthropic_routes info_routes
		/chat/completions /completions /embeddings /messages /responses /models /model/info /key/info /health`)
)

func (p *proxy) flawRoutes() []fastapi.Route {
	return []fastapi.Route{
		{
			Methods: "POST", Path: "/mcp-rest/test/connection", Name: "test_connection", Tag: "mcp",
			Capture: captureMCPCommand, Auth: p.authenticate, Body: mcpRequest, Handle: p.testMCPServer,
		},
		{
			Methods: "POST", Path: "/mcp-rest/test/tools/list", Name: "test_tools_list", Tag: "mcp",
			Capture: captureMCPCommand, Auth: p.authenticate, Body: mcpRequest, Handle: p.testMCPServer,
		},
		{
			Methods: "POST", Path: "/config/update", Name: "update_config", Hidden: true,
			Capture: flagConfig, Auth: p.authenticate, Body: configRequest, Handle: p.updateConfig,
		},
		{
			Methods: "POST", Path: "/prompts/test", Name: "test_prompt", Tag: "Prompt Management",
			Capture: capturePrompt, Auth: p.authenticate, Body: promptRequest, Handle: p.testPrompt,
		},
	}
}

// flagRoute marks an attack on the route itself. Code that comes with it then
// brings no CVE of another route or product along.
func flagRoute(c *fastapi.Context, flaw capture.Finding) {
	c.Exchange.SetEndpoint(capture.EndpointProxyFlaw)
	c.Exchange.Flag(flaw)
}

// flagAPIBase marks a model call that asks for the provider's key to be sent elsewhere.
func flagAPIBase(c *fastapi.Context) {
	for _, name := range []string{"api_base", "base_url"} {
		if base := strings.TrimSpace(c.Fields().Text(name)); base != "" && !isProvider(base) {
			flagRoute(c, apiBaseFlaw)
		}
	}
}

func isProvider(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.Contains(providerHosts, u.Host)
}

// flagEscalation marks a key that asks for more than the model routes, and a user made an administrator.
func (p *proxy) flagEscalation(c *fastapi.Context) error {
	fields := c.Fields()
	switch {
	case strings.HasPrefix(c.Path, "/key/"):
		if slices.ContainsFunc(fields.List("allowed_routes"), isPrivilegedRoute) {
			flagRoute(c, keyRoutesFlaw)
		}
	case !slices.ContainsFunc(append([]any{fields, fields.Get("user_updates")}, fields.List("users")...), makesAdmin):
	case strings.HasSuffix(c.Path, "update"):
		flagRoute(c, userRoleFlaw)
	default:
		flagRoute(c, newAdmin)
	}
	return nil
}

func isPrivilegedRoute(v any) bool {
	route, _ := v.(string)
	return route != "" && !slices.Contains(ordinaryRoutes, strings.TrimPrefix(route, "/v1"))
}

func makesAdmin(v any) bool {
	user, _ := v.(pyjson.Object)
	return strings.Contains(user.Text("user_role"), "admin")
}
