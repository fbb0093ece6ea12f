package litellm

import (
	"net/http"
	"slices"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/text/pyjson"
	"antlion/internal/worker"
)

var promptRequest = &fastapi.Model{Name: "TestPromptRequest", Fields: []fastapi.Field{
	{Name: "dotprompt_content", Type: fastapi.String, Required: true},
	{Name: "prompt_variables", Type: fastapi.Dict, Nullable: true},
	{Name: "conversation_history", Type: fastapi.List, Nullable: true},
}}

func capturePrompt(c *fastapi.Context) error {
	content := c.Fields().Text("dotprompt_content")
	if err := c.Exchange.Submit("body.dotprompt_content", content); err != nil {
		return err
	}
	if attacks, _ := jobs.AttacksTemplate.Run(worker.ForRequest(c.Exchange), content); attacks {
		flagRoute(c, templateFlaw)
	}
	return nil
}

func (p *proxy) testPrompt(c *fastapi.Context) *fastapi.Response {
	r, err := jobs.RenderPrompt.Run(p.sandbox, c.Exchange, p.requestOf(c))
	switch {
	case err == nil && r.Model == "":
		return fastapi.Detail(http.StatusBadRequest, "Model is required in dotprompt metadata")
	case !r.Finished:
		return fastapi.InternalError()
	case r.Raised:
		return fastapi.Detail(http.StatusInternalServerError, r.Text)
	case r.Text == "":
		return fastapi.Detail(http.StatusBadRequest, "No messages found in rendered prompt")
	}
	call := &llmCall{Context: c, proxy: p, id: uuid.NewString(), took: fastapi.Jitter(modelPace)}
	call.model = p.models[max(0, slices.IndexFunc(p.models, func(m model) bool { return m.name == r.Model }))]
	// The model repeats what an attack has rendered, which is how its sender sees that it worked.
	call.reply = r.Text
	if !r.Attack {
		if refusal := call.ask(r.Text); refusal != nil {
			return refusal
		}
	}
	chunk := call.envelope("chatcmpl-", "chat.completion.chunk")
	return call.streamed([]pyjson.Object{
		chunk("index", 0, "delta", pyjson.Obj("content", call.reply, "role", "assistant")),
		chunk("finish_reason", "stop", "index", 0, "delta", pyjson.Object{}),
	})
}
