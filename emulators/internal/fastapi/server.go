// Package fastapi gives the personas the manners of a FastAPI application
// served by uvicorn. A persona declares its routes in an [App] and hands a
// [Handler] to a [Server], whose Decoy method puts it on a Gin engine.
//
// Gin's own router is left empty. Starlette takes the first route that matches,
// in the order of declaration, and its 405s and redirects depend on that order,
// which a radix tree does not keep. Gin neither listens nor parses, since capture does, and
// has no middleware here: it supplies each request's context and response writer.
package fastapi

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"antlion/capture"
	"antlion/emulators"
	"antlion/internal/text/pyjson"
)

// keepAlive is how long uvicorn keeps an idle connection.
const keepAlive = 5 * time.Second

// A Server is uvicorn.
type Server struct {
	Name   string
	Env    emulators.Env
	Handle Handler
	// Pace is how long a usual reply takes the real product.
	Pace time.Duration
	// Python313 selects that version's reason phrases and JSON errors.
	Python313 bool
	// Proxy is the reverse proxy in front, if there is one.
	Proxy *Proxy

	installed time.Time
}

// A Proxy stands between the visitor and uvicorn.
type Proxy struct {
	// Rewrite changes a reply's fields on their way out.
	Rewrite     func(h capture.Header, body []byte) capture.Header
	IdleTimeout time.Duration
}

// Decoy returns the server as the connection loop needs it.
func (s Server) Decoy() capture.Decoy {
	s.installed = installTime(s.Env.Secret)
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	engine.NoRoute(s.serve)
	decoy := capture.Decoy{Name: s.Name, Handler: engine, Refuse: s.refuse, IdleTimeout: keepAlive}
	if s.Proxy != nil {
		decoy.IdleTimeout = s.Proxy.IdleTimeout
	}
	return decoy
}

func (s Server) serve(g *gin.Context) {
	c := &Context{
		Context:   g,
		Exchange:  capture.ExchangeOf(g.Request),
		Path:      g.Request.URL.Path,
		installed: s.installed,
		decoder:   pyjson.Decoder{NamesTrailingComma: s.Python313},
	}
	r := s.answer(c)
	if s.Env.Pace {
		c.Exchange.Delay(Jitter(max(s.Pace, c.pace)))
	}
	c.Exchange.SetReplyHeader(s.reason(r.Status), s.header(r, c.Exchange.ReplyTime()))
	g.Status(r.Status)
	g.Writer.WriteHeaderNow()
	if r.stream != nil {
		r.stream(&Stream{g})
		return
	}
	_, _ = g.Writer.Write(r.Body) // the connection loop deals with a visitor who has gone
}

// answer puts the operator's baits ahead of the persona's routes and checks.
func (s Server) answer(c *Context) *Response {
	if s.Env.Bait != nil {
		if r := s.Env.Bait(c.Request); r != nil {
			return &Response{Status: r.Status, Header: r.Header, Body: r.Body}
		}
	}
	return s.Handle(c)
}

func (s Server) header(r *Response, now time.Time) capture.Header {
	h := make(capture.Header, 0, len(r.Header)+2)
	if !r.Bare {
		h.Add("date", HTTPDate(now))
		h.Add("server", "uvicorn")
	}
	h = append(h, r.Header...)
	if s.Proxy != nil {
		return s.Proxy.Rewrite(h, r.Body)
	}
	return h
}

func (s Server) reason(status int) string {
	switch {
	case s.Python313 && status == http.StatusUnprocessableEntity:
		return "Unprocessable Content"
	case s.Python313 && status == http.StatusRequestEntityTooLarge:
		return "Content Too Large"
	}
	return ""
}

func (s Server) refuse(fault capture.Fault) capture.Reply {
	var r *Response
	switch fault {
	case capture.FaultInternal:
		r = InternalError()
	case capture.FaultBodyTooLarge:
		r = Detail(http.StatusRequestEntityTooLarge, "Request Entity Too Large")
		r.Header.Add("Connection", "close")
	default:
		r = &Response{Status: http.StatusBadRequest, Body: []byte("Invalid HTTP request received."), Bare: true}
		r.Header = capture.Header{{Name: "content-type", Value: TypeText}, {Name: "Connection", Value: "close"}}
	}
	return capture.Reply{Status: r.Status, Reason: s.reason(r.Status), Header: s.header(r, time.Now()), Body: r.Body}
}

// Jitter returns a time around usual, with the long tail that real latencies have.
func Jitter(usual time.Duration) time.Duration {
	return time.Duration(float64(usual) * (0.75 + 0.25*min(rand.ExpFloat64(), 6)))
}

// HTTPDate formats a time for a header.
func HTTPDate(t time.Time) string { return t.UTC().Format(http.TimeFormat) }

func contentLength(body []byte) capture.Field {
	return capture.Field{Name: "content-length", Value: strconv.Itoa(len(body))}
}
