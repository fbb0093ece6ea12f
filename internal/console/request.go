package console

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

// The parameters that most lists take.
var (
	queryParam  = param{"q", "A query, as on the command line"}
	limitParam  = param{"limit", "How many items to return: 50 by default, 1000 at most"}
	cursorParam = param{"cursor", "The next_cursor of the previous page"}
)

// A request is what a route is given.
type request struct {
	*http.Request
	console *console
	store   *store.Parts
	asJSON  bool
	// user is the name of the token, and admin whether it may change things.
	user  string
	admin bool
}

// readFields fills Form from the URL and from a form or JSON body.
func (r *request) readFields(w http.ResponseWriter) (err error) {
	// Pages read the URL again to make their links.
	r.URL.RawQuery = escapeSemicolons(r.URL.RawQuery)
	if r.Form, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return refuse(http.StatusBadRequest, "The URL's parameters are malformed (%v). A %% is written %%25.", err)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, capture.MaxBody))
	if err != nil {
		return refuse(http.StatusRequestEntityTooLarge, "The request is over %d MiB, or was cut short.", capture.MaxBody>>20)
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return r.readJSONFields(body)
	}
	form, err := url.ParseQuery(escapeSemicolons(string(body)))
	if err != nil {
		return refuse(http.StatusBadRequest, "The body is neither a form nor a JSON object.")
	}
	maps.Copy(r.Form, form)
	return nil
}

// escapeSemicolons keeps the fields that hold one, as code often does. ParseQuery would drop them.
func escapeSemicolons(form string) string { return strings.ReplaceAll(form, ";", "%3B") }

func (r *request) readJSONFields(body []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return refuse(http.StatusBadRequest, "The body is not a JSON object: %v.", err)
	}
	for name, raw := range fields {
		text := string(raw)
		switch {
		case text == "null":
			continue
		case raw[0] == '[' || raw[0] == '{':
			return refuse(http.StatusBadRequest, "The field %.40q must be a string, not a list or an object.", name)
		}
		_ = json.Unmarshal(raw, &text) // a number or boolean stays as it is written
		r.Form.Set(name, text)
	}
	return nil
}

func (r *request) param(name string) string { return r.Form.Get(name) }

// query parses the q parameter.
func (r *request) query() (query.Node, error) { return r.console.Language().Parse(r.param("q")) }

// limit reads the limit parameter.
func (r *request) limit() (int, error) {
	if r.param("limit") == "" {
		return defaultPageSize, nil
	}
	n, err := strconv.Atoi(r.param("limit"))
	if err != nil || n < 1 || n > maxPageSize {
		return 0, refuse(http.StatusBadRequest, "limit must be a number from 1 to %d.", maxPageSize)
	}
	return n, nil
}

// localPath keeps a redirect on this site. A browser reads a backslash as a slash
// and drops tabs and line ends, which url.Parse lets through in a fragment.
func localPath(target string) string {
	if u, err := url.Parse(target); err != nil || u.Host != "" || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.ContainsAny(target, "\\\t\r\n") {
		return "/"
	}
	return target
}
