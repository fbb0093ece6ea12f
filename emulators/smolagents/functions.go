package smolagents

import (
	"slices"

	"antlion/internal/pyjson"
)

// An outcome is what one call of a Gradio function gave.
type outcome struct {
	// updates is what a generator yielded, as the queue sends it: the outputs
	// in full at first, and then as differences.
	updates []any
	outputs []any // nil if the function raised
}

// A function is one of the app's event handlers.
type function struct {
	inputs int // state slots included
	call   func(s *sessions, key sessionKey, data []any) outcome
}

// functions is by fn_index: three for the text box, then the same for the button.
var functions = slices.Repeat([]function{{2, logUserMessage}, {3, interactWithAgent}, {0, enableInputs}}, 2)

func (f function) run(s *sessions, key sessionKey, data []any) outcome {
	if len(data) < f.inputs {
		return outcome{}
	}
	return f.call(s, key, data)
}

func update(props ...any) pyjson.Object { return pyjson.Obj(append(props, "__type__", "update")...) }

// logUserMessage stores the prompt for interactWithAgent.
func logUserMessage(s *sessions, key sessionKey, data []any) outcome {
	prompt, ok := data[0].(string)
	if !ok {
		text, err := pyjson.Encoder{}.Append(nil, data[0])
		if err != nil || data[0] == nil {
			return outcome{}
		}
		prompt = string(text)
	}
	s.setPrompt(key, prompt)
	return outcome{outputs: []any{nil, "", update("interactive", false)}}
}

// interactWithAgent runs the stored prompt and adds to the history it is given.
func interactWithAgent(s *sessions, key sessionKey, data []any) outcome {
	prompt, stored := s.prompt(key)
	history, valid := readHistory(data[1])
	if !stored || !valid {
		return outcome{}
	}
	var updates []any
	for i, m := range transcript(prompt, runAgent(prompt)) {
		history = append(history, m)
		if i == 0 {
			updates = append(updates, []any{slices.Clone(history)})
		} else {
			updates = append(updates, []any{[]any{[]any{"add", []any{len(history) - 1}, m}}})
		}
	}
	return outcome{append(updates, []any{[]any{}}), []any{history}}
}

func readHistory(v any) (history []any, valid bool) {
	history, isList := v.([]any)
	notMessage := func(item any) bool {
		m, _ := item.(pyjson.Object)
		return m.Text("role") == "" || m.Get("content") == nil
	}
	return history, (isList || v == nil) && !slices.ContainsFunc(history, notMessage)
}

func enableInputs(*sessions, sessionKey, []any) outcome {
	return outcome{outputs: []any{
		update("interactive", true, "placeholder", "Enter your prompt here and press Shift+Enter or the button"),
		update("interactive", true),
	}}
}
