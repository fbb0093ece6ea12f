package smolagents

import (
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
)

const (
	heartbeatInterval = 15 * time.Second
	// promptEvents come before the agent starts: the estimation, the start and the user's own message.
	promptEvents = 3
)

var predictBody = &fastapi.Model{Name: "PredictBody", Fields: []fastapi.Field{
	{Name: "session_hash", Type: fastapi.String, Nullable: true},
	{Name: "event_id", Type: fastapi.String, Nullable: true},
	{Name: "data", Type: fastapi.List, Required: true},
	{Name: "fn_index", Type: fastapi.Integer, Nullable: true},
	{Name: "trigger_id", Type: fastapi.Integer, Nullable: true},
}}

// capturePrompt takes text in the first slot for a prompt, whichever function
// it is sent to. The second event of a prompt has null there.
func capturePrompt(c *fastapi.Context) error {
	c.Exchange.SetEndpoint(capture.EndpointAgentChat)
	c.Exchange.Echoes("body.data.content")
	var prompt string
	if data := c.Fields().List("data"); len(data) > 0 {
		prompt, _ = data[0].(string)
	}
	return c.Exchange.Submit("body.data[0]", prompt)
}

// join runs the function at once, and keeps its events for data to send.
func (g *gradio) join(c *fastapi.Context) *fastapi.Response {
	hash, ok := c.Fields().Get("session_hash").(string)
	if !ok {
		return fastapi.Detail(http.StatusBadRequest, "Session hash not found.")
	}
	index, ok := fastapi.Int(c.Fields().Get("fn_index"))
	if !ok {
		return fastapi.Detail(http.StatusBadRequest, "No function index provided.")
	}
	if !index.IsUint64() || index.Uint64() >= uint64(len(functions)) {
		return traceback("KeyError: "+index.String(), gradioFrames)
	}
	key, random := keyOf(c.Exchange.Visitor(), hash), uuid.New()
	id := hex.EncodeToString(random[:])
	o := functions[index.Uint64()].run(caller{g, c.Exchange, key}, c.Fields().List("data"))
	events, err := queueEvents(id, o)
	if err != nil {
		return fastapi.InternalError()
	}
	g.sessions.push(key, call{events, time.Now().Add(o.took)})
	return fastapi.OK(pyjson.Obj("event_id", id))
}

// queueEvents returns the stream's messages for one call.
func queueEvents(id string, o outcome) (events [][]byte, err error) {
	add := func(msg string, fields ...any) {
		if err == nil {
			var event []byte
			event, err = pyjson.Compact(append(pyjson.Obj("msg", msg, "event_id", id), pyjson.Obj(fields...)...))
			events = append(events, event)
		}
	}
	eta := briefTime()
	output := func(data any, generating bool) pyjson.Object {
		return pyjson.Obj("data", data, "is_generating", generating, "duration", briefTime(), "average_duration", eta,
			"render_config", nil, "changed_state_ids", []any{})
	}

	add("estimation", "rank", 0, "queue_size", 1, "rank_eta", eta)
	add("process_starts", "eta", eta)
	for _, data := range o.updates {
		add("process_generating", "output", output(data, true), "success", true, "time_limit", nil)
	}
	if o.outputs == nil {
		add("process_completed", "output", pyjson.Obj("error", nil), "success", false, "title", "Error")
	} else {
		add("process_completed", "output", output(o.outputs, false), "success", true, "title", nil)
	}
	return events, err
}

// briefTime is about a millisecond, in the steps that a difference of two
// readings of time.time() has.
func briefTime() float64 { return float64(1200+rand.IntN(4000)) / (1 << 22) }

func (g *gradio) data(c *fastapi.Context) *fastapi.Response {
	hash, _ := c.QueryParam("session_hash")
	key := keyOf(c.Exchange.Visitor(), hash)
	return fastapi.EventStream(func(stream *fastapi.Stream) {
		for {
			calls, arrived, known := g.sessions.take(key)
			if !known {
				stream.Send([]byte(`{"msg":"unexpected_error","event_id":null,"message":"404: Session not found.","success":false}`))
				stream.Abort()
			}
			if len(calls) > 0 {
				sendCalls(stream, calls)
				return
			}
			if !await(stream, arrived) {
				return
			}
		}
	})
}

// sendCalls sends each call's events when they are due, and ends the stream.
func sendCalls(stream *fastapi.Stream, calls []call) {
	var ready [][]byte
	for _, c := range calls {
		if wait := time.Until(c.due); wait > 0 {
			stream.Send(append(ready, c.events[:promptEvents]...)...)
			if !await(stream, time.After(wait)) {
				return
			}
			ready, c.events = nil, c.events[promptEvents:]
		}
		ready = append(ready, c.events...)
	}
	stream.Send(append(ready, []byte(`{"msg":"close_stream","event_id":null}`))...)
}

// await sends heartbeats until the signal comes. It reports false if the stream ends first.
func await[T any](stream *fastapi.Stream, signal <-chan T) bool {
	stream.Flush()
	for {
		select {
		case <-signal:
			return true
		case <-time.After(heartbeatInterval):
			stream.Send([]byte(`{"msg":"heartbeat","event_id":null}`))
		case <-stream.Done():
			return false
		}
	}
}

// heartbeat is held open by clients for as long as their session lasts.
func heartbeat(*fastapi.Context) *fastapi.Response {
	return fastapi.EventStream(func(stream *fastapi.Stream) {
		for {
			stream.Send([]byte("ALIVE"))
			select {
			case <-time.After(heartbeatInterval):
			case <-stream.Done():
				return
			}
		}
	})
}
