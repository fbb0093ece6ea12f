package litellm

import (
	"fmt"
	"math"
	"strconv"

	"antlion/internal/text/pyjson"
)

// A numericParameter is a setting of a model call that providers check.
type numericParameter struct {
	name        string
	whole       bool
	least, most float64
}

var numericParameters = []numericParameter{
	{"temperature", false, 0, 2},
	{"top_p", false, 0, 1},
	{"presence_penalty", false, -2, 2},
	{"frequency_penalty", false, -2, 2},
	{"max_tokens", true, 1, math.Inf(1)},
	{"max_completion_tokens", true, 1, math.Inf(1)},
	{"n", true, 1, 128},
}

var jsonTypeNames = map[string]string{
	"str": "a string", "int": "an integer", "float": "a decimal", "bool": "a boolean",
	"list": "an array", "dict": "an object", "NoneType": "null",
}

// parameterFault returns a provider's reason to refuse a request, or "".
// Key checkers send impossible values, and take a 200 for a fake.
func parameterFault(request pyjson.Object, input string) string {
	if input == "input" {
		return ""
	}
	for i, v := range request.List("messages") {
		if _, ok := v.(pyjson.Object); !ok {
			return wrongType(fmt.Sprintf("messages[%d]", i), "an object", v)
		}
	}
	for _, p := range numericParameters {
		if fault := p.fault(request.Get(p.name)); fault != "" {
			return fault
		}
	}
	return ""
}

func (p numericParameter) fault(v any) string {
	kind, expected := "decimal", "a decimal"
	if p.whole {
		kind, expected = "integer", "an integer"
	}
	number, isNumber := v.(float64)
	spelled := pyjson.FloatRepr(number)
	if n, ok := v.(int64); ok {
		number, isNumber, spelled = float64(n), true, strconv.FormatInt(n, 10)
	}
	const outside = "Invalid '%s': %s %s value. Expected a value %s %v, but got %v instead."
	switch {
	case v == nil:
		return ""
	case !isNumber || p.whole && number != math.Trunc(number):
		return wrongType(p.name, expected, v)
	case number < p.least:
		return fmt.Sprintf(outside, p.name, kind, "below minimum", ">=", p.least, spelled)
	case number > p.most:
		return fmt.Sprintf(outside, p.name, kind, "above maximum", "<=", p.most, spelled)
	}
	return ""
}

func wrongType(name, expected string, v any) string {
	return fmt.Sprintf("Invalid type for '%s': expected %s, but got %s instead.", name, expected, jsonTypeNames[pyjson.TypeName(v)])
}
