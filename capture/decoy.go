package capture

import (
	"crypto/tls"
	"net/http"
	"time"
)

// A Decoy is a persona as the connection loop sees it.
type Decoy struct {
	Name string

	// Handler answers well-formed requests. The status and body go through its
	// http.ResponseWriter, but the headers through [Exchange.SetReplyHeader]:
	// the writer's own header map has no order and is never sent. The reply is
	// held back until the handler returns or flushes and the event is committed.
	// To hang up without ending a streamed reply, panic with http.ErrAbortHandler.
	Handler http.Handler

	// Refuse returns the product's own answer to a request that is malformed,
	// too large or could not be stored. It is sent exactly as given, and the
	// connection is then closed. If it is nil, the answer is an empty 400 or 500.
	Refuse func(Fault) Reply

	// IdleTimeout is how long the product keeps a connection between requests.
	IdleTimeout time.Duration

	// Certificate, if set, makes the port take TLS as well as plain HTTP.
	Certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
}

// A Reply is a whole answer.
type Reply struct {
	Status int
	Reason string // empty for the usual phrase
	Header Header
	Body   []byte
}

func plainRefusal(fault Fault) Reply {
	r := Reply{Status: http.StatusBadRequest, Header: Header{{"Content-Length", "0"}, {"Connection", "close"}}}
	if fault == FaultInternal {
		r.Status = http.StatusInternalServerError
	}
	return r
}
