package bait

import (
	"slices"
	"strconv"
	"strings"

	"antlion/emulators/bait/internal/jobs"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

type fieldTable struct {
	JSON, Form, Query, Header, Param string
	Body                             bool
	Language                         string
}

// A field is the part of a request that holds code.
type field struct {
	name     string // as in a capture.Submission
	find     func(*fastapi.Context) (text string, found bool)
	language string
}

func (t *fieldTable) compile(m match) (*field, *mistake) {
	var places []field
	add := func(given bool, name string, find func(*fastapi.Context) (string, bool)) {
		if given {
			places = append(places, field{name: name, find: find})
		}
	}
	steps := strings.Split(strings.Trim(strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimPrefix(t.JSON, "$")), "."), ".")
	add(t.JSON != "", "body."+strings.Join(steps, "."), func(c *fastapi.Context) (string, bool) {
		document, _ := c.DecodedBody() // what is not JSON lacks the field
		return textAt(document, steps)
	})
	add(t.Form != "", "body."+t.Form, func(c *fastapi.Context) (string, bool) { return formValue(c, t.Form) })
	add(t.Query != "", "query."+t.Query, func(c *fastapi.Context) (string, bool) { return c.QueryParam(t.Query) })
	add(t.Header != "", "header."+t.Header, func(c *fastapi.Context) (string, bool) { return c.Exchange.Header().Lookup(t.Header) })
	add(t.Param != "", "path."+t.Param, func(c *fastapi.Context) (string, bool) { return c.Params.Get(t.Param) })
	add(t.Body, "body", func(c *fastapi.Context) (string, bool) { return string(c.Exchange.Body()), len(c.Exchange.Body()) > 0 })

	switch {
	case len(places) != 1:
		return nil, wrong("field", "want exactly one of json, form, query, header, param and body")
	case t.JSON != "" && slices.Contains(steps, ""):
		return nil, wrong("field.json", `want a path such as "code" or "steps[0].code"`)
	case t.Param != "" && m.pattern.SubexpIndex(t.Param) < 0:
		return nil, wrong("field.param", "the path has no {%s}", t.Param)
	case !jobs.IsLanguage(t.Language):
		return nil, wrong("field.language", "want python, python-definitions, template or shell")
	}
	places[0].language = t.Language
	return &places[0], nil
}

// textAt follows keys and indexes to a string. A * takes the first item that leads to one.
func textAt(value any, steps []string) (text string, found bool) {
	if len(steps) == 0 {
		text, found = value.(string)
		return text, found
	}
	for _, child := range children(value, steps[0]) {
		if text, found = textAt(child, steps[1:]); found {
			break
		}
	}
	return text, found
}

func children(value any, step string) (chosen []any) {
	switch value := value.(type) {
	case pyjson.Object:
		for _, member := range value {
			if step == "*" || step == member.Key {
				chosen = append(chosen, member.Value)
			}
		}
	case []any:
		i, err := strconv.Atoi(step)
		if i < 0 {
			i += len(value)
		}
		if step == "*" {
			return value
		} else if err == nil && i >= 0 && i < len(value) {
			return value[i : i+1]
		}
	}
	return chosen
}

func formValue(c *fastapi.Context, name string) (text string, found bool) {
	parts, _ := c.Form() // the parts before a fault still count
	for _, part := range parts {
		if part.Name == name {
			text, found = string(part.Data), true
		}
	}
	return text, found
}
