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
	"antlion/storage"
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
	store   *storage.Store
	asJSON  bool
	// user is the name of the token, and admin whether it may change things.
	user  string
	admin bool
}

// readFields fills Form from the URL and from a form or JSON body.
func (r *request) readFields(w http.ResponseWriter) error {
	r.Body = http.MaxBytesReader(w, r.Body, capture.MaxBody)
	r.Form = r.URL.Query()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return refuse(http.StatusRequestEntityTooLarge, "The request is over %d MiB, or was cut short.", capture.MaxBody>>20)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		form, err := url.ParseQuery(string(body))
		if maps.Copy(r.Form, form); err != nil {
			return refuse(http.StatusBadRequest, "The body is neither a form nor a JSON object.")
		}
		return nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return refuse(http.StatusBadRequest, "The body is not a JSON object: %v.", err)
	}
	for name, raw := range fields {
		text := string(raw)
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
