package fastapi

import (
	"fmt"

	"antlion/internal/text/pyjson"
)

// A Count is an optional query parameter that holds an integer from 1 up.
type Count struct {
	Name    string
	Default int64
	Most    int64 // zero for no limit
}

// Value returns the parameter, or its default if it is absent or invalid.
func (n Count) Value(c *Context) int64 {
	value, _ := n.read(c)
	return value
}

func (n Count) read(c *Context) (value int64, fault pyjson.Object) {
	text, given := c.QueryParam(n.Name)
	if !given {
		return n.Default, nil
	}
	beyond := func(kind, relation, key string, limit int64) pyjson.Object {
		p := problem{kind, fmt.Sprintf("Input should be %s than or equal to %d", relation, limit)}
		return append(p.at(text, "query", n.Name), pyjson.Obj("ctx", pyjson.Obj(key, limit))...)
	}
	number, p := toInteger(text)
	switch {
	case p != problem{}:
		return n.Default, p.at(text, "query", n.Name)
	case number.Int64() < 1:
		return n.Default, beyond("greater_than_equal", "greater", "ge", 1)
	case n.Most > 0 && number.Int64() > n.Most:
		return n.Default, beyond("less_than_equal", "less", "le", n.Most)
	}
	return number.Int64(), nil
}
