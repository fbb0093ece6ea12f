package capture

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxReply is the last resort against a handler that multiplies a request.
	maxReply = 12 << 20
	// maxReplyKept bounds what is stored of a reply, and again of what follows
	// its first flush, since a small request can draw a large one.
	maxReplyKept = 256 << 10
	// maxStreamTime ends a stream that the real product would keep open for ever.
	maxStreamTime = 10 * time.Minute
)

// A replyWriter holds a handler's reply back until the event is committed.
type replyWriter struct {
	conn     *conn
	exchange *Exchange
	hangUp   func() // tells the handler that nobody is listening

	unsent  http.Header
	status  int
	pending []byte
	written int

	started bool // the event is committed, or could not be
	chunked bool
	closing bool
	err     error

	streamed     []byte
	stopWatching func()
}

func (w *replyWriter) Header() http.Header {
	if w.unsent == nil {
		w.unsent = http.Header{}
	}
	return w.unsent
}

func (w *replyWriter) WriteHeader(status int) { w.status = cmp.Or(w.status, status) }

func (w *replyWriter) Write(p []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	if w.written += len(p); w.written > maxReply {
		panic(http.ErrAbortHandler)
	}
	if w.WriteHeader(http.StatusOK); w.hasBody() {
		w.pending = append(w.pending, p...)
	}
	return len(p), nil
}

// Flush makes the reply a stream: the event is committed with the reply so far.
func (w *replyWriter) Flush() {
	if w.started {
		w.keepPending()
	}
	if w.flush(false); w.err == nil && w.stopWatching == nil {
		w.stopWatching = w.conn.watchForHangUp(w.hangUp)
	}
}

// finish ends the reply and says whether the connection can be used again.
func (w *replyWriter) finish(completed bool) bool {
	if !completed && !w.started {
		w.conn.refuse(w.exchange, FaultInternal)
		return false
	}
	if w.stopWatching != nil {
		w.stopWatching()
	}
	// Stored before the stream's end is sent, so a visitor who saw the end finds it whole.
	if w.started {
		w.keepPending()
	}
	w.saveStream()
	w.flush(completed)
	return completed && w.err == nil && !w.closing
}

func (w *replyWriter) flush(last bool) {
	if w.err != nil {
		return
	}
	var head []byte
	if !w.started {
		head, w.err = w.commit()
		if w.conn.holdReply(len(w.pending)); w.err != nil {
			w.conn.sendStoreFailure(w.exchange)
			w.hangUp()
			return
		}
		w.conn.waitUntil(w.exchange.ReplyTime())
	}
	parts := [][]byte{head, w.pending}
	if w.chunked && len(w.pending) > 0 {
		parts = [][]byte{head, fmt.Appendf(nil, "%x\r\n", len(w.pending)), w.pending, []byte("\r\n")}
	}
	if w.chunked && last {
		parts = append(parts, []byte("0\r\n\r\n"))
	}
	w.pending = nil
	if w.err = w.conn.send(parts...); w.err != nil {
		w.hangUp()
	}
}

// commit settles the reply's head and records the event.
func (w *replyWriter) commit() (head []byte, err error) {
	w.started = true
	w.WriteHeader(http.StatusOK)
	x := w.exchange
	header := slices.Clip(x.replyHeader)
	w.closing = x.request.wantsClose() || w.conn.stopping.Err() != nil || header.hasToken("Connection", "close")
	if _, sized := header.Lookup("Content-Length"); !sized && statusHasBody(w.status) && !x.request.http10 {
		header.Add("Transfer-Encoding", "chunked")
		w.chunked = w.hasBody()
	}
	if w.closing && !header.hasToken("Connection", "close") {
		header.Add("Connection", "close")
	}
	x.setReply(Reply{Status: w.status, Reason: x.reason, Header: header, Body: w.pending[:min(len(w.pending), maxReplyKept)]})
	return x.event.ReplyHead, x.commit()
}

func (w *replyWriter) hasBody() bool {
	return statusHasBody(w.status) && w.exchange.request.method != http.MethodHead
}

func statusHasBody(status int) bool {
	return status != http.StatusNoContent && status != http.StatusNotModified
}

func (w *replyWriter) keepPending() {
	w.streamed = append(w.streamed, w.pending[:min(len(w.pending), maxReplyKept-len(w.streamed))]...)
}

func (w *replyWriter) saveStream() {
	if x := w.exchange; len(w.streamed) > 0 {
		x.recorder.saveStream(x.ctx, &x.event, w.streamed)
	}
}

// watchForHangUp calls hangUp when the visitor leaves or the stream has run too
// long. Nothing else may read the connection until stop has returned.
func (c *conn) watchForHangUp(hangUp func()) (stop func()) {
	limit := time.AfterFunc(maxStreamTime, hangUp)
	c.setReadTimeout(maxStreamTime)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if _, err := c.in.Peek(1); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			hangUp()
		}
	}()
	return func() {
		limit.Stop()
		c.setReadTimeout(0)
		<-done
	}
}

func (x *Exchange) setRefusal(r Reply) {
	if x.request.method == http.MethodHead {
		r.Body = nil
	}
	x.setReply(r)
}

// lineBreaks would let a value that echoes the visitor start a header of its own.
var lineBreaks = strings.NewReplacer("\r", "", "\n", "", "\x00", "")

func (x *Exchange) setReply(r Reply) {
	head := strconv.AppendInt(append(make([]byte, 0, 256), "HTTP/1.1 "...), int64(r.Status), 10)
	head = append(append(head, ' '), cmp.Or(r.Reason, http.StatusText(r.Status))...)
	for _, f := range r.Header {
		head = append(append(append(head, "\r\n"...), f.Name...), ": "...)
		head = append(head, lineBreaks.Replace(f.Value)...)
	}
	x.event.Status, x.event.ReplyHead, x.event.ReplyBody = r.Status, append(head, "\r\n\r\n"...), r.Body
}
