package smolagents

import (
	"cmp"
	"encoding/hex"
	"math/big"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

var (
	predictBody = &fastapi.Model{Name: "PredictBody", Fields: []fastapi.Field{
		{Name: "session_hash", Type: fastapi.String, Nullable: true},
		{Name: "event_id", Type: fastapi.String, Nullable: true},
		{Name: "data", Type: fastapi.List, Required: true},
		{Name: "fn_index", Type: fastapi.Integer, Nullable: true},
		{Name: "trigger_id", Type: fastapi.Integer, Nullable: true},
	}}
	simplePredictBody = &fastapi.Model{Name: "SimplePredictBody", Fields: []fastapi.Field{
		{Name: "data", Type: fastapi.List, Required: true},
		{Name: "session_hash", Type: fastapi.String, Nullable: true},
	}}
	cancelBody = &fastapi.Model{Name: "CancelBody", Fields: []fastapi.Field{
		{Name: "session_hash", Type: fastapi.String, Required: true},
		{Name: "fn_index", Type: fastapi.Integer, Required: true},
		{Name: "event_id", Type: fastapi.String, Required: true},
	}}
	resetBody = &fastapi.Model{Name: "ResetBody", Fields: []fastapi.Field{{Name: "event_id", Type: fastapi.String, Required: true}}}
)

// capturePrompt takes text in the first slot for a prompt, whichever function
// it is sent to. The second event of a prompt has null there.
func capturePrompt(c *fastapi.Context) error {
	c.Exchange.SetEndpoint(capture.EndpointAgentChat)
	c.Exchange.Echoes(historyField)
	var prompt string
	if data := c.Fields().List("data"); len(data) > 0 {
		prompt, _ = data[0].(string)
	}
	return c.Exchange.Submit("body.data[0]", prompt)
}

// functionAt returns the function with this index, or the error that the frames would raise.
func functionAt(c *fastapi.Context, index *big.Int, frames ...frame) (function, *fastapi.Response) {
	if !index.IsUint64() || index.Uint64() >= uint64(len(functions)) {
		return function{}, traceback(c, "KeyError: "+index.String(), gradioFrames, frames)
	}
	return functions[index.Uint64()], nil
}

// namedFunction returns the function that the path names. from is the frame of the route that asks.
func namedFunction(c *fastapi.Context, from frame) (function, *fastapi.Response) {
	name := c.Param("api_name")
	if i := slices.IndexFunc(functions, func(f function) bool { return f.name == name }); i >= 0 {
		return functions[i], nil
	}
	return function{}, traceback(c, "gradio.route_utils.FnIndexInferError: Could not infer function index for API name: "+name,
		gradioFrames, []frame{from, unknownNameFrame})
}

func (g *gradio) join(c *fastapi.Context) *fastapi.Response {
	if c.Fields().Get("session_hash") == nil {
		return fastapi.Detail(http.StatusBadRequest, "Session hash not found.")
	}
	index, given := fastapi.Int(c.Fields().Get("fn_index"))
	if !given {
		return fastapi.Detail(http.StatusBadRequest, "No function index provided.")
	}
	f, refusal := functionAt(c, index, joinFrames...)
	if refusal != nil {
		return refusal
	}
	return g.enqueue(c, f)
}

func (g *gradio) call(c *fastapi.Context) *fastapi.Response {
	f, refusal := namedFunction(c, callFrame)
	if refusal != nil {
		return refusal
	}
	return g.enqueue(c, f)
}

// enqueue runs the function at once, and keeps its outcome for a stream to send.
// A call without a session is one of its own, under the event's id.
func (g *gradio) enqueue(c *fastapi.Context, f function) *fastapi.Response {
	id := newEventID()
	key := keyOf(c.Exchange.Visitor(), cmp.Or(c.Fields().Text("session_hash"), id))
	queued, err := newCall(id, f.run(caller{gradio: g, exchange: c.Exchange, key: key}, c.Fields().List("data")))
	if err != nil {
		return fastapi.InternalError()
	}
	g.sessions.push(key, queued)
	return fastapi.OK(pyjson.Obj("event_id", id))
}

func newEventID() string {
	random := uuid.New()
	return hex.EncodeToString(random[:])
}

// predictedFunction goes by the index if there is one, whatever the path names.
func predictedFunction(c *fastapi.Context) (function, *fastapi.Response) {
	if index, given := fastapi.Int(c.Fields().Get("fn_index")); given {
		return functionAt(c, index, predictFrame, unknownIndexFrame)
	}
	return namedFunction(c, predictFrame)
}

// predict answers with the function's outputs, without the queue.
func (g *gradio) predict(c *fastapi.Context) *fastapi.Response {
	f, refusal := predictedFunction(c)
	if refusal != nil {
		return refusal
	}
	key := keyOf(c.Exchange.Visitor(), cmp.Or(c.Fields().Text("session_hash"), newEventID()))
	o := f.run(caller{gradio: g, exchange: c.Exchange, key: key, direct: true}, c.Fields().List("data"))
	generating := len(o.yields) > 0
	if generating {
		o.outputs = []any{append(o.history, o.yields[0].message)}
	}
	if o.outputs == nil {
		return fastapi.JSON(http.StatusInternalServerError, pyjson.Obj("error", nil))
	}
	return fastapi.OK(functionOutput(o.outputs, generating, seconds(0), seconds(0)))
}

func (g *gradio) data(c *fastapi.Context) *fastapi.Response {
	hash, _ := c.QueryParam("session_hash")
	return g.stream(c, hash, func(s *fastapi.Stream) protocol { return queueProtocol{s} })
}

// callResult takes the id for a session hash, as Gradio does.
func (g *gradio) callResult(c *fastapi.Context) *fastapi.Response {
	return g.stream(c, c.Param("event_id"), func(s *fastapi.Stream) protocol { return &callProtocol{Stream: s} })
}
