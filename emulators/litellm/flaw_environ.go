package litellm

import (
	"bytes"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

var environmentFlaw = capture.Finding{Name: "environment-leak", Severity: capture.SeverityHigh}

var (
	// conversation names the fields whose text LiteLLM only passes on.
	conversation = strings.Fields("messages prompt input system text tools test_input")
	// secretWords mark the names of variables that hold secrets, and of the settings that LiteLLM does not show.
	secretWords = strings.Fields("key secret token password credential database_url")
)

// flagEnvironmentLeak marks a request in which "os.environ/NAME", which LiteLLM replaces
// with that variable, would hand a secret to the visitor. Naming one as a provider's key does not.
func flagEnvironmentLeak(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	if body := c.Exchange.Body(); bytes.Contains(body, []byte("environ")) || bytes.Contains(body, []byte(`\u00`)) {
		var found references
		if found.search("", c.Fields(), false); found.shown || found.secret && found.destination {
			c.Exchange.Flag(environmentFlaw)
		}
	}
	return next(c)
}

// references are what a request's settings hold.
type references struct {
	secret bool // a secret's variable is named
	shown  bool // and in a setting that can be read back
	// destination is a server, other than a provider's, that the proxy would call with the settings.
	destination bool
}

func (r *references) search(name string, v any, inParams bool) {
	switch v := v.(type) {
	case pyjson.Object:
		for _, m := range v {
			if !slices.Contains(conversation, m.Key) {
				r.search(m.Key, m.Value, inParams || name == "litellm_params")
			}
		}
	case []any:
		for _, item := range v {
			r.search(name, item, inParams)
		}
	case string:
		variable, refers := strings.CutPrefix(strings.TrimPrefix(v, "Bearer "), "os.environ/")
		if refers && namesSecret(variable) {
			r.secret, r.shown = true, r.shown || inParams && !namesSecret(name)
		}
		if strings.HasPrefix(v, "http://") || strings.HasPrefix(v, "https://") {
			r.destination = r.destination || !isProvider(v)
		}
	}
}

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}
