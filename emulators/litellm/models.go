package litellm

import (
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

// A model is one entry of the proxy's model_list.
type model struct{ name, upstream string }

// modelsNamed gives each name a provider: the one before its slash, or else the likeliest.
func modelsNamed(names []string) (models []model) {
	if len(names) == 0 {
		names = []string{"gpt-4o", "gpt-4o-mini", "claude-3-5-sonnet"}
	}
	for _, name := range names {
		upstream := "openai/" + name
		switch {
		case strings.Contains(name, "/"):
			upstream = name
		case name == "claude-3-5-sonnet":
			upstream = "anthropic/claude-3-5-sonnet-20241022"
		case strings.HasPrefix(name, "claude"):
			upstream = "anthropic/" + name
		}
		models = append(models, model{name, upstream})
	}
	return models
}

// A modelFamily is what LiteLLM's price list says of a model. Prices are dollars a token.
type modelFamily struct {
	apiBase, persona    string
	input, output       float64
	maxInput, maxOutput int
}

func (m model) family() modelFamily {
	const openAI, chatGPT = "https://api.openai.com", "ChatGPT, a language model made by OpenAI"
	switch {
	case strings.Contains(m.upstream, "claude"):
		return modelFamily{"https://api.anthropic.com/v1/messages", "Claude, an AI assistant made by Anthropic", 3e-06, 1.5e-05, 200000, 8192}
	case strings.Contains(m.upstream, "embed"):
		return modelFamily{openAI, chatGPT, 2e-08, 0, 8191, 8191}
	case !strings.Contains(m.upstream, "gpt"):
		return modelFamily{openAI, m.name + ", a large language model", 1e-06, 3e-06, 128000, 8192}
	case strings.Contains(m.upstream, "-mini"):
		return modelFamily{openAI, chatGPT, 1.5e-07, 6e-07, 128000, 16384}
	}
	return modelFamily{openAI, chatGPT, 2.5e-06, 1e-05, 128000, 16384}
}

func (p *proxy) modelRoutes() []fastapi.Route {
	return tagged("model management", slices.Concat(
		alsoUnderV1(fastapi.Route{Methods: "GET", Path: "/models", Name: "model_list", Auth: p.authenticate, Handle: p.listModels}),
		alsoUnderV1(fastapi.Route{Methods: "GET", Path: "/models/{model_id}", Name: "model_info", Auth: p.authenticate, Handle: p.showModel}),
		alsoUnderV1(fastapi.Route{Methods: "GET", Path: "/model/info", Name: "model_info_v1", Auth: p.authenticate, Handle: p.modelInfo}),
	))
}

// describe gives every model the same date and owner, as LiteLLM does.
func (m model) describe() pyjson.Object {
	return pyjson.Obj("id", m.name, "object", "model", "created", 1677610602, "owned_by", "openai")
}

// params are the deployment's litellm_params, without the provider's key.
func (m model) params() pyjson.Object {
	return pyjson.Obj("use_in_pass_through", false, "use_litellm_proxy", false, "merge_reasoning_content_in_choices", false, "model", m.upstream)
}

func (p *proxy) deploymentID(m model) string {
	return hex.EncodeToString(mint.MAC(p.secret, []byte("litellm deployment "+m.name)))
}

func (who caller) mayUse(name string) bool {
	allowed := who.key.List("models")
	return len(allowed) == 0 || slices.ContainsFunc(allowed, func(v any) bool {
		pattern, _ := v.(string)
		return pattern == "all-proxy-models" || pattern == "all-team-models" || matchesWildcard(pattern, name)
	})
}

func (p *proxy) modelsFor(c *fastapi.Context) []model {
	return slices.DeleteFunc(slices.Clone(p.models), func(m model) bool { return !callerOf(c).mayUse(m.name) })
}

func (p *proxy) listModels(c *fastapi.Context) *fastapi.Response {
	return fastapi.OK(pyjson.Obj("data", fastapi.Array(lists.Map(p.modelsFor(c), model.describe)), "object", "list"))
}

func (p *proxy) showModel(c *fastapi.Context) *fastapi.Response {
	id := c.Param("model_id")
	for _, m := range p.modelsFor(c) {
		if m.name == id {
			return fastapi.OK(m.describe())
		}
	}
	return fastapi.Detail(http.StatusNotFound, "The model `"+id+"` does not exist or is not accessible")
}

func (p *proxy) modelInfo(c *fastapi.Context) *fastapi.Response {
	data := []any{}
	for _, m := range p.modelsFor(c) {
		provider, key, _ := strings.Cut(m.upstream, "/")
		f, mode := m.family(), "chat"
		if f.output == 0 {
			mode = "embedding"
		}
		data = append(data, pyjson.Obj("model_name", m.name, "litellm_params", m.params(), "model_info", pyjson.Obj(
			"id", p.deploymentID(m), "db_model", false, "key", key, "max_tokens", f.maxOutput, "max_input_tokens", f.maxInput,
			"max_output_tokens", f.maxOutput, "input_cost_per_token", f.input, "output_cost_per_token", f.output,
			"litellm_provider", provider, "mode", mode)))
	}
	return fastapi.OK(pyjson.Obj("data", data))
}
