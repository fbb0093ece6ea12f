package fastapi

import (
	"fmt"
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

// Content types, as Starlette spells them.
const (
	TypeJSON = "application/json"
	TypeHTML = "text/html; charset=utf-8"
	TypeText = "text/plain; charset=utf-8"
)

// A Response is an answer that middleware may still add to.
type Response struct {
	Status int
	Header capture.Header
	Body   []byte
	// Bare leaves out uvicorn's date and server fields.
	Bare bool

	// uncaught marks an exception, whose answer passes no middleware.
	uncaught bool
	stream   func(*Stream)
}

// Content answers with a body. The type may be empty.
func Content(status int, contentType string, body []byte) *Response {
	h := append(make(capture.Header, 0, 2), contentLength(body))
	if contentType != "" {
		h.Add("content-type", contentType)
	}
	return &Response{Status: status, Header: h, Body: body}
}

// Text answers with plain text.
func Text(status int, text string) *Response { return Content(status, TypeText, []byte(text)) }

// JSON answers with a pyjson value, or with a 500 if it is too large or Python could not encode it.
func JSON(status int, v any) *Response {
	body, err := pyjson.Compact(v)
	if err != nil {
		return InternalError()
	}
	return Content(status, TypeJSON, body)
}

// OK is [JSON] with status 200.
func OK(v any) *Response { return JSON(http.StatusOK, v) }

// Encode and [Encoded] are [OK] in two steps. The body is nil where [OK] gives a 500.
func Encode(v any) (body []byte) {
	if body, err := pyjson.Compact(v); err == nil {
		return body
	}
	return nil
}

// Encoded answers with a JSON body, or with a 500 if it is nil.
func Encoded(body []byte) *Response {
	if body == nil {
		return InternalError()
	}
	return Content(http.StatusOK, TypeJSON, body)
}

// Array returns items as a JSON array.
func Array[T any](items []T) []any { return lists.Map(items, func(item T) any { return item }) }

// Detail is an HTTPException.
func Detail(status int, detail any) *Response { return JSON(status, pyjson.Obj("detail", detail)) }

// Static returns a handler that always gives the same body.
func Static(contentType, body string) Handler {
	content := []byte(body)
	return func(*Context) *Response { return Content(http.StatusOK, contentType, content) }
}

// InternalError is the answer to an uncaught exception.
func InternalError() *Response { return Uncaught("Internal Server Error") }

// Uncaught is [InternalError] with another text, such as debug mode's traceback.
func Uncaught(text string) *Response {
	r := Text(http.StatusInternalServerError, text)
	r.uncaught = true
	return r
}

// Prepend puts fields where Starlette puts those passed to a response: before
// the length and type.
func (r *Response) Prepend(h capture.Header) *Response {
	r.Header = append(h[:len(h):len(h)], r.Header...)
	return r
}

// Decorate adds a field on behalf of middleware, which never sees the answer
// to an uncaught exception.
func (r *Response) Decorate(name, value string) {
	if !r.uncaught {
		r.Header.Add(name, value)
	}
}

// Fields builds a header from alternating names and values.
func Fields(pairs ...string) capture.Header {
	h := make(capture.Header, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		h.Add(pairs[i], pairs[i+1])
	}
	return h
}

// redirect sends the visitor to another path on the host that they named.
func redirect(c *Context, path string) *Response {
	target := c.BaseURL() + path
	if query := c.Request.URL.RawQuery; query != "" {
		target += "?" + query
	}
	r := Content(http.StatusTemporaryRedirect, "", nil)
	r.Header.Add("location", Quote(target, ":/%#?=@[]!$&'()*+,;"))
	return r
}

// Quote is Python's urllib.parse.quote.
func Quote(s, safe string) string {
	var quoted strings.Builder
	for _, b := range []byte(s) {
		if 'a' <= b|0x20 && b|0x20 <= 'z' || strings.IndexByte("0123456789_.-~", b) >= 0 || strings.IndexByte(safe, b) >= 0 {
			quoted.WriteByte(b)
		} else {
			fmt.Fprintf(&quoted, "%%%02X", b)
		}
	}
	return quoted.String()
}
