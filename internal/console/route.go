package console

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"reflect"
	"time"

	"antlion/internal/query"
	"antlion/internal/store/triage"
	"antlion/internal/view"
	"antlion/storage"
)

// maxWorkTime is how long a request may keep the store busy.
const maxWorkTime = time.Minute

// A spec describes a route, for people and for the OpenAPI description.
type spec struct {
	// Path is a ServeMux pattern without a method, such as "/payloads/{hash}".
	Path string
	// Title heads the page, unless its value has a Title method.
	Title, Summary string
	// Template names a file in templates/, without its ending.
	Template string
	// Params are the query parameters of a page, or the fields of an action.
	Params []param
	// APIOnly and PageOnly leave out the other form.
	APIOnly, PageOnly bool
}

type param struct{ Name, About string }

type route struct {
	spec
	method string
	// writes says that it changes something, which takes an admin token.
	writes bool
	result reflect.Type
	serve  func(*request) (any, error)
}

func (r route) api() bool { return !r.PageOnly }

func (r route) apiPath() string {
	if r.Path == "/" {
		return apiRoot + "/overview"
	}
	return apiRoot + r.Path
}

func newRoute[T any](method string, writes bool, serve func(*request) (T, error), s spec) route {
	return route{s, method, writes, reflect.TypeFor[T](), func(r *request) (any, error) { return serve(r) }}
}

// page is a GET route. If load returns an [attachment], that is downloaded instead.
func page[T any](load func(*request) (T, error), s spec) route {
	return newRoute(http.MethodGet, false, load, s)
}

// question is a page whose input is too large for a URL. It changes nothing.
func question[T any](load func(*request) (T, error), s spec) route {
	return newRoute(http.MethodPost, false, load, s)
}

// action is a change. After a form, the browser goes back to the page in its "back" field.
func action[T any](do func(*request) (T, error), s spec) route {
	return newRoute(http.MethodPost, true, do, s)
}

// An attachment is bytes that a browser saves and never interprets.
type attachment struct {
	Name string
	Data []byte
}

// A refusal is an error whose text is for the user.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// ifMissing makes [storage.ErrNotFound] name what was looked for.
func ifMissing(err error, format string, name any) error {
	if errors.Is(err, storage.ErrNotFound) {
		return refuse(http.StatusNotFound, format, name)
	}
	return err
}

// A problem is the body of an API error, and the value of the error page.
type problem struct {
	Status int    `json:"status"`
	Error  string `json:"error"`
}

func (c *console) handle(rt route, asJSON bool) http.HandlerFunc {
	return func(w http.ResponseWriter, httpRequest *http.Request) {
		// The server's own timeouts would leave a query running, on one of the store's few connections.
		ctx, cancel := context.WithTimeout(httpRequest.Context(), maxWorkTime)
		defer cancel()
		r := c.newRequest(httpRequest.Clone(ctx), asJSON)
		var value any
		err := c.admit(r, rt)
		if err == nil {
			err = r.readFields(w)
		}
		if err == nil {
			value, err = rt.serve(r)
		}
		switch file, isFile := value.(attachment); {
		case err != nil:
			c.fail(w, r, err)
		case isFile:
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
			_, _ = w.Write(file.Data)
		case asJSON:
			writeJSON(w, http.StatusOK, value)
		case rt.writes:
			http.Redirect(w, httpRequest, localPath(r.param("back")), http.StatusSeeOther)
		default:
			c.render(w, r, http.StatusOK, rt.spec, value)
		}
	}
}

func (c *console) fail(w http.ResponseWriter, r *request, err error) {
	if errors.Is(err, errSignIn) && !r.asJSON {
		sendToLogin(w, r.Request)
		return
	}
	p := problem{http.StatusInternalServerError, "Something went wrong. The log has the cause."}
	if refused, ok := errors.AsType[*refusal](err); ok {
		p = problem{refused.status, refused.message}
	} else if errors.As(err, new(*query.Error)) || errors.As(err, new(*storage.AmbiguousError)) ||
		errors.As(err, new(triage.TriageError)) {
		p = problem{http.StatusBadRequest, err.Error()}
	} else if errors.Is(err, storage.ErrNotFound) {
		p = problem{http.StatusNotFound, err.Error()}
	} else if errors.Is(r.Context().Err(), context.DeadlineExceeded) {
		p = problem{http.StatusServiceUnavailable, "This took too long and was stopped. Narrow the query, or use the command line, which has no time limit."}
	} else if r.Context().Err() == nil {
		c.Logger.Error("console request failed", "route", r.Pattern, "error", c.Store.Explain(err))
	}
	advise(w, p.Status)
	if r.asJSON {
		writeJSON(w, p.Status, p)
	} else {
		c.render(w, r, p.Status, spec{Title: http.StatusText(p.Status), Template: "error"}, p)
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = view.WriteJSON(w, value) // it fails only if the client has gone
}
