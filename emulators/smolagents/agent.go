package smolagents

import (
	"math/rand/v2"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/smolagents/internal/jobs"
	"antlion/internal/worker/sandbox"
)

// The model takes a while to begin, and then a little for each token.
const (
	firstTokenTime = 900 * time.Millisecond
	tokenTime      = 12 * time.Millisecond
	maxWritingTime = 2 * time.Second
)

// An agent has prompts answered in a worker, and says how long that should seem to take.
type agent struct {
	sandbox *sandbox.Sandbox
	model   string
	seed    uint64
	paced   bool
}

func newAgent(env emulators.Env) *agent {
	a := &agent{sandbox: env.Sandbox, seed: rand.Uint64(), paced: env.Pace}
	if len(env.Models) > 0 {
		a.model = env.Models[0]
	}
	return a
}

// A run is what the agent did about one prompt.
type run struct {
	steps  []step
	answer string
}

type step struct {
	jobs.Step
	// took is the duration that the chat shows, and wait is how much of it the visitor sits through.
	took, wait time.Duration
}

// modelOutput is the step as the model wrote it.
func (s step) modelOutput() string {
	return "Thought: " + s.Thought + "\nCode:\n```py\n" + s.Code + "\n```"
}

// run does not delay the reply: it is for the caller to spend each step's wait.
func (a *agent) run(x *capture.Exchange, prompt string) (run, error) {
	before := x.ReplyTime()
	done, err := jobs.RunAgent.Run(a.sandbox, x, jobs.Prompt{Text: prompt, Model: a.model, Seed: a.seed})
	sleep := x.ReplyTime().Sub(before)
	x.Delay(-sleep)
	r := run{answer: done.Answer}
	for _, s := range done.Steps {
		// Gradio shows the steps in a later request, but this is the one that took the tokens.
		x.Leave(capture.Trace{Tokens: a.sandbox.Tokens.Find(s.Printed + "\n" + s.Value + "\n" + s.Failure)})
		r.steps = append(r.steps, step{Step: s})
	}
	a.schedule(r.steps, sleep)
	return r, err
}

// schedule times the steps. Together they sleep no longer than the sandbox allowed.
func (a *agent) schedule(steps []step, sleep time.Duration) {
	for i := range steps {
		s := &steps[i]
		tokens := len(s.modelOutput()) / bytesPerToken
		thinking := fastapi.Jitter(firstTokenTime + min(time.Duration(tokens)*tokenTime, maxWritingTime))
		s.took, s.wait = thinking+s.Slept, min(s.Slept, sleep)
		sleep -= s.wait
		if a.paced {
			s.wait += thinking
		}
	}
}
