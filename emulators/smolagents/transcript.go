package smolagents

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"antlion/internal/pyjson"
)

const (
	systemPromptTokens = 2020
	bytesPerToken      = 4
	maxLastOutput      = 20_000 // characters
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
		logs := s.logs()
		if logs != "" {
			say("```bash\n"+logs, "title", "📝 Execution Logs", "status", "done") // smolagents never closes this fence
		}
		if s.failure != "" {
			say(s.failure, "title", "💥 Error", "status", "done")
			say(s.failure, "title", "💥 Error")
		}
		say(footnote(title, read, written, s.slept))
		say("-----", "status", "done")
		read += written + (len(logs)+len(s.failure))/bytesPerToken
	}
	if r.steps[len(r.steps)-1].isText {
		say("**Final answer:**\n" + r.answer)
	} else {
		say("**Final answer:** " + r.answer)
	}
	return messages
}

func (s step) logs() string {
	if s.failure != "" {
		return strings.TrimSpace(s.printed)
	}
	return strings.TrimSpace(s.printed + "Last output from code snippet:\n" + truncate(s.value, maxLastOutput))
}

func footnote(title string, read, written int, slept time.Duration) string {
	seconds := float64(30+written+read%17+int(slept.Milliseconds()/10)) / 100
	return message.NewPrinter(language.English).Sprintf(
		`<span style="color: #bbbbc2; font-size: 12px;">%s | Input tokens:%d | Output tokens: %d | Duration: %s</span> `,
		title, read, written, pyjson.FloatRepr(seconds))
}
