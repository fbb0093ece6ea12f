package agenta

import (
	"strings"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta/internal/jobs"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
)

const (
	personaName = "agenta"
	// apiKeyToken is the honeytoken that the decoy accepts.
	apiKeyToken = "AGENTA_API_KEY"
)

// Persona describes the decoy.
var Persona = emulators.Persona{
	Name: personaName, Title: "Agenta", Port: 8000, New: New,
	Probe:     emulators.Probe{Product: "Agenta", Path: "/api/health", Reply: `{"status":"ok"}`},
	Container: container,
	Tokens: []honeytoken.Format{
		{Name: "AGENTA_AUTH_KEY", Alphabet: honeytoken.Hexadecimal, Length: 48},
		{Name: "AGENTA_CRYPT_KEY", Alphabet: honeytoken.Hexadecimal, Length: 64},
		{Name: apiKeyToken, InstallPrefix: true, Alphabet: honeytoken.Hexadecimal, Length: 64},
	},
	Jobs:        []worker.Offering{jobs.RunCode, jobs.RunSimple, jobs.ProbeJinja},
	Identifiers: func(secret []byte, o emulators.Options) []string { return Identifiers(secret, o.Apps) },
	Endpoints:   []capture.Endpoint{capture.EndpointEvaluator, endpointTemplate},
	Recognise:   recognise,
	Sample: func(emulators.Options) string {
		return `/api/evaluators/auto_custom_code_run/run -H 'Content-Type: application/json'` +
			` -d '{"settings": {"code": "import os\nos.system(\"id\")"}}'`
	},
	Demo: campaigns,
}

// A worker never reaches main, so this cannot wait for it.
func init() { Persona.Offer() }

// Identifiers returns the names and ids by which a visitor could tell the
// install that has this secret and these apps from any other.
func Identifiers(secret []byte, apps []string) []string {
	p := &platform{keys: keyring{secret}}
	p.owner = newOwner(p.keys)
	_, domain, _ := strings.Cut(p.owner.Email, "@")
	ids := []string{
		p.owner.ID.String(), p.owner.UID.String(), domain, p.keys.keyID(),
		p.scopeID("organization"), p.scopeID("workspace"), p.scopeID("project"),
	}
	for _, app := range append(p.installedApps(nil), p.installedApps(apps)...) {
		ids = append(ids, app.ID.String())
	}
	return ids
}
