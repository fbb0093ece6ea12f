package agenta

import (
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

// installed returns something that the owner made a while after joining.
func (p *platform) installed(name, entryType string, after time.Duration) entry {
	made := p.owner.Joined.Add(after)
	id := timeOrdered(uuid.UUID(p.keys.derive(16, "installed "+entryType, name)), made)
	return entry{ID: id, Name: name, Type: entryType, Created: made, Updated: made}
}

// scopeID is the id of the install's one organization, workspace or project.
func (p *platform) scopeID(scope string) string {
	return p.installed(scope, "scope", time.Duration(p.keys.number(scope, uint64(50*time.Millisecond)))).ID.String()
}

func (p *platform) listProjects(*fastapi.Context) *fastapi.Response {
	return fastapi.OK([]any{pyjson.Obj("organization_id", nil, "organization_name", nil, "workspace_id", nil, "workspace_name", nil,
		"project_id", p.scopeID("project"), "project_name", "Default Project", "user_role", nil, "is_demo", nil)})
}

func (p *platform) listOrganizations(*fastapi.Context) *fastapi.Response {
	return fastapi.OK([]any{pyjson.Obj("id", p.scopeID("organization"), "name", "Organization", "owner", p.owner.ID.String(),
		"description", "", "type", "default", "workspaces", []any{p.scopeID("workspace")})})
}

func (p *platform) listWorkspaces(*fastapi.Context) *fastapi.Response {
	return fastapi.OK([]any{pyjson.Obj("id", p.scopeID("workspace"), "name", "Default", "description", "My Default Workspace", "type", "default")})
}

// verifyPermissions allows everything, as the open-source edition does.
func verifyPermissions(c *fastapi.Context) *fastapi.Response {
	return fastapi.OK(pyjson.Obj("effect", "allow", "credentials", caller(c).credentials))
}

// secrets are the vault's provider keys: the honeytokens that the visitor's host holds too.
func (p *platform) secrets(c *fastapi.Context) (secrets []any) {
	for _, provider := range []string{"OpenAI", "Anthropic"} {
		e := p.installed(provider, "secret", time.Duration(p.keys.number(provider, uint64(time.Hour))))
		key := p.sandbox.Token(c.Exchange, strings.ToUpper(provider)+"_API_KEY")
		secrets = append(secrets, pyjson.Obj("kind", "provider_key",
			"data", pyjson.Obj("kind", strings.ToLower(provider), "provider", pyjson.Obj("key", key)),
			"id", e.ID.String(), "header", pyjson.Obj("name", provider),
			"lifecycle", pyjson.Obj("created_at", pythonTime(e.Created), "updated_at", pythonTime(e.Updated))))
	}
	return secrets
}

func (p *platform) listSecrets(c *fastapi.Context) *fastapi.Response { return fastapi.OK(p.secrets(c)) }

func (p *platform) readSecret(c *fastapi.Context) *fastapi.Response {
	for _, secret := range p.secrets(c) {
		if secret.(pyjson.Object).Text("id") == c.Param("secret_id") {
			return fastapi.OK(secret)
		}
	}
	return fastapi.Detail(http.StatusNotFound, "Secret not found")
}
