package fastapi

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"antlion/internal/text/pyjson"
)

// Info heads an OpenAPI document.
type Info struct{ Title, Description, Version, Server string }

var (
	pathParameter = regexp.MustCompile(`\{(\w+)(?::path)?\}`)
	notWord       = regexp.MustCompile(`\W`)
	word          = regexp.MustCompile(`[a-zA-Z]+`)
)

// generated serves a document that is made at its first use, when the routes are complete.
func generated(document func() pyjson.Object) Handler {
	handler := sync.OnceValue(func() Handler { return Static(TypeJSON, string(OK(document()).Body)) })
	return func(c *Context) *Response { return handler()(c) }
}

// RouteList serves every route's path, methods and name, as LiteLLM's /routes does.
func (a *App) RouteList() Handler {
	return generated(func() pyjson.Object {
		var routes []any
		for _, r := range a.Routes {
			methods := Array(strings.Split(r.Methods, ", "))
			routes = append(routes, pyjson.Obj("path", r.Path, "methods", methods, "name", r.name(), "endpoint", r.name()))
		}
		return pyjson.Obj("routes", routes)
	})
}

// OpenAPI serves the document that FastAPI would generate from the routes.
func (a *App) OpenAPI(info Info) Handler {
	return generated(func() pyjson.Object {
		about := pyjson.Obj("title", info.Title)
		if info.Description != "" {
			about = with(about, "description", info.Description)
		}
		document := pyjson.Obj("openapi", "3.1.0", "info", with(about, "version", info.Version))
		if info.Server != "" {
			document = with(document, "servers", []any{pyjson.Obj("url", info.Server)})
		}
		all := schemas{}
		paths := a.paths(all)
		var named pyjson.Object
		for _, name := range slices.Sorted(maps.Keys(all)) {
			named = with(named, name, all[name])
		}
		return with(document, "paths", paths, "components", pyjson.Obj("schemas", named))
	})
}

func with(o pyjson.Object, pairs ...any) pyjson.Object { return append(o, pyjson.Obj(pairs...)...) }

func (a *App) paths(all schemas) (paths pyjson.Object) {
	for _, r := range a.Routes {
		if r.Hidden {
			continue
		}
		path := pathParameter.ReplaceAllString(r.Path, "{$1}")
		at := slices.IndexFunc(paths, func(m pyjson.Member) bool { return m.Key == path })
		if at < 0 {
			at, paths = len(paths), with(paths, path, pyjson.Object{})
		}
		for method := range strings.SplitSeq(strings.ToLower(r.Methods), ", ") {
			if operations := paths[at].Value.(pyjson.Object); method != "head" && operations.Get(method) == nil {
				paths[at].Value = with(operations, method, r.operation(path, method, all))
			}
		}
	}
	return paths
}

func (r *Route) name() string {
	return cmp.Or(r.Name, strings.Join(word.FindAllString(r.Path, -1), "_"), "home")
}

func (r *Route) operation(path, method string, all schemas) (op pyjson.Object) {
	if r.Tag != "" {
		op = with(op, "tags", []any{r.Tag})
	}
	op = with(op, "summary", title(r.name()), "operationId", notWord.ReplaceAllString(r.name()+path, "_")+"_"+method)

	var parameters []any
	parameter := func(name, place string) {
		parameters = append(parameters, pyjson.Obj("name", name, "in", place, "required", true, "schema", pyjson.Obj("type", "string", "title", title(name))))
	}
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		parameter(match[1], "path")
	}
	for _, name := range r.Query {
		parameter(name, "query")
	}
	if parameters != nil {
		op = with(op, "parameters", parameters)
	}
	content := func(schema pyjson.Object) pyjson.Object { return pyjson.Obj(TypeJSON, pyjson.Obj("schema", schema)) }
	if r.Body != nil {
		op = with(op, "requestBody", pyjson.Obj("content", content(all.reference(r.Body)), "required", true))
	}
	responses := pyjson.Obj("200", pyjson.Obj("description", "Successful Response", "content", content(pyjson.Object{})))
	if parameters != nil || r.Body != nil {
		responses = with(responses, "422", pyjson.Obj("description", "Validation Error", "content", content(all.reference(validationErrors))))
	}
	return with(op, "responses", responses)
}

var validationErrors = &Model{Name: "HTTPValidationError", Fields: []Field{
	{Name: "detail", Type: List, Items: &Field{Type: Dict, Model: &Model{Name: "ValidationError", Fields: []Field{
		{Name: "loc", Type: List, Required: true}, {Name: "msg", Type: String, Required: true}, {Name: "type", Type: String, Required: true},
	}}}},
}}

// schemas are the models that a document refers to, by name.
type schemas map[string]pyjson.Object

func (all schemas) reference(m *Model) pyjson.Object {
	name := cmp.Or(m.Name, "Body")
	if all[name] == nil {
		all[name] = pyjson.Object{} // a model may contain itself
		properties := pyjson.Object{}
		var required []any
		for _, f := range m.Fields {
			schema := all.of(&f)
			if f.Model == nil {
				schema = with(schema, "title", title(f.Name))
			}
			if f.Default != nil {
				schema = with(schema, "default", f.Default)
			}
			if properties = with(properties, f.Name, schema); f.Required {
				required = append(required, f.Name)
			}
		}
		schema := pyjson.Obj("properties", properties, "type", "object")
		if required != nil {
			schema = with(schema, "required", required)
		}
		all[name] = with(schema, "title", name)
	}
	return pyjson.Obj("$ref", "#/components/schemas/"+name)
}

func (all schemas) of(f *Field) pyjson.Object {
	schema := pyjson.Object{}
	switch {
	case f == nil:
		return schema
	case f.Model != nil:
		schema = all.reference(f.Model)
	case f.Type == List:
		schema = pyjson.Obj("items", all.of(f.Items), "type", string(List))
	case f.Type == Dict:
		schema = pyjson.Obj("additionalProperties", true, "type", string(Dict))
	case f.Type != Any:
		schema = pyjson.Obj("type", string(f.Type))
	}
	if len(f.Enum) > 0 {
		schema = with(schema, "enum", Array(f.Enum))
	}
	if f.Nullable {
		return pyjson.Obj("anyOf", []any{schema, pyjson.Obj("type", "null")})
	}
	return schema
}

// title is Python's name.replace("_", " ").title().
func title(name string) string {
	return word.ReplaceAllStringFunc(strings.ReplaceAll(name, "_", " "), func(w string) string {
		return strings.ToUpper(w[:1]) + strings.ToLower(w[1:])
	})
}
