package fastapi

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/text/pyjson"
)

// maxFaults bounds a 422, in which each item of a list may be at fault.
const maxFaults = 100

// A Model is a pydantic model. Fields that it does not declare are ignored.
type Model struct {
	Name   string
	Fields []Field
}

// A Field is one attribute of a [Model].
type Field struct {
	Name     string
	Type     Type
	Required bool
	Nullable bool
	// Model describes a Dict's own fields, and Items a List's items.
	Model *Model
	Items *Field
	// Enum lists the values that a String may have.
	Enum []string
	// Default is only shown in the OpenAPI document.
	Default any
}

// A Type is the type of a [Field], by its name in JSON Schema.
type Type string

// The types.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Any     Type = ""
	List    Type = "array"
	Dict    Type = "object"
)

// readBody returns the body as FastAPI hands it to pydantic: nil if it is empty,
// and as text unless it is declared to be JSON or not declared at all.
func readBody(c *Context) (body any, refusal *Response) {
	if len(c.Exchange.Body()) == 0 {
		return nil, nil
	}
	if t := c.MediaType(); t != "" && t != TypeJSON && (!strings.HasPrefix(t, "application/") || !strings.HasSuffix(t, "+json")) {
		return string(c.Exchange.Body()), nil
	}
	body, err := c.DecodedBody()
	if syntax, ok := errors.AsType[*pyjson.SyntaxError](err); ok {
		invalid := problem{"json_invalid", "JSON decode error"}.at(pyjson.Object{}, "body", syntax.Pos)
		invalid = append(invalid, pyjson.Obj("ctx", pyjson.Obj("error", syntax.Msg))...)
		return nil, Detail(http.StatusUnprocessableEntity, []any{invalid})
	}
	if err != nil {
		return nil, Detail(http.StatusBadRequest, "There was an error parsing the body")
	}
	return body, nil
}

// A problem is a kind of validation error. The zero value is none.
type problem struct{ kind, msg string }

var (
	missing         = problem{"missing", "Field required"}
	notModel        = problem{"model_attributes_type", "Input should be a valid dictionary or object to extract fields from"}
	notString       = problem{"string_type", "Input should be a valid string"}
	notList         = problem{"list_type", "Input should be a valid list"}
	notDict         = problem{"dict_type", "Input should be a valid dictionary"}
	notInteger      = problem{"int_type", "Input should be a valid integer"}
	unparsedInt     = problem{"int_parsing", "Input should be a valid integer, unable to parse string as an integer"}
	notNumber       = problem{"float_type", "Input should be a valid number"}
	unparsedNumber  = problem{"float_parsing", "Input should be a valid number, unable to parse string as a number"}
	notBoolean      = problem{"bool_type", "Input should be a valid boolean"}
	unparsedBoolean = problem{"bool_parsing", "Input should be a valid boolean, unable to interpret input"}
	hasAFraction    = problem{"int_from_float", "Input should be a valid integer, got a number with a fractional part"}
)

func (p problem) at(input any, loc ...any) pyjson.Object {
	return pyjson.Obj("type", p.kind, "loc", loc, "msg", p.msg, "input", input)
}

// unprocessable is the 422. Every fault may echo the whole body, so inputs are left out if they make it too large.
func unprocessable(faults []any) *Response {
	body, err := pyjson.Compact(pyjson.Obj("detail", faults))
	if err == nil {
		return Content(http.StatusUnprocessableEntity, TypeJSON, body)
	}
	if !errors.Is(err, pyjson.ErrTooLarge) {
		return InternalError()
	}
	for i, fault := range faults {
		faults[i] = slices.DeleteFunc(fault.(pyjson.Object), func(m pyjson.Member) bool { return m.Key == "input" })
	}
	return Detail(http.StatusUnprocessableEntity, faults)
}

func (r *Route) validate(c *Context, body any) (faults []any) {
	for _, name := range r.Query {
		if _, ok := c.QueryParam(name); !ok {
			faults = append(faults, missing.at(nil, "query", name))
		}
	}
	for _, count := range r.Counts {
		if _, fault := count.read(c); fault != nil {
			faults = append(faults, fault)
		}
	}
	if r.Body == nil {
		return faults
	}
	if body == nil {
		return append(faults, missing.at(nil, "body"))
	}
	return r.Body.validate(faults, body, []any{"body"})
}

func (m *Model) validate(faults []any, v any, loc []any) []any {
	object, ok := v.(pyjson.Object)
	if !ok {
		return append(faults, notModel.at(v, loc...))
	}
	for _, f := range m.Fields {
		at := append(slices.Clip(loc), f.Name)
		if member, present := object.Lookup(f.Name); present {
			faults = f.validate(faults, member, at)
		} else if f.Required {
			faults = append(faults, missing.at(v, at...))
		}
	}
	return faults
}

func (f *Field) validate(faults []any, v any, loc []any) []any {
	switch p := f.Type.check(v); {
	case v == nil && f.Nullable:
	case f.Model != nil:
		return f.Model.validate(faults, v, loc)
	case len(f.Enum) > 0:
		if text, _ := v.(string); !slices.Contains(f.Enum, text) {
			return append(faults, notAmong(f.Enum, v, loc))
		}
	case p != problem{}:
		return append(faults, p.at(v, loc...))
	case f.Items != nil:
		items, _ := v.([]any)
		for i := 0; i < len(items) && len(faults) < maxFaults; i++ {
			faults = f.Items.validate(faults, items[i], append(slices.Clip(loc), i))
		}
	}
	return faults
}

func notAmong(values []string, v any, loc []any) pyjson.Object {
	expected := "'" + values[len(values)-1] + "'"
	if len(values) > 1 {
		expected = "'" + strings.Join(values[:len(values)-1], "', '") + "' or " + expected
	}
	fault := problem{"literal_error", "Input should be " + expected}.at(v, loc...)
	return append(fault, pyjson.Obj("ctx", pyjson.Obj("expected", expected))...)
}

func (t Type) check(v any) (p problem) {
	switch python := pyjson.TypeName(v); {
	case t == Integer:
		_, p = toInteger(v)
	case t == Boolean:
		_, p = toBoolean(v)
	case t == Number && python == "str":
		if _, err := strconv.ParseFloat(strings.TrimSpace(v.(string)), 64); err != nil {
			p = unparsedNumber
		}
	case t == Number && python != "int" && python != "float" && python != "bool":
		p = notNumber
	case t == String && python != "str":
		p = notString
	case t == List && python != "list":
		p = notList
	case t == Dict && python != "dict":
		p = notDict
	}
	return p
}

// Bool returns the value of a [Boolean] field, which pydantic also makes from 0, 1 and words such as "yes".
func Bool(v any) bool {
	truth, _ := toBoolean(v)
	return truth
}

func toBoolean(v any) (bool, problem) {
	switch v.(type) {
	case bool, int64, float64, string:
		word := strings.ToLower(fmt.Sprint(v))
		if i := slices.Index([]string{"0", "1", "false", "true", "no", "yes", "off", "on", "f", "t", "n", "y"}, word); i >= 0 {
			return i%2 == 1, problem{}
		}
		return false, unparsedBoolean
	}
	return false, notBoolean
}

// Int returns the value of an [Integer] field, which pydantic also makes from a
// bool, a whole float or a numeral.
func Int(v any) (*big.Int, bool) {
	n, p := toInteger(v)
	return n, p == problem{}
}

func toInteger(v any) (*big.Int, problem) {
	switch v := v.(type) {
	case int64:
		return big.NewInt(v), problem{}
	case *big.Int:
		return v, problem{}
	case bool:
		if v {
			return big.NewInt(1), problem{}
		}
		return new(big.Int), problem{}
	case float64:
		if v != math.Trunc(v) || math.IsInf(v, 0) {
			return nil, hasAFraction
		}
		n, _ := big.NewFloat(v).Int(nil)
		return n, problem{}
	case string:
		whole, fraction, _ := strings.Cut(strings.TrimSpace(v), ".")
		n, err := strconv.ParseInt(whole, 10, 64)
		if err != nil || strings.Trim(fraction, "0") != "" {
			return nil, unparsedInt
		}
		return big.NewInt(n), problem{}
	}
	return nil, notInteger
}
