package bait

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/personas"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker/sandbox"
)

// A Trial tries a bait on stored requests. Their bytes go through the sensor's own
// connection loop, in memory, so they are read exactly as they would be live.
// Nothing is stored. It is not safe for concurrent use.
type Trial struct {
	bait   *Bait
	secret []byte
	log    *slog.Logger
}

// NewTrial returns a trial on the make-believe machines of the install that has this secret.
func NewTrial(b *Bait, secret []byte, log *slog.Logger) *Trial { return &Trial{b, secret, log} }

// Concerns reports whether e is worth a try. It needs none of the raw bytes.
func (t *Trial) Concerns(e *capture.Event) bool {
	path, _, _ := strings.Cut(e.Target, "?")
	whole := e.Fault == "" || e.Fault == capture.FaultWorkerCrash || e.Fault == capture.FaultWorkerTimeout
	return whole && t.bait.match.aimedAt(e.Persona, e.Method, fastapi.Unquote(path))
}

// Try returns nil if the bait does not match. Each request gets a fresh machine.
func (t *Trial) Try(ctx context.Context, e *capture.Event) (*Answer, error) {
	box := sandbox.New(e.Persona, t.secret, honeytoken.NewMint(t.secret, nil, personas.Tokens()), t.log)
	var answer *Answer
	decoy := capture.Decoy{
		Name:    e.Persona,
		Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { answer = t.bait.answer(e.Persona, box, r) }),
		Refuse:  func(capture.Fault) capture.Reply { return capture.Reply{Status: http.StatusBadRequest} },
	}
	client, socket := net.Pipe()
	defer client.Close()
	listener := &oneConn{conn: storedConn{socket, e}, recorded: make(chan struct{}, 1)}
	server := &capture.Server{Recorder: capture.NewRecorder(capture.RecorderConfig{Store: listener, Logger: t.log})}

	go func() { _, _ = client.Write(slices.Concat(e.Head, e.Body)) }()
	go func() { _, _ = io.Copy(io.Discard, client) }()
	// It ends as soon as the listener has handed over its connection, which is served on.
	_ = server.Serve(listener, decoy)
	select {
	case <-listener.recorded:
		return answer, server.Shutdown(ctx)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// storedConn has the addresses of a stored request.
type storedConn struct {
	net.Conn
	event *capture.Event
}

func (c storedConn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.event.Source) }
func (c storedConn) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(c.event.Local) }

// oneConn is a listener with one connection, and the store that hears of its request.
type oneConn struct {
	conn     storedConn
	accepted bool
	recorded chan struct{}
}

func (l *oneConn) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }
func (*oneConn) Close() error     { return nil }

func (l *oneConn) SaveEvent(context.Context, *capture.Event) error {
	select {
	case l.recorded <- struct{}{}:
	default:
	}
	return nil
}

func (*oneConn) SavePayload(context.Context, *capture.Payload, time.Time) error { return nil }
func (*oneConn) SaveReplyBody(context.Context, int64, []byte) error             { return nil }
