package jobs

import (
	"iter"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/pycode"
	"antlion/internal/classify"
	"antlion/internal/sim"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/text/lazyregexp"
	"antlion/internal/text/pyjson"
)

var (
	frontMatter = lazyregexp.New(`(?s)^---\s*\n(.*?)\n---\s*\n`)
	promptModel = lazyregexp.New(`(?m)^[ \t]*model:[ \t]*["']?([^\s"'#]+)`)
	promptRole  = lazyregexp.New(`(?m)^\s*(?:System|User|Assistant):[ \t]*`)
	// templateReach is a way from a template into Python's objects, however their names are spelled.
	templateReach = lazyregexp.New(`\b__\w|\\(?:x5[fF]|137|u005[fF])|\|\s*attr\b|` +
		`\b(?:self|cycler|joiner|namespace|lipsum|range|dict)\s*[.\[|]`)
)

// attacksTemplate looks only inside tags, since a prompt may well talk about code.
func attacksTemplate(text string) bool {
	return pycode.AnyTag(tagsOf(text), func(tag string) bool {
		return templateReach.MatchString(tag) || classify.LooksLikePython(tag)
	})
}

// tagsOf yields each {{ }} and {% %}.
func tagsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		closers := map[byte]string{'{': "}}", '%': "%}"}
		for i := 0; i+1 < len(text); i++ {
			if text[i] != '{' || closers[text[i+1]] == "" {
				continue
			}
			inner := strings.Index(text[i+2:], closers[text[i+1]])
			if inner < 0 {
				delete(closers, text[i+1]) // looking again would take quadratic time
				continue
			}
			if !yield(text[i : i+inner+4]) {
				return
			}
			i += inner + 3
		}
	}
}

// A Rendering is what came of a dotprompt.
type Rendering struct {
	// Model is empty if the front matter names none, and then nothing is rendered.
	Model string
	// Text is the messages, or with Raised the exception's. Neither is there unless Finished.
	Text             string
	Finished, Raised bool
	Attack           bool
}

func renderPrompt(m *sim.Machine, sent Request) Rendering {
	request := fastapi.FieldsOf(sent.Body)
	content := request.Text("dotprompt_content")
	header := frontMatter.FindString(content[:min(len(content), python.MaxSource)])
	named := promptModel.FindStringSubmatch(header)
	if named == nil {
		return Rendering{}
	}
	out := Rendering{Model: named[1], Attack: attacksTemplate(content)}
	r := newRunner(m, sent.Deployments)
	r.in.Do(func() {
		if e := r.in.Try(func() {
			variables := r.values(request.Object("prompt_variables"))[0].(*python.Dict)
			text := stdlib.RenderTemplateWith(r.in, content[len(header):], variables).(*python.Str).Text
			out.Text = strings.TrimSpace(promptRole.ReplaceAllString(text, ""))
		}); e != nil {
			out.Text, out.Raised = r.describe(e), true
		}
		out.Finished = len(out.Text) <= pyjson.MaxCompact
	})
	if !out.Finished {
		out.Text = ""
	}
	return out
}
