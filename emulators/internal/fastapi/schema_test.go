package fastapi

import (
	"strings"
	"testing"

	"antlion/internal/text/pyjson"
)

var order = &Model{Name: "Order", Fields: []Field{
	{Name: "mode", Type: String, Enum: []string{"a", "b", "c"}},
	{Name: "rush", Type: Boolean, Nullable: true},
	{Name: "lines", Type: List, Required: true, Items: &Field{Type: Dict, Model: &Model{Name: "Line", Fields: []Field{
		{Name: "unit_price", Type: Number, Required: true},
	}}}},
}}

func TestNestedValidation(t *testing.T) {
	for body, want := range map[string]string{
		`{"mode": "b", "rush": "Yes", "lines": [{"unit_price": "1.5"}]}`: `[]`,
		`{"rush": null, "lines": []}`:                                    `[]`,
		`{"mode": "x", "lines": []}`: `[{"type":"literal_error","loc":["body","mode"],"msg":"Input should be 'a', 'b' or 'c'",` +
			`"input":"x","ctx":{"expected":"'a', 'b' or 'c'"}}]`,
		`{"rush": [], "lines": [{"unit_price": 1}, {}]}`: `[{"type":"bool_type","loc":["body","rush"],"msg":"Input should be a valid boolean","input":[]},` +
			`{"type":"missing","loc":["body","lines",1,"unit_price"],"msg":"Field required","input":{}}]`,
	} {
		decoded, err := pyjson.Decoder{}.Decode(body)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(OK(order.validate([]any{}, decoded, []any{"body"})).Body); got != want {
			t.Errorf("%s gave %s", body, got)
		}
	}
}

func TestOpenAPIFollowsTheRoutes(t *testing.T) {
	app := &App{Routes: []Route{
		{Methods: "POST", Path: "/shops/{shop_id}/orders", Name: "create_order", Body: order},
		{Methods: "GET", Path: "/secret", Hidden: true},
	}}
	document := string(app.OpenAPI(Info{Title: "Shop", Version: "1"})(nil).Body)
	for _, want := range []string{
		`{"openapi":"3.1.0","info":{"title":"Shop","version":"1"},"paths":{"/shops/{shop_id}/orders":{"post":{"summary":"Create Order",`,
		`"operationId":"create_order_shops__shop_id__orders_post"`,
		`"Line":{"properties":{"unit_price":{"type":"number","title":"Unit Price"}},"type":"object","required":["unit_price"],"title":"Line"}`,
	} {
		if !strings.Contains(document, want) || strings.Contains(document, "/secret") {
			t.Errorf("want %s in\n%s", want, document)
		}
	}
}
