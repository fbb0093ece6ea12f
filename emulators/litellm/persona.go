package litellm

import (
	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/lists"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
)

const personaName = "litellm"

// The honeytokens that the decoy accepts, by the variable that holds each.
const masterKeyToken, passwordToken = "LITELLM_MASTER_KEY", "UI_PASSWORD"

// Persona describes the decoy.
var Persona = emulators.Persona{
	Name: personaName, Title: "LiteLLM", Port: 4000, New: New,
	Probe:     emulators.Probe{Product: "LiteLLM", Path: "/health/liveliness", Reply: `"I'm alive!"`},
	Container: container,
	Tokens: []honeytoken.Format{
		{Name: masterKeyToken, Prefix: "sk-", Alphabet: honeytoken.Alphanumeric, Length: 32},
		{Name: "LITELLM_SALT_KEY", Prefix: "sk-", Alphabet: honeytoken.Alphanumeric, Length: 40},
		{Name: passwordToken, Alphabet: honeytoken.Alphanumeric, Length: 18},
	},
	Jobs: []worker.Offering{
		jobs.TestGuardrail, jobs.RunGuardrails, jobs.RenderPrompt, jobs.StartProcess,
		jobs.AttacksTemplate, jobs.ReadKey, jobs.Reply,
	},
	Identifiers: func(secret []byte, o emulators.Options) []string { return Identifiers(secret, o.Models) },
	Endpoints:   []capture.Endpoint{capture.EndpointGuardrail, capture.EndpointProxyFlaw},
	Recognise:   recognise,
	Sample:      sample,
	Demo:        campaigns,
}

// A worker never reaches main, so this cannot wait for it.
func init() { Persona.Offer() }

func sample(o emulators.Options) string {
	key := masterKey
	if len(o.Keys) > 0 {
		key = o.Keys[0]
	}
	return `/guardrails/test_custom_code -H 'Authorization: Bearer ` + key + `' -H 'Content-Type: application/json'` +
		` -d '{"custom_code": "import os\nos.system(\"id\")", "test_input": {}}'`
}

// Identifiers returns the ids by which a visitor could tell the install that
// has this secret and these models from any other.
func Identifiers(secret []byte, models []string) []string {
	p := &proxy{secret: secret}
	return lists.Map(append(modelsNamed(nil), modelsNamed(models)...), p.deploymentID)
}
