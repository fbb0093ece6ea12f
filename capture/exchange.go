package capture

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"
)

// An Exchange is a handler's view of the event being captured. What a handler
// notes on it counts only until the handler first flushes.
type Exchange struct {
	ctx      context.Context
	conn     *conn
	recorder *Recorder
	inputs   []string
	examiner Examiner
	event    Event
	request  *request

	accepted []Credential
	made     []Credential

	reason      string
	replyHeader Header
	delay       time.Duration
	storedRoom  storedRoom
	// storeErr fails the whole exchange, whatever the handler goes on to write.
	storeErr error
}

type exchangeKey struct{}

// ExchangeOf returns the exchange of a request that a [Server] passed to a [Decoy].
func ExchangeOf(r *http.Request) *Exchange {
	return r.Context().Value(exchangeKey{}).(*Exchange)
}

// Time returns when the request arrived.
func (x *Exchange) Time() time.Time { return x.event.Time }

// Delay holds the reply back for longer, after the event is committed. It does
// not count the time that the handler itself takes.
func (x *Exchange) Delay(d time.Duration) { x.delay += d }

// ReplyTime returns when the reply is due, for its Date field.
func (x *Exchange) ReplyTime() time.Time { return x.event.Time.Add(x.delay) }

// Visitor names who is asking. See [Visitor].
func (x *Exchange) Visitor() string { return Visitor(x.event.Source.Addr()) }

// Header returns the request's fields as they were sent.
func (x *Exchange) Header() Header { return x.request.header }

// Body returns the request's body, without chunk framing. It is not
// decompressed, since the real products do not do that either.
func (x *Exchange) Body() []byte { return x.request.content }

// SetEndpoint says which code-running route the request was aimed at. Call it
// before any check that may refuse the request.
func (x *Exchange) SetEndpoint(e Endpoint) { x.event.Endpoint = e }

// SetUnrouted says whether the decoy lacks a route for the path.
func (x *Exchange) SetUnrouted(unrouted bool) { x.event.Unrouted = unrouted }

// Submit says that text, found in the named field, is submitted code. Unless the recorder
// has an Examine, it returns once the payload is committed, and only then may the text be parsed.
// After an error the visitor gets the decoy's reply for [FaultInternal],
// whatever the handler writes. Blank text is ignored.
func (x *Exchange) Submit(field, text string) error {
	if x.storeErr == nil {
		x.storeErr = x.recorder.submit(x, field, text)
	}
	return x.storeErr
}

// Echoes names a field in which clients send the conversation so far back, such
// as "body.messages.content". It is not searched for code or honeytokens.
func (x *Exchange) Echoes(field string) { x.request.echoed = field }

// Inputs names the fields, with all below them, that hold data for the submitted code to work on. Attacks are
// what a filter is tested with, so these are searched for code only if the submitted code is an exploit.
func (x *Exchange) Inputs(fields ...string) { x.inputs = fields }

// Offer notes a credential that only the persona can recognise. Those in the
// usual headers, cookies and fields are noted anyway.
func (x *Exchange) Offer(c Credential) { x.event.addCredential(c) }

// Flag marks the request as an exploit, whether or not it carries code.
func (x *Exchange) Flag(f Finding) {
	if !slices.Contains(x.event.Findings, f) {
		x.event.Findings = append(x.event.Findings, f)
	}
}

// Queue marks a wait for other visitors' work, until done is called. Meanwhile the
// connection may have to make room, or the server stop: then ctx ends, and so should the wait.
func (x *Exchange) Queue() (ctx context.Context, done func()) { return x.conn.queueing, x.conn.queue() }

// Fail notes why the request's text could not be interpreted. The handler's reply is still sent.
// If a worker was lost, the payloads submitted so far count as partial. Unless the text was
// to blame, they also count as out of date, so that they are analysed again.
func (x *Exchange) Fail(f Fault, blamed bool) {
	if x.event.Fault = cmp.Or(x.event.Fault, f); f != FaultWorkerCrash && f != FaultWorkerTimeout {
		return
	}
	for _, s := range x.event.Submissions {
		if a := &s.Payload.Analysis; a.Version > 0 && !a.Partial {
			if a.Partial = true; !blamed {
				a.Version--
			}
		}
	}
}

// SetReplyHeader gives the reply's reason phrase (empty for the usual one) and
// its fields, which are sent in this order and case. Without a Content-Length
// among them the body is chunked. Transfer-Encoding and Connection are added
// last where they are needed.
func (x *Exchange) SetReplyHeader(reason string, h Header) { x.reason, x.replyHeader = reason, h }

// commit records the event with the reply that has been set.
func (x *Exchange) commit() error {
	if x.storeErr == nil {
		x.storeErr = x.recorder.record(x)
	}
	return x.storeErr
}
