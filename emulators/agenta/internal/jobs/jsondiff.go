package jobs

import (
	"strings"

	"antlion/internal/text/pyjson"
)

// jsonDiff scores the share of the expected document's leaves that the prediction has too.
func (t trial) jsonDiff() pyjson.Object {
	expected := t.expected()
	if text, ok := expected.(string); ok {
		var err error
		expected, err = pyjson.Decoder{}.Decode(text)
		t.require(err == nil)
	}
	wanted, given := t.leaves(nil, "", expected), t.leaves(nil, "", t.predictedDocument())
	paths := index(wanted, false)
	if t.truth(t.setting("predict_keys", false)) {
		for _, leaf := range given {
			paths[leaf.Key] = nil
		}
	}
	// Agenta folds the documents' paths but not the ones it looks up, so a path with capitals then never scores.
	fold, typesOnly := t.truth(t.setting("case_insensitive_keys", false)), t.truth(t.setting("compare_schema_only", false))
	wantedAt, givenAt := index(wanted, fold), index(given, fold)
	var agreed float64
	for path := range paths {
		a, b := wantedAt[path], givenAt[path]
		if a != nil && b != nil && (typesOnly && pyjson.TypeName(a) == pyjson.TypeName(b) || !typesOnly && t.equal(a, b)) {
			agreed++
		}
	}
	return pyjson.Obj("score", agreed/float64(max(len(paths), 1)))
}

// predictedDocument is empty if the prediction is text but not JSON.
func (t trial) predictedDocument() any {
	document := t.prediction()
	if wrapper, ok := document.(pyjson.Object); ok {
		document = wrapper.Get("data")
	} else {
		document = t.text(document)
	}
	if text, ok := document.(string); ok {
		var err error
		if document, err = (pyjson.Decoder{}).Decode(text); err != nil {
			return nil
		}
	}
	return document
}

// leaves adds the scalars within v, each under its dotted path.
func (t trial) leaves(found pyjson.Object, path string, v any) pyjson.Object {
	for _, m := range pyjson.Members(v) {
		if path != "" {
			m.Key = path + "." + m.Key
		}
		t.in.Budget.Step(1 + len(m.Key)/8) // a path is kept, so it costs more than text that is only read
		switch m.Value.(type) {
		case pyjson.Object, []any:
			found = t.leaves(found, m.Key, m.Value)
		default:
			found = append(found, m)
		}
	}
	return found
}

func index(leaves pyjson.Object, fold bool) map[string]any {
	at := make(map[string]any, len(leaves))
	for _, leaf := range leaves {
		if fold {
			leaf.Key = strings.ToLower(leaf.Key)
		}
		at[leaf.Key] = leaf.Value
	}
	return at
}
