package smolagents

import (
	"errors"
	"net/http"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

func captureMessage(c *fastapi.Context) error {
	c.Exchange.SetEndpoint(capture.EndpointAgentChat)
	return c.Exchange.Submit("body.message", c.Fields().Text("message"))
}

// chat is a bare Starlette route: it validates nothing, and shows its traceback.
func (g *gradio) chat(c *fastapi.Context) *fastapi.Response {
	body, err := c.DecodedBody()
	if exception, ok := errors.AsType[*pyjson.Exception](err); ok {
		return traceback(c, exception.Class+": "+exception.Msg, starletteFrames, loadsFrames)
	}
	if err != nil {
		return traceback(c, "json.decoder.JSONDecodeError: "+err.Error(), starletteFrames, loadsFrames, decoderFrames)
	}
	fields, ok := body.(pyjson.Object)
	if !ok {
		return noAttribute(c, body, "get")
	}
	if message, given := fields.Lookup("message"); given && pyjson.TypeName(message) != "str" {
		return noAttribute(c, message, "strip")
	}
	r, err := g.agent.run(c.Exchange, cutPrompt(fields.Text("message")))
	if err != nil {
		return fastapi.InternalError()
	}
	for _, s := range r.steps {
		c.Exchange.Delay(s.wait)
	}
	return fastapi.OK(pyjson.Obj("reply", r.answer))
}

func noAttribute(c *fastapi.Context, v any, name string) *fastapi.Response {
	return traceback(c, "AttributeError: '"+pyjson.TypeName(v)+"' object has no attribute '"+name+"'", starletteFrames, messageFrames)
}

func postOnly(*fastapi.Context) *fastapi.Response {
	return fastapi.Text(http.StatusMethodNotAllowed, "Method Not Allowed").Prepend(fastapi.Fields("allow", "POST"))
}
