package capture_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"antlion/capture"
)

// printStore prints each event. A real sensor gives its recorder a storage.Store.
type printStore struct{}

func (printStore) SavePayload(context.Context, *capture.Payload, time.Time) error { return nil }
func (printStore) SaveReplyBody(context.Context, int64, []byte) error             { return nil }

func (printStore) SaveEvent(_ context.Context, e *capture.Event) error {
	fmt.Printf("stored: %s %s, %s, fault %q\n", e.Method, e.Target, e.Verdict, e.Fault)
	for _, s := range e.Submissions {
		fmt.Printf("  %s: %s\n", s.Field, s.Payload.Text)
	}
	return nil
}

func analyze(text string) capture.Analysis {
	if strings.Contains(text, "import os") {
		return capture.Analysis{Verdict: capture.Exploit, Severity: capture.SeverityHigh, Version: 1}
	}
	return capture.Analysis{Verdict: capture.Benign, Version: 1}
}

// A decoy takes code in a request's body. Each request is stored before it is
// answered, even one that is not valid HTTP and so never reaches the handler.
func Example() {
	decoy := capture.Decoy{Name: "notebook", Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := capture.ExchangeOf(r)
		if err := x.Submit("body", string(x.Body())); err != nil {
			return // the server answers for a store that has failed
		}
		x.SetReplyHeader("", capture.Header{{Name: "server", Value: "notebook"}})
		_, _ = io.WriteString(w, "queued")
	})}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := &capture.Server{
		Recorder: capture.NewRecorder(capture.RecorderConfig{Store: printStore{}, Analyze: analyze}),
	}
	go func() { _ = server.Serve(listener, decoy) }()
	defer func() { _ = server.Shutdown(context.Background()) }()

	send(listener.Addr(), "POST /run HTTP/1.1\r\nHost: decoy\r\nContent-Length: 9\r\n\r\nimport os")
	send(listener.Addr(), "GET /no-host HTTP/1.1\r\n\r\n")
	// Output:
	// stored: POST /run, exploit, fault ""
	//   body: import os
	// answered: HTTP/1.1 200 OK
	// stored: GET /no-host, benign, fault "malformed"
	// answered: HTTP/1.1 400 Bad Request
}

func send(to net.Addr, request string) {
	conn, err := net.Dial("tcp", to.String())
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, request)
	status, _ := bufio.NewReader(conn).ReadString('\n')
	fmt.Println("answered:", strings.TrimSpace(status))
}
