package stdlib

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"

	"antlion/internal/sim/python"
	"antlion/internal/text/pyjson"
)

// jsonBytesPerByte bounds what the decoder allocates for a byte of "[0,0,0]".
const jsonBytesPerByte = 16

var jsonDecodeError = python.NewType("json.decoder.JSONDecodeError", python.ValueError)

func fillJSON(_ *python.Interp, m *python.Module) {
	m.Set("JSONDecodeError", jsonDecodeError)
	m.Functions(python.Natives{
		"loads": jsonLoads, "dumps": jsonDumps, "load": loadFromFile(jsonLoads), "dump": dumpToFile(jsonDumps),
	})
}

func fillJSONDecoder(_ *python.Interp, m *python.Module) { m.Set("JSONDecodeError", jsonDecodeError) }

// loadFromFile makes load(file) out of loads(data).
func loadFromFile(loads python.Native) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		file := in.Bind(c, "fp", "...")[0]
		c.Args = append([]python.Value{in.CallMethod(file, "read")}, c.Args[min(1, len(c.Args)):]...)
		return loads(in, c)
	}
}

// dumpToFile makes dump(value, file) out of dumps(value).
func dumpToFile(dumps python.Native) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "obj", "fp", "...")
		c.Args = args[:1]
		in.CallMethod(args[1], "write", dumps(in, c))
		return nil
	}
}

// FromJSON returns the Python value of what package pyjson has decoded.
func FromJSON(in *python.Interp, v any) python.Value { return fromJSON(in, v, nil) }

func fromJSON(in *python.Interp, v any, objectHook python.Value) python.Value {
	defer in.Budget.Leave(in.Budget.Enter())
	in.Budget.Step(1)
	switch v := v.(type) {
	case bool:
		return python.Bool(v)
	case int:
		return python.Int(v)
	case int64:
		return python.Int(v)
	case *big.Int:
		return in.NewInt(v)
	case float64:
		return python.Float(v)
	case string:
		return loadedStr(in, v)
	case []any:
		list := in.NewList(make([]python.Value, len(v))...)
		for i, item := range v {
			list.Items[i] = fromJSON(in, item, objectHook)
		}
		return list
	case pyjson.Object:
		dict := in.NewDict()
		for _, member := range v {
			dict.Set(in, loadedStr(in, member.Key), fromJSON(in, member.Value, objectHook))
		}
		if python.Given(objectHook) {
			return in.Call(objectHook, dict)
		}
		return dict
	}
	return python.None
}

// loadedStr returns a string that stood whole in loaded data, so it is no more built than that data.
func loadedStr(in *python.Interp, text string) *python.Str {
	s := in.NewStr(text)
	s.Origin = in.Tainted()
	return s
}

// ToJSON returns v as package pyjson writes it, and raises what json.dumps would.
func ToJSON(in *python.Interp, v python.Value) any {
	decoded, err := pyjson.Decoder{}.Decode(in.Text(jsonDumps(in, python.Call{Name: "dumps", Args: []python.Value{v}})))
	raiseJSONError(in, err)
	return decoded
}

func jsonLoads(in *python.Interp, c python.Call) python.Value {
	decoder := pyjson.Decoder{NamesTrailingComma: in.Minor >= 13}
	pay := func(size int) {
		in.Afford(size, jsonBytesPerByte)
		in.Budget.Step(size / 2)
	}
	var v any
	var err error
	args := in.Bind(c, "s", "object_hook?", "...")
	for _, k := range c.Kwargs {
		if k.Name != "s" && k.Name != "object_hook" && k.Name != "strict" && python.Given(k.Value) {
			return in.Gap("json.loads(" + k.Name + ")")
		}
	}
	switch source := in.Known(args[0]).(type) {
	case *python.Str:
		pay(len(source.Text))
		in.Budget.Floats(source.Text)
		v, err = decoder.Decode(source.Text)
	case *python.Bytes:
		pay(len(source.Data))
		in.Budget.Floats(strings.ReplaceAll(string(source.Data), "\x00", "")) // it may be UTF-16 or UTF-32
		v, err = decoder.DecodeBytes(source.Data)
	default:
		in.Raise(python.TypeError, "the JSON object must be str, bytes or bytearray, not %s", source.Type().Name)
	}
	raiseJSONError(in, err)
	return fromJSON(in, v, args[1])
}

func raiseJSONError(in *python.Interp, err error) {
	if fault, ok := errors.AsType[*pyjson.SyntaxError](err); ok {
		e := in.NewException(jsonDecodeError, in.NewStr(fault.Error()))
		e.Dict = in.NewDict("msg", python.Const(fault.Msg), "pos", python.Int(fault.Pos), "lineno", python.Int(fault.Line), "colno", python.Int(fault.Column))
		in.Throw(e)
	}
	if fault, ok := errors.AsType[*pyjson.Exception](err); ok {
		class := map[string]*python.Type{"ValueError": python.ValueError, "RecursionError": python.RecursionError, "UnicodeDecodeError": python.UnicodeDecodeError}[fault.Class]
		class = cmp.Or(class, python.ValueError)
		in.Raise(class, "%s", fault.Msg)
	}
}

// A jsonWriter lays out containers, and leaves strings and numbers to pyjson.
type jsonWriter struct {
	in                           *python.Interp
	scalars                      pyjson.Encoder
	comma, colon, indent         string
	indented, sortKeys, skipKeys bool
	fallback                     python.Value
	open                         []python.Value
	out                          strings.Builder
}

func jsonDumps(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "obj", "indent?", "separators?", "sort_keys?", "skipkeys?", "default?", "ensure_ascii?", "allow_nan?", "cls?", "...")
	if python.Given(args[8]) {
		return in.Gap("json.dumps(cls)")
	}
	w := jsonWriter{in: in, comma: ", ", colon: ": ", sortKeys: in.Flag(args[3]), skipKeys: in.Flag(args[4]), fallback: args[5]}
	w.scalars = pyjson.Encoder{Unicode: args[6] != nil && !in.Truth(args[6]), Strict: args[7] != nil && !in.Truth(args[7])}
	if w.indented = python.Given(args[1]); w.indented {
		w.comma = ","
		if text, ok := args[1].(*python.Str); ok {
			w.indent = text.Text
		} else {
			width := max(0, in.Int(args[1]))
			in.Budget.Alloc(width)
			w.indent = strings.Repeat(" ", width)
		}
	}
	if python.Given(args[2]) {
		pair := in.Collect(args[2])
		if len(pair) != 2 {
			in.Raise(python.ValueError, "not enough values to unpack (expected 2, got %d)", len(pair))
		}
		w.comma, w.colon = in.Text(pair[0]), in.Text(pair[1])
	}
	w.value(args[0])
	return in.NewStr(w.out.String())
}

func (w *jsonWriter) write(text string) {
	w.in.Budget.Alloc(2 * len(text))
	w.out.WriteString(text)
}

// scalar returns the JSON for anything but a container, or "".
func (w *jsonWriter) scalar(v python.Value) string {
	var plain any
	switch known := python.Unwrap(v).(type) {
	case *python.Str, *python.Opaque:
		text := w.in.TextOrMark(known)
		w.in.Afford(len(text), len(`\u0000`))
		plain = text
	case python.Bool:
		plain = bool(known)
	case python.Int, python.BigInt:
		return w.in.Repr(known)
	case python.Float:
		if plain = float64(known); w.scalars.Strict && (math.IsNaN(float64(known)) || math.IsInf(float64(known), 0)) {
			w.in.Raise(python.ValueError, "Out of range float values are not JSON compliant: %s", w.in.Repr(known))
		}
	default:
		if v != python.None {
			return ""
		}
	}
	text, err := w.scalars.Append(nil, plain)
	raiseJSONError(w.in, err)
	return string(text)
}

func (w *jsonWriter) value(v python.Value) {
	in := w.in
	in.Budget.Step(4 + len(w.open)/8)
	if text := w.scalar(v); text != "" {
		w.write(text)
		return
	}
	if slices.Contains(w.open, v) {
		in.Raise(python.ValueError, "Circular reference detected")
	}
	defer in.Budget.Leave(in.Budget.Enter())
	switch known := python.Unwrap(v).(type) {
	case *python.List, *python.Tuple:
		w.container(v, "[", "]", in.Collect(known), w.value)
	case *python.Dict:
		w.object(known)
	default:
		if !python.Given(w.fallback) {
			in.Raise(python.TypeError, "Object of type %s is not JSON serializable", v.Type().Name)
		}
		w.value(in.Call(w.fallback, v))
	}
}

func (w *jsonWriter) object(dict *python.Dict) {
	in, keys := w.in, w.in.Collect(dict)
	if w.skipKeys {
		keys = slices.DeleteFunc(keys, func(key python.Value) bool { return w.scalar(key) == "" })
	}
	if w.sortKeys {
		sorted := in.NewList(keys...)
		in.CallMethod(sorted, "sort")
		keys = sorted.Items
	}
	w.container(dict, "{", "}", keys, func(key python.Value) {
		text := w.scalar(key)
		if text == "" {
			in.Raise(python.TypeError, "keys must be str, int, float, bool or None, not %s", key.Type().Name)
		} else if text[0] != '"' {
			text = `"` + text + `"`
		}
		w.write(text + w.colon)
		w.value(in.Item(dict, key))
	})
}

func (w *jsonWriter) container(v python.Value, opener, closer string, items []python.Value, each func(python.Value)) {
	w.write(opener)
	w.open = append(w.open, v)
	for i, item := range items {
		if i > 0 {
			w.write(w.comma)
		}
		w.newLine()
		each(item)
	}
	if w.open = w.open[:len(w.open)-1]; len(items) > 0 {
		w.newLine()
	}
	w.write(closer)
}

func (w *jsonWriter) newLine() {
	if w.indented {
		w.in.Afford(len(w.open), len(w.indent))
		w.write("\n" + strings.Repeat(w.indent, len(w.open)))
	}
}
