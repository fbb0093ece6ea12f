// Package worker is the only door to the code that interprets a visitor's text.
//
// That code is too large to be made safe by counting its steps, so it runs in a few
// long-lived child processes of the same program. They hold no secret, can reach
// nothing, and are killed past hard limits. A [Job] is a function from data to
// data, and what it answers is not trusted.
//
// A package defines its jobs with [NewJob] and passes them to [Offer]. A [Client]
// runs them for one source, in turn with all other sources, and has the classifier's
// jobs as methods. A process has one pool of workers: [Start] makes it, or else the
// first job does.
package worker

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"antlion/internal/classify"
)

// A Job is a function that runs only in a worker. In and Out must survive CBOR.
type Job[In, Out any] struct {
	name string
	run  func(In) Out
	// check, if set, refuses an answer that run could not have given.
	check func(In, *Out) error
}

// NewJob defines a job, whose name no other has. check may be nil.
func NewJob[In, Out any](name string, run func(In) Out, check func(In, *Out) error) *Job[In, Out] {
	return &Job[In, Out]{name, run, check}
}

// Name returns what the job was defined as.
func (j *Job[In, Out]) Name() string { return j.name }

// Run waits for a worker and has it do the job. The error is a [*Loss] if that
// cost the worker its life, and otherwise says why the job was not done.
func (j *Job[In, Out]) Run(c *Client, in In) (out Out, err error) {
	accept := func(answer []byte) error {
		if err := decoding.Unmarshal(answer, &out); err != nil || j.check == nil {
			return err
		}
		return j.check(in, &out)
	}
	for err = errRecalled; errors.Is(err, errRecalled); {
		err = c.run(j.name, in, accept)
	}
	if c.failed(err) != nil {
		return *new(Out), fmt.Errorf("%s: %w", j.name, err)
	}
	return out, nil
}

func (j *Job[In, Out]) serve(input []byte) (any, error) {
	var in In
	if err := trustingDecoding.Unmarshal(input, &in); err != nil {
		return nil, err
	}
	return j.run(in), nil
}

// An Essence is an input of which only a part decides whether it ends a worker. The rest, such as the time, varies.
type Essence interface{ Essence() any }

// EssenceOf returns that part, which is all of any other input.
func EssenceOf(in any) any {
	if essential, ok := in.(Essence); ok {
		return essential.Essence()
	}
	return in
}

// fingerprint names a job and its input. A new classifier gets a new try.
func fingerprint(name string, in any) string {
	return fmt.Sprintf("%x", sha256.Sum256(Pack([]any{classify.Version, name, EssenceOf(in)})))
}
