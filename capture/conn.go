package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/google/uuid"
)

// lingerTimeout is how long a refused visitor may go on sending. Closing with
// unread input would reset the connection and destroy the reply.
const lingerTimeout = time.Second

// A conn is one visitor's connection.
type conn struct {
	server  *Server
	limiter *limiter
	decoy   *Decoy
	socket  net.Conn
	in      *bufio.Reader // reads through a meter
	// stopping ends with a shutdown, or when the connection is shed.
	stopping context.Context
	end      context.CancelCauseFunc
	// queueing ends when a request must stop waiting its turn.
	queueing     context.Context
	stopQueueing context.CancelFunc
	connStatus
	reservation

	// mu orders the connection's own deadlines with those that stop it.
	mu      sync.Mutex
	idle    bool
	drainBy time.Time
}

func newConn(stopping context.Context, s *Server, d *Decoy, socket net.Conn) *conn {
	c := &conn{server: s, limiter: s.limiter, decoy: d, socket: socket}
	c.in = bufio.NewReader(meter{c, socket})
	c.stopping, c.end = context.WithCancelCause(stopping)
	c.queueing, c.stopQueueing = context.WithCancel(context.Background())
	return c
}

func (c *conn) serve() {
	defer c.limiter.leave(c)
	defer c.release()
	defer c.socket.Close()
	defer c.end(nil)
	defer context.AfterFunc(c.stopping, c.drain)()
	defer func() {
		if p := recover(); p != nil {
			c.server.Recorder.logPanic(c.decoy.Name, p)
		}
	}()
	readTimeout := cmp.Or(c.server.ReadTimeout, DefaultReadTimeout)
	c.setReadTimeout(readTimeout)
	if !c.openTransport() {
		return
	}
	c.limiter.recount(c, addrPort(c.socket.RemoteAddr()).Addr())
	if !c.awaitByte() {
		if _, err := c.in.Peek(1); faultOf(err) == FaultTimeout && (c.stopping.Err() == nil || c.wasShed()) {
			c.recordSilence()
		}
		return
	}
	for more := true; more; more = c.awaitRequest() {
		c.setReadTimeout(readTimeout)
		if r := c.readRequest(); !c.answer(r) {
			c.linger(r)
			return
		}
	}
}

// awaitRequest waits for the first byte of a further request.
func (c *conn) awaitRequest() bool {
	if c.release(); c.in.Buffered() > 0 {
		return true
	}
	c.setReadTimeout(c.decoy.IdleTimeout)
	return c.awaitByte()
}

// admitWork waits until the limits allow x to be served, and says whether they did.
func (c *conn) admitWork(x *Exchange) bool {
	c.work()
	inTime := c.throttle(x)
	return c.startWork(x) && inTime
}

// queue marks a wait of the server's making, during which the connection may be shed.
func (c *conn) queue() (done func()) {
	c.queued.Store(true)
	c.stall()
	return func() {
		c.work()
		c.queued.Store(false)
	}
}

func (c *conn) wasShed() bool { return errors.Is(context.Cause(c.stopping), errShed) }

// answer records and replies to one request, and says whether another may follow.
func (c *conn) answer(r *request) bool {
	x := c.newExchange(r)
	if !c.admitWork(x) {
		r.fault = cmp.Or(r.fault, FaultShed)
	}
	if r.fault != "" {
		c.refuse(x, r.fault)
		return false
	}
	ctx, cancel := context.WithCancel(context.WithValue(c.stopping, exchangeKey{}, x))
	defer cancel()
	w := &replyWriter{conn: c, exchange: x, hangUp: cancel}
	completed := c.runHandler(w, r.toHTTP(ctx, x.event.Source.String()))
	return w.finish(completed)
}

func (c *conn) runHandler(w http.ResponseWriter, r *http.Request) (completed bool) {
	defer func() {
		if p := recover(); p != nil && p != any(http.ErrAbortHandler) {
			c.server.Recorder.logPanic(c.decoy.Name, p)
		}
	}()
	c.decoy.Handler.ServeHTTP(w, r)
	return true
}

func (c *conn) newExchange(r *request) *Exchange {
	now := time.Now
	if c.server.Now != nil {
		now = c.server.Now
	}
	e := Event{
		ID:        uuid.Must(uuid.NewV7()),
		Time:      now().UTC().Truncate(time.Microsecond),
		Persona:   c.decoy.Name,
		Peer:      addrPort(c.socket.RemoteAddr()),
		Local:     addrPort(c.socket.LocalAddr()),
		Method:    r.method,
		Target:    r.target,
		UserAgent: r.header.Get("User-Agent"),
		Head:      r.head,
		Body:      r.body,
		Truncated: r.truncated,
	}
	c.describeOrigin(&e, r.header)
	// Recording outlives a shutdown: only the handler is told to stop.
	x := &Exchange{ctx: context.Background(), conn: c, recorder: c.server.Recorder, request: r, event: e}
	if c.server.Divert != nil {
		x.recorder = cmp.Or(c.server.Divert(&x.event), x.recorder)
	}
	x.examiner = x.recorder.examiner(x)
	return x
}

// refuse records a request that is not served as usual and gives the product's
// reply to it. A visitor who stalled or left gets none, as from the real one.
func (c *conn) refuse(x *Exchange, fault Fault) {
	x.event.Fault = fault
	if fault == FaultIncomplete || fault == FaultTimeout || fault == FaultShed {
		_ = x.commit()
		return
	}
	x.setRefusal(c.decoy.Refuse(fault))
	err := x.commit()
	if c.holdReply(0); err != nil {
		c.sendStoreFailure(x)
		return
	}
	_ = c.send(x.event.ReplyHead, x.event.ReplyBody)
}

// sendStoreFailure is the only reply that leaves without having been committed.
func (c *conn) sendStoreFailure(x *Exchange) {
	x.setRefusal(c.decoy.Refuse(FaultInternal))
	_ = c.send(x.event.ReplyHead, x.event.ReplyBody)
}

func (c *conn) send(parts ...[]byte) error {
	c.mu.Lock()
	timeout := writeTimeout
	if !c.drainBy.IsZero() {
		timeout = c.lastWriteTimeout()
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(timeout))
	c.mu.Unlock()
	buffers := net.Buffers(parts)
	_, err := buffers.WriteTo(c.socket)
	return err
}

// linger ends the connection after its last reply. What still follows a whole
// request, such as a body sent without a length, is recorded unanswered.
func (c *conn) linger(last *request) {
	if half, ok := c.socket.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
	c.holdReply(0)
	c.setReadTimeout(lingerTimeout)
	for deadline := time.Now().Add(lingerTimeout); last.fault == "" && time.Now().Before(deadline); {
		if _, err := c.in.Peek(1); err != nil {
			return
		}
		if last = c.readRequest(); len(bytes.TrimSpace(last.head))+len(last.body) > 0 {
			x := c.newExchange(last)
			x.event.Fault = FaultAfterClose
			c.admitWork(x)
			_ = x.commit()
			c.holdReply(0)
		}
	}
	c.release()
	_, _ = io.Copy(io.Discard, c.socket)
}

func addrPort(addr net.Addr) netip.AddrPort {
	tcp, _ := addr.(*net.TCPAddr)
	ap := tcp.AddrPort()
	return netip.AddrPortFrom(ap.Addr().Unmap().WithZone(""), ap.Port())
}
