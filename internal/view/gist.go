package view

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"antlion/internal/text/inert"
)

// maxGist is the length of a reply's gist, in characters.
const maxGist = 300

// messageKeys are the JSON keys that hold a decoy's message or output, rather than an id or a count.
var messageKeys = []string{
	"content", "text", "texts", "message", "detail", "error", "reason", "result", "output", "outputs", "stdout", "value",
}

var (
	pageTitle   = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)
	streamStart = regexp.MustCompile(`^\s*(data|event|id|retry)?:`)
)

// gist is what a reply says, on one short line. It is not yet inert.
func gist(body []byte) string {
	text := string(body)
	switch {
	case streamStart.Match(body):
		text = streamGist(body)
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")):
		if title := pageTitle.FindSubmatch(body); title != nil {
			text = "page: " + string(title[1])
		} else if len(body) > maxGist {
			text = "a page with no title"
		}
	case len(body) > maxGist:
		if said := messagesIn(body); len(said) > 0 {
			text = strings.Join(said, " ")
		}
	}
	return inert.Clip(excerpt(text), maxGist)
}

// streamGist joins the pieces of a streamed completion. Any other stream repeats
// and extends what it has said, so its end is the answer.
func streamGist(body []byte) string {
	var pieces, last []string
	var lastData []byte
	for line := range bytes.Lines(body) {
		data, ok := bytes.CutPrefix(line, []byte("data:"))
		if !ok {
			continue
		}
		lastData = data
		if said := messagesIn(data); bytes.Contains(data, []byte(`"delta":`)) {
			pieces = append(pieces, said...)
		} else if len(said) > 0 {
			last = said
		}
	}
	switch {
	case len(pieces) > 0:
		return strings.Join(pieces, "")
	case len(last) == 0:
		return string(lastData)
	}
	from := len(last) - 1
	for size := len(last[from]); from > 0 && size+len(last[from-1]) < maxGist; from-- {
		size += len(last[from-1]) + 1
	}
	return strings.Join(last[from:], " ")
}

// messagesIn returns the strings under messageKeys in order, as far as data is JSON.
func messagesIn(data []byte) (said []string) {
	type level struct {
		key             string // an array has the key that it stands under
		object, wantKey bool
	}
	stack := []level{{}}
	for tokens := json.NewDecoder(bytes.NewReader(data)); ; {
		token, err := tokens.Token()
		if err != nil {
			return said
		}
		top := &stack[len(stack)-1]
		text, _ := token.(string)
		switch {
		case token == json.Delim('}') || token == json.Delim(']'):
			stack = stack[:len(stack)-1]
		case top.wantKey:
			top.key, top.wantKey = text, false
		default:
			top.wantKey = top.object
			if open, ok := token.(json.Delim); ok {
				stack = append(stack, level{top.key, open == '{', open == '{'})
			} else if text != "" && slices.Contains(messageKeys, top.key) {
				said = append(said, text)
			}
		}
	}
}
