package prose

import (
	"iter"
	"strings"

	"antlion/internal/lists"

	py "antlion/internal/sim/pysyntax"
)

var tagClosers = map[string]string{"{{": "}}", "{%": "%}", "${": "}", "<%": "%>"}

// TemplateTags yields each tag and the code in it. A regular expression would
// take quadratic time on tags that are never closed.
func TemplateTags(text string) iter.Seq2[py.Span, string] {
	return func(yield func(py.Span, string) bool) {
		absent := map[string]bool{}
		for i := 0; i+2 < len(text); i++ {
			closer := tagClosers[text[i:i+2]]
			if closer == "" || absent[closer] {
				continue
			}
			code, _, closed := strings.Cut(text[i+2:], closer)
			if absent[closer] = !closed; !closed {
				continue
			}
			at := py.Span{Start: i, End: i + 2 + len(code) + len(closer)}
			if !yield(at, strings.TrimSpace(strings.Trim(code, "-!"))) {
				return
			}
			i = at.End - 1
		}
	}
}

func isTemplate(code string) bool { return lists.HasAnyPrefix(code, "{{", "{%", "${", "<") }
