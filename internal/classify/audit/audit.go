// Package audit finds the code and prompts that a real install has stored: in
// files, in a LiteLLM configuration or guardrail list, and in Agenta's evaluator
// configurations. It only finds them; judging is for package classify.
package audit

import (
	"errors"
	"io"
	"iter"
	"regexp"
	"strconv"

	"antlion/internal/text/textfile"
)

// ErrNoCode comes with a configuration that was understood and holds no code or prompt.
var ErrNoCode = errors.New("no custom code or prompt template in it")

// An Item is a text to classify, and where it came from.
type Item struct {
	Path string
	Line int    // from 1; zero for a whole file
	ID   []byte // the JSON of the line's "id", if it has one
	Text string
	// Owner is the name of the guardrail or evaluator, and Field the path to the
	// text. Both are empty for a whole file.
	Owner, Field string
	// Verbatim says that the text's lines are the file's, from Line on.
	Verbatim bool
}

// Name says where the item is, for a message.
func (i Item) Name() string {
	name := textfile.Name(i.Path)
	if i.Line > 0 {
		name += ":" + strconv.Itoa(i.Line)
	}
	switch {
	case i.Owner != "":
		return name + ": " + i.Owner + " (" + i.Field + ")"
	case i.Field != "":
		return name + ": " + i.Field
	}
	return name
}

// Files yields the text of a file, of each file below a folder, or of stdin, with each entry
// of a configuration on its own. What cannot be read comes with an error, and the rest follow.
func Files(path string, stdin io.Reader) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for file, err := range walk(path, stdin) {
			var items []Item
			if err == nil {
				items, err = itemsOf(file)
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if err != nil && !yield(file, err) {
				return
			}
		}
	}
}

// Pasted returns the items of a text that has no name, as [Files] does for standard input.
func Pasted(data []byte) ([]Item, error) {
	text, err := decodeSource(data)
	if err != nil {
		return nil, err
	}
	return itemsOf(Item{Path: textfile.Stdin, Text: text})
}

// configKeys show that a text whose name says nothing is a configuration.
const configKeys = `(?:guardrails|litellm_params|settings_values|evaluator_key|custom_code)`

var (
	// opensConfig tells a broken configuration from prose that quotes one.
	opensConfig = regexp.MustCompile(`\A(?:\s*(?:#.*|---)\n)*\s*(?:[\[{]|(?:- +)?[a-z_]+:\s)`)
	jsonConfig  = regexp.MustCompile(`(?s)\A\s*(?:\[\s*)?\{\s*(?:".*)?"` + configKeys + `"\s*:`)
	yamlConfig  = regexp.MustCompile(`(?m)^[ \t-]*` + configKeys + `:`)
)

// itemsOf can return both items and an error, if only part of a file is malformed.
func itemsOf(file Item) ([]Item, error) {
	kind := kindOf(file.Path)
	guessed := kind == plainFile || kind == otherFile || kind == pythonFile && jsonConfig.MatchString(file.Text)
	parse := parseYAML
	switch {
	case kind == jsonFile, guessed && jsonConfig.MatchString(file.Text):
		parse = parseJSON
	case kind == yamlFile, guessed && yamlConfig.MatchString(file.Text):
	default:
		return []Item{file}, nil
	}
	documents, err := parse(toUTF8(file.Text))
	f := finder{path: file.Path}
	for _, document := range documents {
		f.walk(document, place{})
	}
	switch {
	case guessed && err != nil && !opensConfig.MatchString(file.Text):
		return []Item{file}, nil
	case err != nil, len(f.items) > 0:
		return f.items, err
	case !guessed && (f.recognised || len(documents) == 0):
		return nil, ErrNoCode
	}
	return []Item{file}, nil
}
