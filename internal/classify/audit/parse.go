package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A tree takes a hundred times the memory of its text, so these limits are
// tighter than that on a file.
const (
	maxYAML       = 2 << 20 // bytes
	maxAliased    = 4 << 20 // bytes that aliases may stand for
	nodeWeight    = 16      // counted towards maxAliased for each value, besides its text
	maxJSONValues = 1_000_000
	maxJSONDepth  = 200
)

var errAliases = fmt.Errorf("its YAML aliases expand past the limit of %d MiB", maxAliased>>20)

// parseYAML returns the documents up to the first bad one.
func parseYAML(text string) (documents []*yaml.Node, err error) {
	if len(text) > maxYAML {
		return nil, fmt.Errorf("larger than the limit of %d MiB for YAML", maxYAML>>20)
	}
	decoder, budget := yaml.NewDecoder(strings.NewReader(text)), aliasBudget(maxAliased)
	for {
		document := new(yaml.Node)
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return documents, fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		case !budget.spend(document, false):
			return documents, errAliases
		}
		documents = append(documents, document)
	}
}

type aliasBudget int

// spend pays for what the aliases below n stand for, and reports whether it could.
// An alias that contains itself ends here too.
func (b *aliasBudget) spend(n *yaml.Node, aliased bool) bool {
	if aliased {
		if *b -= aliasBudget(nodeWeight + len(n.Value)); *b < 0 {
			return false
		}
	}
	if n.Kind == yaml.AliasNode {
		return b.spend(n.Alias, true)
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !b.spend(child, aliased) })
}

// parseJSON returns one or more JSON values in the shape of YAML's tree. The YAML
// parser itself would refuse some JSON, such as an escaped surrogate pair.
func parseJSON(text string) ([]*yaml.Node, error) { return readJSON(text, 1, true) }

// readJSON numbers values from line on, or, without countLines, gives them all that line.
func readJSON(text string, line int, countLines bool) (documents []*yaml.Node, err error) {
	r := jsonReader{Decoder: json.NewDecoder(strings.NewReader(text)), line: line}
	if r.UseNumber(); countLines {
		r.text = text
	}
	for int(r.InputOffset()) < len(strings.TrimRight(text, " \t\n")) {
		document, err := r.value(0)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return documents, fmt.Errorf("not usable as JSON: line %d: %w", r.currentLine(), err)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

type jsonReader struct {
	*json.Decoder
	text                  string
	line, counted, values int
}

func (r *jsonReader) currentLine() int {
	end := min(int(r.InputOffset()), len(r.text))
	r.line, r.counted = r.line+strings.Count(r.text[r.counted:end], "\n"), end
	return r.line
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	if r.values++; r.values > maxJSONValues || depth > maxJSONDepth {
		return nil, fmt.Errorf("past the limit of %d values or %d levels", maxJSONValues, maxJSONDepth)
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.currentLine()}
	switch token {
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
	case json.Delim('['):
		n.Kind = yaml.SequenceNode
	default:
		n.Value, _ = token.(string) // nothing else can hold code
		return n, nil
	}
	for r.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = r.Token()
	return n, err
}
