package jobs

import (
	"slices"
	"time"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/sim"
	"antlion/internal/text/pyjson"
)

// TestTimeout is how long LiteLLM lets a guardrail's test run.
const TestTimeout = 5 * time.Second

// TimeoutReply is the answer to a test that ran for longer.
func TimeoutReply() []byte { return testReply(nil, timedOut()) }

// testGuardrail answers 200 whether or not the code works, unless its result cannot be serialised.
func testGuardrail(m *sim.Machine, sent Request) (reply []byte) {
	request := fastapi.FieldsOf(sent.Body)
	if message := forbidden(request.Text("custom_code")); message != "" {
		return testReply(nil, compileFailure("Security violation: "+message))
	}
	r := newRunner(m, sent.Deployments)
	switch e, finished := r.in.Do(func() { reply = testReply(r.test(request)) }); {
	case e != nil:
		return nil
	case r.in.Exceeded != "":
		m.Slept = max(m.Slept, TestTimeout)
		return TimeoutReply()
	case !finished:
		return testReply(allowed(), nil)
	}
	return reply
}

func timedOut() *failure {
	return executionFailure("Execution timeout: code took longer than 5 seconds")
}

func testReply(result pyjson.Object, failed *failure) []byte {
	if failed != nil {
		return fastapi.Encode(pyjson.Obj("success", false, "result", nil,
			"error", failed.message, "error_type", failed.stage))
	}
	return fastapi.Encode(pyjson.Obj("success", true, "result", result, "error", nil, "error_type", nil))
}

// test times only the call, as LiteLLM does.
func (r *runner) test(request pyjson.Object) (pyjson.Object, *failure) {
	function, failed := r.load(request.Text("custom_code"))
	if failed != nil {
		return nil, failed
	}
	before := r.machine.Slept
	v, failed := r.call(function, testArguments(request)...)
	switch {
	case r.machine.Slept-before > TestTimeout:
		return nil, timedOut()
	case failed != nil:
		return nil, failed
	}
	return r.result(v)
}

func testArguments(request pyjson.Object) []any {
	inputs := request.Object("test_input")
	if _, ok := inputs.Lookup("texts"); !ok {
		inputs = slices.Concat(inputs, pyjson.Obj("texts", []any{}))
	}
	data := pyjson.Obj("model", "test-model", "user_id", nil, "team_id", nil, "end_user_id", nil,
		"metadata", pyjson.Object{})
	for i, member := range data {
		if v, ok := request.Object("request_data").Lookup(member.Key); ok {
			data[i].Value = v
		}
	}
	inputType, ok := request.Lookup("input_type")
	if !ok {
		inputType = "request"
	}
	return []any{inputs, data, inputType}
}
