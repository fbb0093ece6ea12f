// Package audit finds the code and prompts that a real install has stored: in
// files, in a LiteLLM configuration or guardrail list, and in Agenta's evaluator
// configurations. It only finds them; judging is for package classify.
package audit

import (
	"errors"
	"io"
	"iter"
	"regexp"

	"antlion/internal/text/textfile"
)

// ErrNoCode comes with a configuration that was understood and holds no code or prompt.
var ErrNoCode = errors.New("no custom code or prompt template in it")

// An Item is a text to classify. Its Line is where it stands in a configuration.
type Item struct {
	textfile.Entry
	// Owner is the name of the guardrail or evaluator, and Field the path to the
	// text. Both are empty for a whole file.
	Owner, Field string
	// Verbatim says that the text's lines are the file's, from Line on.
	Verbatim bool
}

// Name says where the item is, for a message.
func (i Item) Name() string {
	switch {
	case i.Owner != "":
		return i.Entry.Name() + ": " + i.Owner + " (" + i.Field + ")"
	case i.Field != "":
		return i.Entry.Name() + ": " + i.Field
	}
	return i.Entry.Name()
}

// Files is [textfile.Files], but yields each entry of a configuration on its own.
func Files(path string, stdin io.Reader) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for file, err := range textfile.Files(path, stdin) {
			var items []Item
			if err == nil {
				items, err = itemsOf(file)
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if err != nil && !yield(Item{Entry: file}, err) {
				return
			}
		}
	}
}

// JSONLines is [textfile.JSONLines], with each line as an item.
func JSONLines(path string, stdin io.Reader) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for line, err := range textfile.JSONLines(path, stdin) {
			if !yield(Item{Entry: line}, err) {
				return
			}
		}
	}
}

var (
	jsonConfig = regexp.MustCompile(`(?s)\A\s*(?:\[\s*)?\{\s*(?:".*)?"(?:guardrails|litellm_params|settings_values)"\s*:`)
	yamlConfig = regexp.MustCompile(`(?m)^[ \t-]*(?:guardrails|litellm_params|settings_values):`)
)

// itemsOf can return both items and an error, if only part of a file is malformed.
func itemsOf(file textfile.Entry) ([]Item, error) {
	kind := textfile.KindOf(file.Path)
	guessed := kind == textfile.Plain || kind == textfile.Other
	parse := parseYAML
	switch {
	case kind == textfile.JSON, guessed && jsonConfig.MatchString(file.Text):
		parse = parseJSON
	case kind == textfile.YAML, guessed && yamlConfig.MatchString(file.Text):
	default:
		return []Item{{Entry: file}}, nil
	}
	documents, err := parse(textfile.ToUTF8(file.Text))
	f := finder{path: file.Path}
	for _, document := range documents {
		f.walk(document, place{})
	}
	switch {
	case guessed && err != nil && file.Path != textfile.Stdin: // prose that quotes a configuration
		return []Item{{Entry: file}}, nil
	case err != nil, len(f.items) > 0:
		return f.items, err
	case !guessed && (f.recognised || len(documents) == 0):
		return nil, ErrNoCode
	}
	return []Item{{Entry: file}}, nil
}
