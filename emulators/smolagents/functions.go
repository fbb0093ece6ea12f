package smolagents

import (
	"slices"

	"antlion/capture"
	"antlion/internal/text/pyjson"
)

// An outcome is what one call of a Gradio function gave. It is empty if the function raised.
type outcome struct {
	outputs []any
	// A generator has these instead: the history that it was given, and what it added.
	history []any
	yields  []yield
}

// A caller is the request that called a function, and its session.
type caller struct {
	*gradio
	exchange *capture.Exchange
	key      sessionKey
	// direct is a call outside the queue, which stops a generator at its first value.
	direct bool
}

// A function is one of the app's event handlers.
type function struct {
	name   string
	inputs int // state slots included
	call   func(c caller, data []any) outcome
}

// functions is by fn_index: three for the text box, then the same for the button.
var functions = []function{
	{"log_user_message", 2, logUserMessage}, {"interact_with_agent", 3, interactWithAgent}, {"lambda", 0, enableInputs},
	{"log_user_message_1", 2, logUserMessage}, {"interact_with_agent_1", 3, interactWithAgent}, {"lambda_1", 0, enableInputs},
}

func (f function) run(c caller, data []any) outcome {
	if len(data) < f.inputs {
		return outcome{}
	}
	return f.call(c, data)
}

func update(props ...any) pyjson.Object { return pyjson.Obj(append(props, "__type__", "update")...) }

// logUserMessage stores the prompt for interactWithAgent.
func logUserMessage(c caller, data []any) outcome {
	prompt, ok := data[0].(string)
	if !ok {
		text, err := pyjson.Encoder{}.Append(nil, data[0])
		if err != nil || data[0] == nil {
			return outcome{}
		}
		prompt = string(text)
	}
	c.sessions.setPrompt(c.key, prompt)
	return outcome{outputs: []any{nil, "", update("interactive", false)}}
}

// interactWithAgent runs the stored prompt and adds to the history it is given.
func interactWithAgent(c caller, data []any) outcome {
	prompt, stored := c.sessions.prompt(c.key)
	history, valid := readHistory(data[1])
	if !stored || !valid {
		return outcome{}
	}
	yields := []yield{{message: chatMessage("user", prompt)}}
	if !c.direct {
		r, err := c.agent.run(c.exchange, prompt)
		if err != nil {
			return outcome{}
		}
		yields = append(yields, transcript(r, prompt)...)
	}
	return outcome{history: slices.Clip(history), yields: yields}
}

func readHistory(v any) (history []any, valid bool) {
	history, isList := v.([]any)
	notMessage := func(item any) bool {
		m, _ := item.(pyjson.Object)
		return m.Text("role") == "" || m.Get("content") == nil
	}
	return history, (isList || v == nil) && !slices.ContainsFunc(history, notMessage)
}

func enableInputs(caller, []any) outcome {
	return outcome{outputs: []any{
		update("interactive", true, "placeholder", "Enter your prompt here and press Shift+Enter or the button"),
		update("interactive", true),
	}}
}
