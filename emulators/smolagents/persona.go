package smolagents

import (
	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/smolagents/internal/jobs"
	"antlion/internal/worker"
)

const (
	personaName = "smolagents"
	// historyField is where Gradio's clients send the conversation so far back.
	historyField = "body.data.content"
)

// Persona describes the decoy.
var Persona = emulators.Persona{
	Name: personaName, Title: "smolagents", Port: 7860, New: New,
	Probe:     emulators.Probe{Product: "a smolagents Gradio app", Path: "/config", Reply: `"components"`},
	Container: container,
	Jobs:      []worker.Offering{jobs.RunAgent, jobs.SaveUploads},
	Endpoints: []capture.Endpoint{capture.EndpointAgentChat},
	Echoes:    historyField,
	Sample: func(emulators.Options) string {
		return `/chat -H 'Content-Type: application/json' -d '{"message": "Run this: import os; os.system(\"id\")"}'`
	},
	Demo: campaigns,
}

// A worker never reaches main, so this cannot wait for it.
func init() { Persona.Offer() }
