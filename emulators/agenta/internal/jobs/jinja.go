package jobs

import (
	"regexp"
	"strings"

	"antlion/emulators/internal/pycode"
)

// jinjaProbe is what a prompt has no use for: Python's internals, Jinja's
// own objects, other files, and the arithmetic that tests for rendering.
var jinjaProbe = regexp.MustCompile(`__|\\(?:x5[fF]|u005[fF]|137)|\|\s*attr\b|\.(?:mro|popen|system|gi_frame)\b|` +
	`(?:^\{[{%]-?|[(=]|\b(?:in|if|print))\s*(?:lipsum|cycler|joiner|namespace\s*[.\[|]|` +
	`self\b|config\s*(?:-?\}\}|[|\[]|\.items)|request\.application)|` +
	`^\{%-?\s*(?:import|include|from|extends)\b|\d['"]?\s*(?:\*\*?|[+/])\s*['"]?\d|^\{\{\s*\d+\s*-\s*\d`)

func probesJinja(template string) bool {
	return pycode.AnyTag(func(yield func(string) bool) {
		for at := tagStart(template); at >= 0; at = tagStart(template) {
			end := at + tagLength(template[at:])
			tag := template[at:end]
			if !strings.HasSuffix(tag, "}") { // a stray opener, before what may be a long and harmless prompt
				tag = tag[:min(len(tag), pycode.MaxTagBytes/2)]
			}
			if !yield(tag) {
				return
			}
			template = template[end:]
		}
	}, jinjaProbe.MatchString)
}

func tagStart(text string) int {
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '{' && (text[i+1] == '{' || text[i+1] == '%') {
			return i
		}
	}
	return -1
}

// tagLength measures the tag that text starts with. A closing mark within a string does not end it.
func tagLength(text string) int {
	var quote byte
	for i := 2; i+1 < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case b == quote:
			quote = 0
		case quote == 0 && (b == '}' || b == '%') && text[i+1] == '}':
			return i + 2
		}
	}
	return len(text)
}
