package smolagents

import (
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/pyjson"
)

// An outcome is what one call of a Gradio function gave.
type outcome struct {
	// updates is what a generator yielded, as the queue sends it: the outputs
	// in full at first, and then as differences.
	updates []any
	outputs []any // nil if the function raised
	// took is how long the function ran after its first update.
	took time.Duration
}

// A caller is the request that called a function, and its session.
type caller struct {
	*gradio
	exchange *capture.Exchange
	key      sessionKey
}

// A function is one of the app's event handlers.
type function struct {
	inputs int // state slots included
	call   func(c caller, data []any) outcome
}

// functions is by fn_index: three for the text box, then the same for the button.
var functions = slices.Repeat([]function{{2, logUserMessage}, {3, interactWithAgent}, {0, enableInputs}}, 2)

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
	before := c.exchange.ReplyTime()
	r := c.agent.run(c.exchange, prompt)
	// The queue accepts a call at once. It is the stream that waits for a sleep.
	took := c.exchange.ReplyTime().Sub(before)
	c.exchange.Delay(-took)

	var updates []any
	for i, m := range transcript(prompt, r) {
		history = append(history, m)
		if i == 0 {
			updates = append(updates, []any{slices.Clone(history)})
		} else {
			updates = append(updates, []any{[]any{[]any{"add", []any{len(history) - 1}, m}}})
		}
	}
	return outcome{append(updates, []any{[]any{}}), []any{history}, took}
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
