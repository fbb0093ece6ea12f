package litellm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
)

// routeTable is only looked up in, so its handlers need no proxy.
var routeTable = sync.OnceValue(new(proxy).app)

// missingRoutes begin the paths, less "/v1", of the real proxy's routes that take a key and that the decoy lacks.
var missingRoutes = strings.Fields(`/responses /images/ /audio/ /moderations /rerank /v2/rerank /realtime /batches
	/files /fine_tuning/ /assistants /threads /vector_stores /messages/ /engines/ /openai/ /azure/ /anthropic/ /gemini/
	/bedrock/ /vertex_ai/ /cohere/ /mistral/ /v1beta/models /key/ /v2/key/ /user/new /user/available_ /team/ /v2/team/
	/organization/ /customer/ /budget/ /model/ /v2/model/ /model_group/ /spend/ /global/ /credentials /config/
	/get/config/ /invitation/ /cache/ /mcp/server /utils/ /health/test_connection /health/services`)

// recognise is the persona's Recognise.
func recognise(e *capture.Event) (keyAbuse bool, model string) {
	if len(e.Credentials) == 0 && e.Method != http.MethodPost {
		return false, ""
	}
	path, _, _ := strings.Cut(e.Target, "?")
	path = fastapi.Unquote(path)
	route, params := routeTable().Lookup(e.Method, path)
	switch {
	case route == nil:
		rest := strings.TrimPrefix(path, "/v1/")
		if !slices.ContainsFunc(missingRoutes, func(start string) bool {
			return strings.HasPrefix(path, start) || strings.HasPrefix(rest, start[1:])
		}) {
			return false, ""
		}
		model = modelInPath(path)
	case strings.HasSuffix(route.Path, "/login") && route.Methods == http.MethodPost:
		// The dashboard's password is the master key, and signing in makes a key.
		return offers(e, "password"), ""
	case route.Auth == nil:
		return false, ""
	default:
		model = cmp.Or(params.ByName("model"), params.ByName("model_id"))
	}
	if model == "" && len(e.Body) > 0 {
		model = modelInBody(capture.Content(e.Head, e.Body))
	}
	// A credential's kind is the scheme of an Authorization field, or else the name of its field or parameter.
	// Only Google's routes take a key in the query.
	return offers(e, keyFields...) || offers(e, "bearer", "basic") || isGoogles(path) && offers(e, "key"), model
}

// offers leaves out a value with a URL in it, which is a payload that a scanner puts in every field.
func offers(e *capture.Event, kinds ...string) bool {
	return slices.ContainsFunc(e.Credentials, func(c capture.Credential) bool {
		return slices.Contains(kinds, c.Kind) && c.Secret != "" && !strings.EqualFold(c.Secret, "Bearer") &&
			!strings.Contains(c.Secret, "://")
	})
}

func isGoogles(path string) bool {
	return strings.HasPrefix(path, "/gemini/") || strings.HasPrefix(path, "/v1beta/") || strings.Contains(path, ":")
}

// modelInPath reads the paths of Azure, Google and Bedrock.
func modelInPath(path string) string {
	for _, mark := range []string{"/deployments/", "/engines/", "/models/", "/bedrock/model/"} {
		if _, rest, found := strings.Cut(path, mark); found {
			model, _, _ := strings.Cut(rest, "/")
			return withoutGoogleMethod(model)
		}
	}
	return ""
}

// withoutGoogleMethod keeps any other colon, such as that of "llama3:8b".
func withoutGoogleMethod(model string) string {
	if name, method, _ := strings.Cut(model, ":"); strings.HasSuffix(method, "Content") || method == "countTokens" {
		return name
	}
	return model
}

// modelInBody reads a JSON object only as far as its model, which mostly comes first.
func modelInBody(body []byte) (model string) {
	if !bytes.Contains(body, []byte(`"model"`)) { // as most do not, and decoding is slow
		return ""
	}
	d := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	if open, _ := d.Token(); open != json.Delim('{') {
		return ""
	}
	for {
		var skipped json.RawMessage
		switch name, err := d.Token(); {
		case name == "model":
			_ = d.Decode(&model) // anything but a string names no model
			return model
		case err != nil || d.Decode(&skipped) != nil:
			return ""
		}
	}
}
