package fastapi

import (
	"errors"
	"math"
	"math/big"
	"net/http"
	"strconv"
	"strings"

	"antlion/internal/pyjson"
)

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
	missing      = problem{"missing", "Field required"}
	notModel     = problem{"model_attributes_type", "Input should be a valid dictionary or object to extract fields from"}
	notString    = problem{"string_type", "Input should be a valid string"}
	notList      = problem{"list_type", "Input should be a valid list"}
	notDict      = problem{"dict_type", "Input should be a valid dictionary"}
	notInteger   = problem{"int_type", "Input should be a valid integer"}
	unparsedInt  = problem{"int_parsing", "Input should be a valid integer, unable to parse string as an integer"}
	hasAFraction = problem{"int_from_float", "Input should be a valid integer, got a number with a fractional part"}
)

func (p problem) at(input any, loc ...any) pyjson.Object {
	return pyjson.Obj("type", p.kind, "loc", loc, "msg", p.msg, "input", input)
}

func (r *Route) validate(c *Context, body any) (faults []any) {
	for _, name := range r.Query {
		if _, ok := c.QueryParam(name); !ok {
			faults = append(faults, missing.at(nil, "query", name))
		}
	}
	if r.Body == nil {
		return faults
	}
	return append(faults, r.Body.validate(body)...)
}

func (m *Model) validate(body any) (faults []any) {
	if body == nil {
		return []any{missing.at(nil, "body")}
	}
	object, ok := body.(pyjson.Object)
	if !ok {
		return []any{notModel.at(body, "body")}
	}
	for _, f := range m.Fields {
		v, present := object.Lookup(f.Name)
		switch {
		case !present && f.Required:
			faults = append(faults, missing.at(body, "body", f.Name))
		case present && (v != nil || !f.Nullable):
			if p := f.Type.check(v); p != (problem{}) {
				faults = append(faults, p.at(v, "body", f.Name))
			}
		}
	}
	return faults
}

func (t Type) check(v any) (p problem) {
	switch python := pyjson.TypeName(v); {
	case t == Integer:
		_, p = toInteger(v)
	case t == String && python != "str":
		p = notString
	case t == List && python != "list":
		p = notList
	case t == Dict && python != "dict":
		p = notDict
	}
	return p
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
