package pysyntax

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
)

var operatorNames = strings.Fields(`- And Or Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd
	FloorDiv Invert Not UAdd USub Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn`)

// dump writes a tree in the form of testdata/oracle.py.
func dump(node Node) string {
	var out strings.Builder
	dumpValue(&out, reflect.ValueOf(node))
	return out.String()
}

func dumpValue(out *strings.Builder, v reflect.Value) {
	switch {
	case v.IsZero():
		out.WriteString("-")
	case v.Kind() == reflect.Interface:
		dumpValue(out, v.Elem())
	case v.Kind() == reflect.Pointer:
		dumpNode(out, v)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			out.WriteByte("[ "[min(i, 1)])
			dumpValue(out, v.Index(i))
		}
		out.WriteString("]")
	case v.Kind() == reflect.Bool:
		out.WriteString("1")
	case v.Type() == reflect.TypeFor[Operator]():
		out.WriteString(operatorNames[v.Uint()])
	default:
		fmt.Fprint(out, v)
	}
}

func dumpNode(out *strings.Builder, v reflect.Value) {
	out.WriteString("(" + strings.ToLower(v.Elem().Type().Name()))
	switch node := v.Interface().(Node); node.(type) {
	case *Module, *Arguments, *WithItem, *Comprehension, *MatchCase: // CPython gives these no position
	default:
		fmt.Fprintf(out, " %d:%d", node.Pos().Start, node.Pos().End)
	}
	for _, field := range dumpedFields(v.Elem().Type()) {
		value := v.Elem().Field(field.Index[0])
		if field.Type == reflect.TypeFor[any]() {
			out.WriteString(" value=" + dumpConstant(value.Interface()))
		} else if !value.IsZero() {
			out.WriteString(" " + field.Name + "=")
			dumpValue(out, value)
		}
	}
	out.WriteString(")")
}

var fieldCache sync.Map

func dumpedFields(t reflect.Type) []reflect.StructField {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]reflect.StructField)
	}
	var fields []reflect.StructField
	for field := range t.Fields() {
		if field.Type != reflect.TypeFor[Span]() {
			field.Name = strings.ToLower(field.Name)
			fields = append(fields, field)
		}
	}
	slices.SortFunc(fields, func(a, b reflect.StructField) int { return strings.Compare(a.Name, b.Name) })
	fieldCache.Store(t, fields)
	return fields
}

func dumpConstant(value any) string {
	switch v := value.(type) {
	case int64, *big.Int:
		return fmt.Sprintf("%#x", v)
	case float64:
		return fmt.Sprintf("f%016x", math.Float64bits(v))
	case complex128:
		return fmt.Sprintf("j%016x", math.Float64bits(imag(v)))
	case string:
		return fmt.Sprintf("s%x", v)
	case []byte:
		return fmt.Sprintf("b%x", v)
	case Ellipsis:
		return "..."
	}
	return describeConstant(value)
}
