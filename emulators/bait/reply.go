package bait

import (
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/http/httpguts"

	"antlion/capture"
	"antlion/emulators/bait/internal/jobs"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

// maxPlaceholders, with [jobs.MaxValue], bounds the size of a reply.
const maxPlaceholders = 16

type replyTable struct {
	Status      int
	ContentType string `toml:"content-type"`
	Headers     []string
	Body        string
}

// A reply's body is each literal followed by its slot. The last literal has none.
type reply struct {
	status      int
	contentType string
	header      capture.Header
	literals    []string
	slots       []slot
}

// A slot is a placeholder, with the escaping that its place in the body calls for.
type slot struct {
	name   string
	escape func(text string, value any) string
}

var placeholder = regexp.MustCompile(`\{\{ *([\w.-]+) *}}`)

func (t *replyTable) compile(table string, hasCode bool) (*reply, *mistake) {
	r := &reply{status: cmp.Or(t.Status, http.StatusOK), contentType: t.ContentType}
	if t.Body != "" {
		r.contentType = cmp.Or(t.ContentType, fastapi.TypeJSON)
	}
	mediaType, _, err := mime.ParseMediaType(r.contentType)
	switch {
	case r.status < http.StatusOK || r.status > 599:
		return nil, wrong(table+".status", "want a number from 200 to 599")
	case t.Body != "" && (r.status == http.StatusNoContent || r.status == http.StatusNotModified):
		return nil, wrong(table+".body", "status %d has no body", r.status)
	case r.contentType != "" && (err != nil || !strings.Contains(mediaType, "/") || !httpguts.ValidHeaderFieldValue(r.contentType)):
		return nil, wrong(table+".content-type", "want a type such as application/json")
	}
	for _, line := range t.Headers {
		if m := r.addHeader(table+".headers", line); m != nil {
			return nil, m
		}
	}
	return r, r.setBody(table+".body", t.Body, mediaType, hasCode)
}

func (r *reply) addHeader(key, line string) *mistake {
	name, value, found := strings.Cut(line, ":")
	switch name = strings.ToLower(name); {
	case !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
		return wrong(key, `want "name: value" on one line, not %q`, line)
	case strings.Contains(value, "{{"):
		return wrong(key, "%s cannot hold a placeholder: a visitor could make the sensor redirect to any address", name)
	case name == "content-type":
		return wrong(key, "give the type with the content-type key")
	case slices.Contains([]string{"date", "server", "content-length", "transfer-encoding", "connection"}, name):
		return wrong(key, "the persona sets %s itself", name)
	}
	r.header.Add(name, strings.TrimSpace(value))
	return nil
}

func (r *reply) setBody(key, body, mediaType string, hasCode bool) *mistake {
	r.literals = placeholder.Split(body, -1)
	for _, found := range placeholder.FindAllStringSubmatch(body, -1) {
		switch _, _, known := valueOf(jobs.Outcome{}, found[1]); {
		case !known:
			return wrong(key, "unknown placeholder %s; want output, result, error, errors, import-errors or status", found[0])
		case !hasCode:
			return wrong(key, "%s has no value here, since no code has run", found[0])
		case len(r.slots) == maxPlaceholders:
			return wrong(key, "want at most %d placeholders", maxPlaceholders)
		}
		r.slots = append(r.slots, slot{found[1], func(text string, _ any) string { return text }})
	}
	switch {
	case mediaType == fastapi.TypeJSON || strings.HasSuffix(mediaType, "+json"):
		r.escapeForJSON()
		// The sample would complete neither a number nor an escape that a placeholder is glued to.
		sample := r.fill(jobs.Outcome{Output: "x", Result: "x", Errors: []string{"x"}})
		if body != "" && !json.Valid(sample.Body) {
			return wrong(key, "not valid JSON; for anything else, set content-type")
		}
	case mediaType == "text/html":
		for i := range r.slots {
			r.slots[i].escape = func(text string, _ any) string { return pythonHTML.Replace(text) }
		}
		if !onlyInText(body) {
			return wrong(key, "a placeholder in a tag, script, style or comment could redirect to a visitor's address; put it in the page's text")
		}
	case mediaType != "text/plain" && len(r.slots) > 0:
		return wrong(key, "placeholders need a content-type of application/json, text/html or text/plain")
	}
	return nil
}

// pythonHTML is Python's html.escape, whose entities differ from Go's.
var pythonHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;")

var jsonEscape = regexp.MustCompile(`\\.`)

// escapeForJSON makes a slot text if it is within a string, and otherwise a whole value.
func (r *reply) escapeForJSON() {
	quotes := 0
	for i := range r.slots {
		quotes += strings.Count(jsonEscape.ReplaceAllString(r.literals[i], ""), `"`)
		r.slots[i].escape = func(_ string, value any) string { return asJSON(value) }
		if quotes%2 == 1 {
			r.slots[i].escape = func(text string, _ any) string {
				quoted := asJSON(text)
				return quoted[1 : len(quoted)-1]
			}
		}
	}
}

func asJSON(value any) string {
	encoded, _ := pyjson.Compact(value) // an outcome's values are all valid
	return string(encoded)
}

// onlyInText reports whether every placeholder stands where escaped text stays text.
func onlyInText(page string) bool {
	// As a letter, a placeholder would also open a tag after a bare "<".
	const mark = "x\ufdd0"
	tokens, inCode, safe := html.NewTokenizer(strings.NewReader(placeholder.ReplaceAllString(page, mark))), false, 0
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken && !inCode {
			safe += strings.Count(string(tokens.Raw()), mark)
		}
		name, _ := tokens.TagName()
		inCode = kind != html.EndTagToken && slices.Contains([]string{"script", "style", "noscript"}, string(name))
	}
	return safe == len(placeholder.FindAllString(page, -1))
}

func (r *reply) fill(o jobs.Outcome) *capture.Reply {
	var body []byte
	for i, literal := range r.literals {
		if body = append(body, literal...); i < len(r.slots) {
			text, value, _ := valueOf(o, r.slots[i].name)
			body = append(body, r.slots[i].escape(text, value)...)
		}
	}
	response := fastapi.Content(r.status, r.contentType, body)
	if r.status == http.StatusNoContent || r.status == http.StatusNotModified {
		response.Header = response.Header[1:] // Starlette gives these no length
	}
	response.Header = slices.Concat(r.header, response.Header)
	return asReply(response)
}

// valueOf returns a placeholder as text and as a JSON value. ok is false for an unknown name.
func valueOf(o jobs.Outcome, name string) (text string, value any, ok bool) {
	switch name {
	case "output":
		text = o.Output
	case "result":
		if text = o.Result; o.ResultJSON != "" {
			return jobs.Clip(text), o.ResultJSON, true
		}
	case "error":
		text = strings.Join(slices.Concat(o.ImportErrors, o.Errors), "\n")
	case "status":
		return strconv.Itoa(o.Status), o.Status, true
	case "errors", "import-errors":
		lines := o.Errors
		if name == "import-errors" {
			lines = o.ImportErrors
		}
		return jobs.Clip(strings.Join(lines, "\n")), fastapi.Array(lists.Map(lines, jobs.Clip)), true
	default:
		return "", nil, false
	}
	return jobs.Clip(text), jobs.Clip(text), true
}
