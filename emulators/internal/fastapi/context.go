package fastapi

import (
	"cmp"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"antlion/capture"
	"antlion/internal/text/percent"
	"antlion/internal/text/pyjson"
)

// A Context is Gin's, with the request read as Starlette reads it.
type Context struct {
	*gin.Context
	Exchange *capture.Exchange
	// Path is what routes are matched against. A proxy may strip a prefix from it.
	Path string

	pace      time.Duration
	installed time.Time
	decoder   pyjson.Decoder
	decoded   bool
	json      any
	jsonErr   error
}

// A Handler answers a request. Where it is used as a check, nil lets the request pass.
type Handler func(*Context) *Response

// DecodedBody returns the body as JSON, whatever its declared type.
func (c *Context) DecodedBody() (any, error) {
	if !c.decoded {
		c.json, c.jsonErr = c.decoder.DecodeBytes(c.Exchange.Body())
		c.decoded = true
	}
	return c.json, c.jsonErr
}

// Fields returns the body if it is a JSON object, or nil.
func (c *Context) Fields() pyjson.Object {
	body, _ := c.DecodedBody()
	fields, _ := body.(pyjson.Object)
	return fields
}

// FieldsOf is [Context.Fields] for a job, which is given the body as bytes.
func FieldsOf(body []byte) pyjson.Object {
	decoded, _ := pyjson.Decoder{}.DecodeBytes(body)
	fields, _ := decoded.(pyjson.Object)
	return fields
}

// RequestHeader returns the first value of a field, read as Latin-1.
func (c *Context) RequestHeader(name string) (string, bool) {
	raw, ok := c.Exchange.Header().Lookup(name)
	var text strings.Builder
	text.Grow(len(raw))
	for i := range len(raw) {
		text.WriteRune(rune(raw[i]))
	}
	return text.String(), ok
}

// MediaType returns the declared type of the body in lower case, without parameters.
func (c *Context) MediaType() string {
	mediaType, _, _ := strings.Cut(c.Exchange.Header().Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// Host returns the name by which the visitor knows the server.
func (c *Context) Host() string {
	host, _ := c.RequestHeader("Host")
	return cmp.Or(host, "localhost")
}

// BaseURL returns the scheme and host that the request was sent to.
func (c *Context) BaseURL() string { return c.Exchange.Scheme() + "://" + c.Host() }

// QueryParam returns the last value of a parameter. Unlike net/url, Starlette
// keeps one that holds a semicolon or a bad escape.
func (c *Context) QueryParam(name string) (value string, found bool) {
	for pair := range strings.SplitSeq(c.Request.URL.RawQuery, "&") {
		if k, v, _ := strings.Cut(strings.ReplaceAll(pair, "+", " "), "="); Unquote(k) == name {
			value, found = Unquote(v), true
		}
	}
	return value, found
}

// RequestCookie returns the last cookie of this name, or "".
func (c *Context) RequestCookie(name string) (value string) {
	for pair := range strings.SplitSeq(c.Exchange.Header().Get("Cookie"), ";") {
		if k, v, _ := strings.Cut(pair, "="); strings.TrimSpace(k) == name {
			value = strings.Trim(strings.TrimSpace(v), `"`)
		}
	}
	return value
}

// Unquote is Python's urllib.parse.unquote.
func Unquote(s string) string { return validText(percent.Decode(s)) }

func validText(s string) string { return strings.ToValidUTF8(s, "\ufffd") }
