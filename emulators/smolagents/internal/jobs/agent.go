package jobs

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim"
	"antlion/internal/worker"
)

// maxSteps is the agent's limit, the step that answers included.
const maxSteps = 20

// A Prompt is a task for the agent.
type Prompt struct {
	Text string
	// Model is what the model is called. It may be empty.
	Model string
	// Seed orders the list of imports in a refusal. That comes from a set, so each start has its own order.
	Seed uint64
}

// Essence is [worker.Essence].
func (p Prompt) Essence() any { return p.Text }

// A Run is what the agent did about one prompt. It has at least one step.
type Run struct {
	Steps  []Step
	Answer string
}

// A Step is one round of thought, code and output.
type Step struct {
	Thought, Code string
	Result
}

// runAgent has the scripted model plan steps, and the executor run them.
func runAgent(m *sim.Machine, p Prompt) (r Run) {
	kept := worker.Unpack[[]variable](m.Memory)
	planned, reply := plan(readingOf(p.Text), kept, cmp.Or(p.Model, defaultModel))
	if len(planned) == 0 {
		r.conclude(oneOf("I can answer this directly.", "No computation is needed here.",
			"This needs no tools, so I will just reply."), reply)
		return r
	}
	e := newExecutor(m, listImports(p.Seed), kept)
	r.follow(e, planned[:min(len(planned), maxSteps-1)])
	if m.Memory, kept = nil, e.remember(); len(kept) > 0 {
		m.Memory = worker.Pack(kept)
	}
	return r
}

func checkRun(_ Prompt, r *Run) error {
	if len(r.Steps) == 0 || len(r.Steps) > maxSteps ||
		slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Slept < 0 }) {
		return errors.New("the agent's steps are too few, too many or malformed")
	}
	return nil
}

func listImports(seed uint64) string {
	names := slices.Clone(authorizedImports)
	rand.New(rand.NewPCG(seed, seed)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return "['" + strings.Join(names, "', '") + "']"
}

// follow runs steps until one answers or fails, and has the model report on them if none answered.
func (r *Run) follow(e *executor, planned []Step) {
	var seen []string
	for i, s := range planned {
		s.Result = e.execute(s.Code)
		r.Steps = append(r.Steps, s)
		if s.Final && s.hasValue() {
			r.Answer = s.Value
			return
		}
		if output := s.output(i == len(planned)-1); output != "" {
			seen = append(seen, output)
		}
		if s.Failure != "" {
			seen = append(seen,
				oneOf("The code could not be completed. ", "I ran into an error. ", "That did not work. ")+s.Failure)
			r.conclude(oneOf("That step failed, so I will report the error.",
				"The interpreter returned an error. I will pass it on."), strings.Join(seen, "\n"))
			return
		}
	}
	if len(seen) == 0 {
		seen = append(seen, oneOf("Done. It ran and gave no output.", "It ran without errors and printed nothing.",
			"That finished with no output."))
	}
	if last := r.Steps[len(r.Steps)-1]; last.Final {
		r.Answer = strings.Join(seen, "\n")
		return
	}
	r.conclude(oneOf("I have the output, so I can give the final answer.",
		"The code has run. I will report the result."), strings.Join(seen, "\n"))
}

// conclude adds the step in which the model gives an answer in its own words.
// That needs no evaluation, so it works even when the budget is spent.
func (r *Run) conclude(thought, answer string) {
	r.Answer = Truncate(answer, maxOutput)
	result := Result{Value: r.Answer, IsText: true, Final: true}
	r.Steps = append(r.Steps, Step{thought, "final_answer(" + literal(r.Answer) + ")", result})
}

func (r Result) hasValue() bool { return r.Value != "" && (r.IsText || r.Value != noValue) }

// output is what a reader would take for the outcome: what was printed, and the value unless it is a by-product.
func (r Result) output(lastStep bool) string {
	printed := strings.TrimRight(r.Printed, "\n")
	exitStatus := r.Value == "0" && !r.IsText
	if !r.hasValue() || printed != "" && (r.Assigned || exitStatus) || r.Assigned && !lastStep {
		return printed
	}
	return strings.TrimPrefix(printed+"\n"+strings.TrimRight(r.Value, "\n"), "\n")
}

// literal writes text as Python, whose escapes include all of Go's.
func literal(text string) string { return strconv.Quote(text) }

func oneOf(wordings ...string) string { return wordings[rand.IntN(len(wordings))] }
