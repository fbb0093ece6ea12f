package storage_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"os"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/storage"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "antlion")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	store, err := storage.Open(ctx, dir)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	for _, target := range []string{"/health", "/.env"} {
		err := store.SaveEvent(ctx, &capture.Event{
			ID: uuid.New(), Time: time.Now(), Source: netip.MustParseAddrPort("203.0.113.7:50000"),
			Method: "GET", Target: target, Head: []byte("GET " + target + " HTTP/1.1\r\n\r\n"), Status: 404,
		})
		if err != nil {
			log.Fatal(err)
		}
	}

	query, err := storage.ParseQuery("ip:203.0.113.0/24 path:.env since:1h")
	if err != nil {
		log.Fatal(err)
	}
	for event, err := range store.Events(ctx, query, 10) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(event.Source.Addr(), event.Method, event.Target, event.Status)
	}
	// Output: 203.0.113.7 GET /.env 404
}
