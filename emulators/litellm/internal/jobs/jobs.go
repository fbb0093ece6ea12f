// Package jobs is the part of the LiteLLM decoy that interprets what visitors send. It runs only in workers.
package jobs

import (
	"antlion/internal/sim"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

// Version is the release of LiteLLM that the decoy claims to be.
const Version = "1.82.6"

// A Deployment is a model as the proxy's own modules know it.
type Deployment struct{ Name, Upstream, ID string }

// A Request is a JSON body, for the proxy that has these deployments.
type Request struct {
	Deployments []Deployment
	Body        []byte
}

var (
	// TestGuardrail answers /guardrails/test_custom_code. The reply is nil for a 500.
	TestGuardrail = sandbox.NewProgram("test guardrail", testGuardrail, nil)
	// RunGuardrails loads stored guardrails, and may apply them.
	RunGuardrails = sandbox.NewProgram("run guardrails", runGuardrails, nil)
	// RenderPrompt reads and renders the dotprompt in a request to /prompts/test.
	RenderPrompt = sandbox.NewProgram("render prompt", renderPrompt, nil)
	// StartProcess runs a command line, and reports whether it came to its end.
	StartProcess = sandbox.NewProgram("start process", func(m *sim.Machine, command string) bool {
		_, finished := m.Shell(command)
		return finished
	}, nil)

	// AttacksTemplate reports whether a prompt tries to get out of its template.
	AttacksTemplate = worker.NewJob("judge prompt", attacksTemplate, nil)
	// ReadKey says what an API key does to the SQL that it is pasted into.
	ReadKey = worker.NewJob("read key", readKey, checkInjection)
	// Reply is the scripted model.
	Reply = worker.NewJob("reply to prompt", replyTo, checkReply)
)
