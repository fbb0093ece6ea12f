package audit

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"antlion/internal/text/inert"
	"antlion/internal/text/textfile"
)

// maxName bounds the names in an item, which come from the file.
const maxName = 120

// Entries are found by key wherever they are, so that a configuration, an API's
// answer and a database dump all work, whatever they are wrapped in.
var (
	landmarkKeys = []string{"model_list", "guardrails", "litellm_settings", "general_settings", "litellm_params", "evaluator_key"}
	settingsKeys = []string{"litellm_params", "settings_values", "settings"}
	ownerKeys    = []string{"guardrail_name", "name", "prompt_id", "guardrail_id", "id"}
	// Every string below one of these is code or a template. Of the second kind, only within settings.
	codeKeys    = []string{"custom_code"}
	settingKeys = []string{"code", "prompt_template", "prompt_system", "prompt_user", "dotprompt_content"}
)

// A finder gathers the items of one file.
type finder struct {
	path       string
	items      []Item
	recognised bool
}

// A place is where a node stands in its document.
type place struct {
	owner, field       string
	inSettings, inCode bool
}

func (f *finder) walk(n *yaml.Node, at place) {
	switch n.Kind {
	case yaml.DocumentNode:
		for _, root := range n.Content {
			f.walk(root, at)
		}
	case yaml.AliasNode:
		f.walk(n.Alias, at)
	case yaml.SequenceNode:
		list := at.field
		for i, item := range n.Content {
			at.field = fmt.Sprintf("%s[%d]", inert.Clip(list, maxName), i)
			f.walk(item, at)
		}
	case yaml.MappingNode:
		f.mapping(n, at)
	case yaml.ScalarNode:
		if at.inCode {
			f.add(n, at)
		}
	}
}

func (f *finder) mapping(n *yaml.Node, at place) {
	if name := ownerOf(n); name != "" && !at.inSettings {
		at.owner = inert.Clip(name, maxName)
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value, inner := resolve(pair[0]).Value, pair[1], at
		if at.inCode && key == "role" { // of a message in a template
			continue
		}
		if key != "<<" { // which merges in another mapping
			inner.field = inert.Clip(strings.TrimPrefix(at.field+"."+key, "."), maxName)
		}
		if slices.Contains(settingsKeys, key) {
			inner.inSettings, value = true, embeddedJSON(value)
		}
		inner.inCode = at.inCode || slices.Contains(codeKeys, key) || at.inSettings && slices.Contains(settingKeys, key)
		f.recognised = f.recognised || slices.Contains(landmarkKeys, key)
		f.walk(value, inner)
	}
}

func (f *finder) add(n *yaml.Node, at place) {
	text := n.Value
	if n.Tag == "!!binary" {
		_ = n.Decode(&text) // if it is not base64, it is judged as written
	}
	if n.Tag == "!!null" || strings.TrimSpace(text) == "" {
		return
	}
	item := Item{Owner: at.owner, Field: at.field, Path: f.path, Line: n.Line, Text: textfile.Tidy(text)}
	if item.Verbatim = n.Style&yaml.LiteralStyle != 0 && n.Tag != "!!binary"; item.Verbatim {
		item.Line++ // past the line with the bar
	}
	f.items = append(f.items, item)
}

func ownerOf(mapping *yaml.Node) string {
	for _, wanted := range ownerKeys {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if value := resolve(pair[1]); pair[0].Value == wanted && value.Value != "" && value.Tag != "!!null" {
				return value.Value
			}
		}
	}
	return ""
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// embeddedJSON opens settings that a database dump has written as a string.
func embeddedJSON(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.ScalarNode {
		if documents, err := readJSON(n.Value, n.Line, false); err == nil && len(documents) == 1 && documents[0].Kind == yaml.MappingNode {
			return documents[0]
		}
	}
	return n
}
