package console

import (
	"cmp"
	"encoding"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"strings"
	"time"

	"antlion/internal/feeds/format"
	"antlion/internal/feeds/web"
)

// The parts of OpenAPI 3.1 that the API needs.
type (
	apiDescription struct {
		OpenAPI    string                             `json:"openapi"`
		Info       map[string]string                  `json:"info"`
		Security   []map[string][]string              `json:"security"`
		Paths      map[string]map[string]apiOperation `json:"paths"`
		Components apiComponents                      `json:"components"`
	}
	apiComponents struct {
		Schemas         apiSchemas                   `json:"schemas"`
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	}
	apiOperation struct {
		Summary     string             `json:"summary"`
		Parameters  []apiParameter     `json:"parameters,omitempty"`
		RequestBody *apiBody           `json:"requestBody,omitempty"`
		Responses   map[string]apiBody `json:"responses"`
	}
	apiParameter struct {
		Name        string    `json:"name"`
		In          string    `json:"in"`
		Description string    `json:"description,omitempty"`
		Required    bool      `json:"required"`
		Schema      apiSchema `json:"schema"`
	}
	apiBody struct {
		Description string                          `json:"description"`
		Content     map[string]map[string]apiSchema `json:"content"`
	}
	apiSchema struct {
		Ref         string               `json:"$ref,omitempty"`
		Type        string               `json:"type,omitempty"`
		Format      string               `json:"format,omitempty"`
		Description string               `json:"description,omitempty"`
		AnyOf       []apiSchema          `json:"anyOf,omitempty"`
		Items       *apiSchema           `json:"items,omitempty"`
		Properties  map[string]apiSchema `json:"properties,omitempty"`
		Values      *apiSchema           `json:"additionalProperties,omitempty"`
	}
	apiSchemas map[string]apiSchema
)

var (
	pathWildcard = regexp.MustCompile(`\{(\w+)\}`)
	notInName    = regexp.MustCompile(`[^\w.-]+`)
)

// describeAPI reads the route table, so the description cannot fall behind it.
func describeAPI() apiDescription {
	d := apiDescription{
		OpenAPI:  "3.1.0",
		Info:     map[string]string{"title": "Antlion", "version": path.Base(apiRoot)},
		Security: []map[string][]string{{"token": {}}},
		Paths:    map[string]map[string]apiOperation{},
		Components: apiComponents{
			Schemas:         apiSchemas{},
			SecuritySchemes: map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}},
		},
	}
	for _, r := range routes() {
		if !r.api() {
			continue
		}
		if d.Paths[r.apiPath()] == nil {
			d.Paths[r.apiPath()] = map[string]apiOperation{}
		}
		d.Paths[r.apiPath()][strings.ToLower(r.method)] = d.Components.Schemas.operation(r)
	}
	d.Paths[web.FilesRoot+"{file}"] = map[string]apiOperation{"get": exportOperation()}
	return d
}

// exportOperation describes the downloads, which are not in the route table.
func exportOperation() apiOperation {
	var names []string
	for _, f := range format.All() {
		names = append(names, f.AsOneFile().File)
	}
	text := apiSchema{Type: "string"}
	return apiOperation{
		Summary: "An export or a feed",
		Parameters: []apiParameter{
			{Name: "file", In: "path", Description: "One of " + strings.Join(names, ", "), Required: true, Schema: text},
			{Name: queryParam.Name, In: "query", Description: queryParam.About, Schema: text},
		},
		Responses: map[string]apiBody{
			"200":     bodyOf("The file, with an ETag", "*/*", apiSchema{}),
			"default": bodyOf("An error", "text/plain; charset=utf-8", text),
		},
	}
}

func bodyOf(description, mediaType string, schema apiSchema) apiBody {
	return apiBody{description, map[string]map[string]apiSchema{mediaType: {"schema": schema}}}
}

func (all apiSchemas) operation(r route) apiOperation {
	const asJSON = "application/json"
	op := apiOperation{Summary: r.Summary, Responses: map[string]apiBody{
		"200":     bodyOf("The exact bytes", "application/octet-stream", apiSchema{}),
		"default": bodyOf("An error, such as 401 without a token", asJSON, all.of(reflect.TypeFor[problem]())),
	}}
	if r.result != reflect.TypeFor[attachment]() {
		op.Responses["200"] = bodyOf("The result", asJSON, all.of(r.result))
	}
	for _, match := range pathWildcard.FindAllStringSubmatch(r.Path, -1) {
		op.Parameters = append(op.Parameters, apiParameter{Name: match[1], In: "path", Required: true, Schema: apiSchema{Type: "string"}})
	}
	fields := apiSchema{Type: "object", Properties: map[string]apiSchema{}}
	for _, p := range r.Params {
		if r.method == http.MethodGet {
			op.Parameters = append(op.Parameters, apiParameter{Name: p.Name, In: "query", Description: p.About, Schema: apiSchema{Type: "string"}})
		} else {
			fields.Properties[p.Name] = apiSchema{Type: "string", Description: p.About}
		}
	}
	if r.method != http.MethodGet {
		op.RequestBody = new(bodyOf("The fields, which may also be sent as a form", asJSON, fields))
	}
	return op
}

// of describes a type as encoding/json writes it.
func (all apiSchemas) of(t reflect.Type) apiSchema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return apiSchema{AnyOf: []apiSchema{all.of(t.Elem()), {Type: "null"}}}
	case t == reflect.TypeFor[time.Time]():
		return apiSchema{Type: "string", Format: "date-time"}
	case kind == reflect.Interface || t.Implements(reflect.TypeFor[json.Marshaler]()):
		return apiSchema{}
	case kind == reflect.String || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return apiSchema{Type: "string"}
	case kind == reflect.Bool:
		return apiSchema{Type: "boolean"}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return apiSchema{Type: "number"}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return apiSchema{Type: "string", Format: "byte"}
	case kind == reflect.Slice || kind == reflect.Array:
		return apiSchema{Type: "array", Items: new(all.of(t.Elem()))}
	case kind == reflect.Map:
		return apiSchema{Type: "object", Values: new(all.of(t.Elem()))}
	case kind == reflect.Struct:
		return all.object(t)
	}
	return apiSchema{Type: "integer"}
}

func (all apiSchemas) object(t reflect.Type) apiSchema {
	schema := apiSchema{Type: "object", Properties: map[string]apiSchema{}}
	if t.Name() == "" {
		all.addFields(schema.Properties, t)
		return schema
	}
	name := t.String()
	if strings.HasPrefix(t.PkgPath(), "antlion/internal/store/") {
		name = "storage." + t.Name() // as released: generated clients name their types after this
	}
	name = strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	if _, known := all[name]; !known {
		all[name] = schema // first, since a type may contain itself
		all.addFields(schema.Properties, t)
	}
	return apiSchema{Ref: "#/components/schemas/" + name}
}

func (all apiSchemas) addFields(to map[string]apiSchema, t reflect.Type) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			all.addFields(to, f.Type)
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Pointer:
			all.addFields(to, f.Type.Elem())
		case !f.IsExported() || name == "-":
		default:
			to[cmp.Or(name, f.Name)] = all.of(f.Type)
		}
	}
}
