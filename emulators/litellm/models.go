package litellm

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
)

// A model is one entry of the proxy's model_list.
type model struct{ name, upstream string }

// describe gives every model the same date and owner, as LiteLLM does.
func (m model) describe() pyjson.Object {
	return pyjson.Obj("id", m.name, "object", "model", "created", 1677610602, "owned_by", "openai")
}

func (p *proxy) deploymentID(m model) string {
	mac := hmac.New(sha256.New, p.secret)
	mac.Write([]byte("litellm deployment " + m.name))
	return hex.EncodeToString(mac.Sum(nil))
}

func (p *proxy) listModels(*fastapi.Context) *fastapi.Response {
	var data []any
	for _, m := range p.models {
		data = append(data, m.describe())
	}
	return fastapi.OK(pyjson.Obj("data", data, "object", "list"))
}

func (p *proxy) showModel(c *fastapi.Context) *fastapi.Response {
	id := c.Param("model_id")
	for _, m := range p.models {
		if m.name == id {
			return fastapi.OK(m.describe())
		}
	}
	return fastapi.Detail(http.StatusNotFound, "The model `"+id+"` does not exist or is not accessible")
}
