package agenta

import (
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

// Each mapped field may repeat the whole trace, and each part of a path searches it.
const (
	maxMappedFields = 32
	maxMappedBody   = 64 << 10
	maxPathParts    = 32
)

var mappingInput = &fastapi.Model{Name: "EvaluatorMappingInputInterface", Fields: []fastapi.Field{
	{Name: "inputs", Type: fastapi.Dict, Required: true},
	{Name: "mapping", Type: fastapi.Dict, Required: true},
}}

// mapTrace picks values out of a trace by dotted paths. What is not there is null.
func mapTrace(c *fastapi.Context) *fastapi.Response {
	inputs, mapping := c.Fields().Object("inputs"), c.Fields().Object("mapping")
	if len(mapping) > maxMappedFields || len(c.Exchange.Body()) > maxMappedBody {
		return fastapi.InternalError()
	}
	var spans []pyjson.Object
	if inputs.Text("version") == "3.0" {
		spans = flattenSpans(nil, inputs.Object("tree").Get("nodes"))
	}
	outputs := pyjson.Object{}
	for _, m := range mapping {
		path, _ := m.Value.(string)
		parts := strings.SplitN(strings.TrimPrefix(path, "trace."), ".", maxPathParts)
		outputs = append(outputs, pyjson.Member{Key: m.Key, Value: follow(spans, parts)})
	}
	return fastapi.OK(pyjson.Obj("outputs", outputs))
}

// flattenSpans adds the spans in a list or object of them, each before its children.
func flattenSpans(spans []pyjson.Object, nodes any) []pyjson.Object {
	for _, m := range pyjson.Members(nodes) {
		if span, ok := m.Value.(pyjson.Object); ok {
			spans = flattenSpans(append(spans, span), span.Get("nodes"))
		} else {
			spans = flattenSpans(spans, m.Value)
		}
	}
	return spans
}

// follow starts at the span that the first part names.
func follow(spans []pyjson.Object, parts []string) any {
	at := findSpan(spans, parts[0], "")
	for _, part := range parts[1:] {
		object, _ := at.(pyjson.Object)
		at = descend(spans, object, part)
	}
	return at
}

// descend finds a name among an object's own fields, then its data, metrics and meta, then its child spans.
func descend(spans []pyjson.Object, from pyjson.Object, name string) any {
	for _, place := range []pyjson.Object{from, from.Object("data"), from.Object("metrics"), from.Object("meta")} {
		if v, ok := place.Lookup(name); ok {
			return v
		}
	}
	if id := from.Object("node").Text("id"); id != "" {
		return findSpan(spans, name, id)
	}
	return nil
}

// findSpan takes any parent if none is given.
func findSpan(spans []pyjson.Object, name, parent string) any {
	for _, span := range spans {
		if span.Object("node").Text("name") == name && (parent == "" || span.Object("parent").Text("id") == parent) {
			return span
		}
	}
	return nil
}
