package fastapi

import (
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"
)

// A Stream is the body of a server-sent event stream.
type Stream struct{ gin *gin.Context }

// EventStream answers with whatever produce sends.
func EventStream(produce func(*Stream)) *Response {
	return &Response{Status: http.StatusOK, Header: Fields("content-type", "text/event-stream; charset=utf-8"), stream: produce}
}

// Send writes an event for each line of data. A failed write shows in Done.
func (s *Stream) Send(data ...[]byte) {
	for _, line := range data {
		_, _ = s.gin.Writer.Write(slices.Concat([]byte("data: "), line, []byte("\n\n")))
	}
	s.Flush()
}

// Flush sends the head, if no event has yet.
func (s *Stream) Flush() { s.gin.Writer.Flush() }

// Done is closed when the visitor hangs up, the stream has run too long or the sensor stops.
func (s *Stream) Done() <-chan struct{} { return s.gin.Request.Context().Done() }

// Abort hangs up without the last chunk, as uvicorn does when a generator raises.
func (s *Stream) Abort() { panic(http.ErrAbortHandler) }

// SendNamed writes one event with a name.
func (s *Stream) SendNamed(name string, data []byte) {
	_, _ = s.gin.Writer.WriteString("event: " + name + "\n")
	s.Send(data)
}
