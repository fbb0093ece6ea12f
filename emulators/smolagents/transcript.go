package smolagents

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"antlion/emulators/smolagents/internal/jobs"
	"antlion/internal/text/pyjson"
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

// A yield is a message that joins the chat, some time after the one before.
type yield struct {
	message pyjson.Object
	wait    time.Duration
}

// transcript returns the messages in which GradioUI shows a run. Those of a step come in one burst.
func transcript(r run, prompt string) (yields []yield) {
	say := func(content string, metadata ...any) {
		yields = append(yields, yield{message: chatMessage("assistant", content, metadata...)})
	}
	read := systemPromptTokens + len(prompt)/bytesPerToken
	for i, s := range r.steps {
		title := fmt.Sprintf("**Step %d**", i+1)
		output := s.modelOutput()
		written := len(output) / bytesPerToken

		yields = append(yields, yield{chatMessage("assistant", title), s.wait})
		say(output)
		say("```python\n"+s.Code+"\n```", "title", "🛠️ Used tool python_interpreter", "id", "call_1", "status", "done")
		logs := s.logs()
		if logs != "" {
			say("```bash\n"+logs, "title", "📝 Execution Logs", "status", "done") // smolagents never closes this fence
		}
		if s.Failure != "" {
			say(s.Failure, "title", "💥 Error", "status", "done")
			say(s.Failure, "title", "💥 Error")
		}
		say(footnote(title, read, written, s.took))
		say("-----", "status", "done")
		read += written + (len(logs)+len(s.Failure))/bytesPerToken
	}
	if r.steps[len(r.steps)-1].IsText {
		say("**Final answer:**\n" + r.answer)
	} else {
		say("**Final answer:** " + r.answer)
	}
	return yields
}

func (s step) logs() string {
	if s.Failure != "" {
		return strings.TrimSpace(s.Printed)
	}
	return strings.TrimSpace(s.Printed + "Last output from code snippet:\n" + jobs.Truncate(s.Value, maxLastOutput))
}

func footnote(title string, read, written int, took time.Duration) string {
	seconds := float64(took.Milliseconds()/10) / 100
	return message.NewPrinter(language.English).Sprintf(
		`<span style="color: #bbbbc2; font-size: 12px;">%s | Input tokens:%d | Output tokens: %d | Duration: %s</span> `,
		title, read, written, pyjson.FloatRepr(seconds))
}
