package jobs

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
	"antlion/internal/text/pyjson"
)

const (
	// maxResultDepth is where pydantic takes nesting for a circular reference.
	maxResultDepth = 255
	// maxShownInput is the longest repr that a validation error quotes whole.
	maxShownInput = 50
)

func allowed() pyjson.Object { return pyjson.Obj("action", "allow") }

// result converts what a guardrail returned as pydantic does. It raises if that cannot be serialised.
func (r *runner) result(v python.Value) (pyjson.Object, *failure) {
	switch known := python.Unwrap(v).(type) {
	case *python.Opaque:
		return allowed(), nil
	case *python.Dict:
		if message := r.keyFaults(known); message != "" {
			return nil, executionFailure("Unexpected error: " + message)
		}
		return r.object(known, 0), nil
	}
	return pyjson.Obj("action", "allow", "warning", "Expected dict result, got "+v.Type().Name+". Treating as allow."), nil
}

// keyFaults returns the validation error for keys that are not text, or "".
func (r *runner) keyFaults(result *python.Dict) string {
	var faults []string
	for _, key := range r.in.Collect(result) {
		switch python.Unwrap(key).(type) {
		case *python.Str, *python.Bytes, *python.Opaque:
			continue
		}
		shown := r.in.Repr(key)
		place := shown
		if strings.Contains(place, ".") {
			place = "`" + place + "`"
		}
		if len(shown) > maxShownInput {
			shown = strings.ToValidUTF8(shown[:maxShownInput/2]+"..."+shown[len(shown)-maxShownInput/2+1:], "")
		}
		fault := fmt.Sprintf("\nresult.%s.[key]\n  Input should be a valid string [type=string_type, input_value=%s, input_type=%s]\n"+
			"    For further information visit https://errors.pydantic.dev/2.12/v/string_type", place, shown, key.Type().Name)
		r.in.Budget.Allocated(len(fault))
		faults = append(faults, fault)
	}
	switch len(faults) {
	case 0:
		return ""
	case 1:
		return "1 validation error for TestCustomCodeGuardrailResponse" + faults[0]
	}
	return fmt.Sprintf("%d validation errors for TestCustomCodeGuardrailResponse%s", len(faults), strings.Join(faults, ""))
}

func (r *runner) object(dict *python.Dict, depth int) pyjson.Object {
	object := pyjson.Object{}
	for _, key := range r.in.Collect(dict) {
		if v := dict.Get(r.in, key); v != nil {
			object = append(object, pyjson.Member{Key: r.key(key), Value: r.value(v, depth+1)})
		}
	}
	return object
}

func (r *runner) key(key python.Value) string {
	switch known := python.Unwrap(key).(type) {
	case *python.Str, *python.Bytes, *python.Opaque:
		return r.value(known, 0).(string)
	case python.Bool:
		return strings.ToLower(r.in.Str(known))
	}
	return r.text(r.in.NewStr(r.in.Str(key)))
}

// text pays for a string each time, since one value may be in the result many times.
func (r *runner) text(s *python.Str) string {
	r.in.Budget.Alloc(len(s.Text))
	return s.Text
}

func (r *runner) value(v python.Value, depth int) any {
	in := r.in
	if in.Budget.Alloc(python.SlotSize); depth > maxResultDepth {
		in.Raise(python.ValueError, "Circular reference detected (depth exceeded)")
	}
	switch known := python.Unwrap(v).(type) {
	case *python.Opaque:
		return ""
	case *python.Str:
		return r.text(known)
	case *python.Bytes:
		if !utf8.Valid(known.Data) {
			in.Raise(python.ValueError, "invalid utf-8 sequence")
		}
		return r.text(&python.Str{Text: string(known.Data), Origin: known.Origin})
	case python.Bool:
		return bool(known)
	case python.Int:
		return int64(known)
	case python.BigInt:
		return pyjson.Raw(r.text(in.NewStr(in.Repr(known))))
	case python.Float:
		if math.IsNaN(float64(known)) || math.IsInf(float64(known), 0) {
			return nil
		}
		return float64(known)
	case *python.Dict:
		return r.object(known, depth)
	}
	return r.other(v, depth)
}

// other converts the remaining types that pydantic knows.
func (r *runner) other(v python.Value, depth int) any {
	switch class := python.Unwrap(v).Type(); class.Path() {
	case "NoneType":
		return nil
	case "list", "tuple", "set", "frozenset", "generator":
		return lists.Map(r.in.Collect(v), func(item python.Value) any { return r.value(item, depth+1) })
	case "datetime.datetime", "datetime.date", "datetime.time":
		return r.value(r.in.CallMethod(v, "isoformat"), depth+1)
	case "pathlib.PosixPath", "uuid.UUID", "complex":
		return r.text(r.in.NewStr(r.in.Str(v)))
	}
	r.in.Raise(python.ValueError, "Unable to serialize unknown type")
	return nil
}
