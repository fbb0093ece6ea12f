package alerts_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"time"

	"github.com/google/uuid"

	"antlion/alerts"
	"antlion/capture"
	"antlion/storage"
)

// An Alerter follows a store, and posts each new exploit to Slack.
func Example() {
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var post struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&post)
		fmt.Println(post.Text)
		stop() // one message is all that this example waits for
	}))
	defer slack.Close()

	dir, err := os.MkdirTemp("", "example-")
	check(err)
	defer os.RemoveAll(dir)
	store, err := storage.Open(context.Background(), dir)
	check(err)
	defer store.Close()

	alerter, err := alerts.New(alerts.Config{Webhook: slack.URL}, store)
	check(err)

	// In a sensor, a capture.Recorder saves the events.
	e := &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: time.Now(), Persona: "notebook", Method: "GET", Target: "/../../etc/passwd",
		Source:   netip.MustParseAddrPort("203.0.113.7:40000"),
		Findings: []capture.Finding{{Name: "path-traversal", Severity: capture.SeverityHigh}},
	}
	e.Conclude(nil)
	check(store.SaveEvent(ctx, e))

	alerter.Run(ctx)
	// Output:
	// High-severity exploit on notebook from 203.0.113.7: path-traversal
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
