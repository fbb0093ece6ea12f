package record_test

import (
	"bytes"
	"testing"
	"time"

	"antlion/internal/testkit/storetest"
)

func TestWholeEventsComeInPagesOfBoundedSize(t *testing.T) {
	s := storetest.New(t)
	sizes := []int{40 << 10, 40 << 10, 300 << 10, 10, 10, 10}
	for i, size := range sizes {
		if err := s.SaveEvent(t.Context(), storetest.Bulky("192.0.2.1", i, size)); err != nil {
			t.Fatal(err)
		}
	}
	var seq int64
	for _, want := range []int{2, 1, 2, 1, 0} {
		page, err := s.Records.WholeEventsAfter(t.Context(), seq, 2, 100<<10)
		if err != nil || len(page) != want {
			t.Fatalf("after %d: %d events, want %d: %v", seq, len(page), want, err)
		}
		for _, e := range page {
			if saved := storetest.Bulky("192.0.2.1", int(seq), sizes[seq]); !bytes.Equal(e.Body, saved.Body) ||
				!bytes.Equal(e.ReplyHead, saved.ReplyHead) {
				t.Errorf("event %d has other bytes", e.Seq)
			}
			seq = e.Seq
		}
	}
}

func TestALieAboutAHeadChangesNoOtherEvent(t *testing.T) {
	s := storetest.New(t)
	for _, target := range []string{"/lie", "/truth"} {
		e := storetest.EventFrom("192.0.2.1", time.Second)
		e.Head, e.Target = []byte("GET /truth HTTP/1.1\r\n\r\n"), target
		if err := s.SaveEvent(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	if events, err := s.Records.WholeEventsAfter(t.Context(), 1, 1, 0); err != nil || len(events) != 1 ||
		events[0].Target != "/truth" {
		t.Errorf("%+v, %v", events, err)
	}
}
