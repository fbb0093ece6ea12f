package personas

import (
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/classify/signature"
)

func TestRecognise(t *testing.T) {
	const chat = `{"messages":[{"role":"user","content":"hi","model":"inner"}],"model":"gpt-4o"}`
	long := strings.Repeat("x", maxModel-1)
	for _, c := range []struct {
		request, credential, body string // "PERSONA METHOD TARGET" and "KIND SECRET"
		unrouted, abuse           bool
		model                     string
	}{
		{request: "litellm POST /v1/chat/completions", credential: "bearer sk-1234", body: chat,
			abuse: true, model: "gpt-4o"},
		{request: "litellm POST /chat/completions/", credential: "authorization guess", abuse: true},
		{request: "litellm POST /v1/chat/completions", body: chat, model: "gpt-4o"},
		{request: "litellm POST /v1/chat/completions", credential: "authorization Bearer"},
		{request: "litellm POST /v1/chat/completions", credential: "api_key sk-in-the-body"},
		{request: "litellm POST /v1/messages", credential: "x-api-key k", body: `{"model":"o1","me`,
			abuse: true, model: "o1"},
		{request: "litellm POST /v1/embeddings", body: `{"model":"` + long + `é"}`, model: long},
		{request: "litellm POST /v1/embeddings", body: `{"model":["a"]}`},
		{request: "litellm POST /openai/deployments/a%2Fb/chat/completions?api-version=1", credential: "api-key k",
			body: chat, abuse: true, model: "a/b"},
		{request: "litellm POST /v1beta/models/gemini-pro:generateContent?key=k", credential: "key k",
			abuse: true, model: "gemini-pro"},
		{request: "litellm POST /v1/responses", credential: "bearer k", body: chat, abuse: true, model: "gpt-4o"},
		{request: "litellm GET /v1/models", credential: "x-litellm-api-key k", abuse: true},
		{request: "litellm GET /v1/models/o1", credential: "bearer k", abuse: true, model: "o1"},
		{request: "litellm GET /v1/models", credential: "bearer ${jndi:ldap://192.0.2.1/a}"},
		{request: "litellm POST /key/generate", credential: "bearer k", abuse: true},
		{request: "litellm POST /team/new", credential: "bearer k", abuse: true},
		{request: "litellm GET /key/info?key=k", credential: "key k"},
		{request: "litellm GET /health/liveliness", credential: "bearer sk-1234"},
		{request: "litellm GET /.env", credential: "bearer sk-1234"},
		{request: "litellm POST /brand/new", credential: "bearer sk-1234", body: chat},
		{request: "litellm POST /v2/login", credential: "password sk-1234", abuse: true},
		{request: "litellm POST /login"},
		{request: "litellm GET /ui/", credential: "token eyJ.a.b"},
		{request: "agenta GET /api/apps", credential: "apikey a.b", abuse: true},
		{request: "agenta POST /api/api/keys", credential: "authorization a.b", abuse: true},
		{request: "agenta GET /api/testsets", credential: "apikey a.b", unrouted: true, abuse: true},
		{request: "agenta GET /api/brand/new", credential: "apikey a.b", unrouted: true},
		{request: "agenta GET /api/health", credential: "apikey a.b"},
		{request: "agenta GET /apps", credential: "apikey a.b"},
		{request: "agenta POST /api/keys", credential: "bearer eyJ.a.b"},
		{request: "agenta POST /api/auth/session/refresh", credential: "bearer abc.def.V2"},
		{request: "smolagents POST /chat", credential: "bearer sk-1234", body: chat},
		{request: "retired GET /", credential: "bearer sk-1234"},
	} {
		words := strings.Fields(c.request)
		e := capture.Event{Persona: words[0], Method: words[1], Target: words[2], Body: []byte(c.body),
			Unrouted: c.unrouted, KeyAbuse: !c.abuse, Model: "claimed"}
		if kind, secret, ok := strings.Cut(c.credential, " "); ok {
			e.Credentials = []capture.Credential{{Kind: kind, Secret: secret}}
		}
		if Recogniser(signature.Shipped())(&e); e.KeyAbuse != c.abuse || e.Model != c.model {
			t.Errorf("%s with %q: key abuse is %v, and the model %q", c.request, c.credential, e.KeyAbuse, e.Model)
		}
	}
}
