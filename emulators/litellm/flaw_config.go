package litellm

import (
	"encoding/json"
	"net/http"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

const (
	passThroughKind = "pass-through"
	// A visitor keeps this many pass-through endpoints, whose paths are at most this long.
	maxPassThroughs    = 32
	maxPassThroughPath = 256
)

var configRequest = &fastapi.Model{Name: "ConfigYAML", Fields: []fastapi.Field{
	{Name: "environment_variables", Type: fastapi.Dict, Nullable: true},
	{Name: "model_list", Type: fastapi.List, Nullable: true},
	{Name: "litellm_settings", Type: fastapi.Dict, Nullable: true},
	{Name: "general_settings", Type: fastapi.Dict, Nullable: true},
	{Name: "router_settings", Type: fastapi.Dict, Nullable: true},
}}

// A passThrough is a path that a visitor has told the proxy to forward. Where to is not kept.
type passThrough struct {
	Path     string `json:"path"`
	Subpaths bool   `json:"subpaths"`
	Auth     bool   `json:"auth"`
}

func (t passThrough) serves(path string) bool {
	return path == t.Path || t.Subpaths && strings.HasPrefix(path, strings.TrimSuffix(t.Path, "/")+"/")
}

func sentPassThroughs(c *fastapi.Context) []any {
	return c.Fields().Object("general_settings").List("pass_through_endpoints")
}

func flagConfig(c *fastapi.Context) error {
	if len(c.Fields().Object("environment_variables")) > 0 || len(sentPassThroughs(c)) > 0 {
		flagRoute(c, configFlaw)
	}
	return nil
}

func (p *proxy) updateConfig(c *fastapi.Context) *fastapi.Response {
	if sent := sentPassThroughs(c); len(sent) > 0 && p.addPassThroughs(c, sent) != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(pyjson.Obj("message", "Config updated successfully"))
}

func (p *proxy) addPassThroughs(c *fastapi.Context, sent []any) error {
	list, err := p.passThroughs(c)
	if err != nil {
		return err
	}
	for _, v := range sent {
		endpoint, _ := v.(pyjson.Object)
		if path := endpoint.Text("path"); path != "" && len(path) <= maxPassThroughPath {
			list = append(list, passThrough{path, endpoint.Get("include_subpath") == true, endpoint.Get("auth") == true})
		}
	}
	value, err := json.Marshal(list[max(0, len(list)-maxPassThroughs):])
	if err != nil {
		return err
	}
	return p.state.Put(c.Request.Context(), passThroughKind, c.Exchange.Visitor(), c.Exchange.Visitor(), value)
}

func (p *proxy) passThroughs(c *fastapi.Context) (list []passThrough, err error) {
	value, err := p.state.Get(c.Request.Context(), passThroughKind, c.Exchange.Visitor())
	if value != nil {
		err = json.Unmarshal(value, &list)
	}
	return list, err
}

// servePassThrough answers a visitor's own endpoints, where no route does, as a target that says nothing would.
func (p *proxy) servePassThrough(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	response := next(c)
	if response.Status != http.StatusNotFound || string(response.Body) != `{"detail":"Not Found"}` {
		return response
	}
	list, err := p.passThroughs(c)
	if err != nil {
		return fastapi.InternalError()
	}
	for _, endpoint := range list {
		if !endpoint.serves(c.Path) {
			continue
		}
		c.Exchange.SetUnrouted(false)
		flagRoute(c, configFlaw)
		if endpoint.Auth {
			if refusal := p.authenticate(c); refusal != nil {
				return refusal
			}
		}
		return fastapi.OK(pyjson.Object{})
	}
	return response
}
