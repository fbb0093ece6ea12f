package smolagents

import (
	"fmt"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"antlion/internal/pyjson"
)

const (
	systemPromptTokens = 2020
	bytesPerToken      = 4
)

// chatMessage is one bubble of the chat. The metadata is keys and values in turn.
func chatMessage(role, content string, metadata ...any) pyjson.Object {
	return pyjson.Obj("role", role, "metadata", pyjson.Obj(metadata...), "content", content, "options", []any{})
}

// transcript returns the messages in which GradioUI shows a run.
func transcript(prompt string, r run) []any {
	messages := []any{chatMessage("user", prompt)}
	say := func(content string, metadata ...any) {
		messages = append(messages, chatMessage("assistant", content, metadata...))
	}
	read := systemPromptTokens + len(prompt)/bytesPerToken
	for i, s := range r.steps {
		title := fmt.Sprintf("**Step %d**", i+1)
		output := "Thought: " + s.thought + "\nCode:\n```py\n" + s.code + "\n```"
		written := len(output) / bytesPerToken

		say(title)
		say(output)
		say("```python\n"+s.code+"\n```", "title", "🛠️ Used tool python_interpreter", "id", "call_1", "status", "done")
		say("```bash\n"+s.logs, "title", "📝 Execution Logs", "status", "done") // smolagents never closes this fence
		say(footnote(title, read, written))
		say("-----", "status", "done")
		read += written + len(s.logs)/bytesPerToken
	}
	say("**Final answer:**\n" + r.answer)
	return messages
}

func footnote(title string, read, written int) string {
	seconds := float64(30+written+read%17) / 100
	return message.NewPrinter(language.English).Sprintf(
		`<span style="color: #bbbbc2; font-size: 12px;">%s | Input tokens:%d | Output tokens: %d | Duration: %s</span> `,
		title, read, written, pyjson.FloatRepr(seconds))
}
