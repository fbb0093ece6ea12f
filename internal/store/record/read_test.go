package record_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"antlion/internal/testkit/storetest"
	"antlion/storage"
)

func TestEventsComeBackAsSaved(t *testing.T) {
	s, events := storetest.Fill(t, 30)
	listed, err := s.EventsAfter(t.Context(), 5, 20)
	if err != nil || len(listed) != 20 {
		t.Fatalf("EventsAfter gave %d events, %v", len(listed), err)
	}
	for i, want := range events[5:25] {
		for j := range want.Files {
			want.Files[j].Data = nil // Store.File has the bytes
		}
		got, err := s.Event(t.Context(), strings.ToUpper(want.ID.String()[:33]))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Event = %+v, %v\nwant %+v", got, err, want)
		}
		if want.Head, want.Body = nil, nil; !reflect.DeepEqual(&listed[i], want) {
			t.Errorf("EventsAfter gave %+v\nwant %+v", listed[i], want)
		}
	}
}

func TestResolve(t *testing.T) {
	s, events := storetest.Fill(t, 30)
	hash := storetest.Payloads()[0].Hash.String()
	for _, prefix := range []string{hash[:7], hash} {
		if name, err := s.Resolve(t.Context(), prefix); err != nil || name.Kind != storage.KindPayload ||
			name.Full != hash {
			t.Errorf("Resolve(%s) = %v, %v", prefix, name, err)
		}
	}
	for _, prefix := range []string{"", "-", "%", "xyz", "ffffffff", hash + "0"} {
		if _, err := s.Resolve(t.Context(), prefix); !errors.Is(err, storage.ErrNotFound) {
			t.Errorf("Resolve(%q): %v, want ErrNotFound", prefix, err)
		}
	}
	_, err := s.Resolve(t.Context(), events[0].ID.String()[:3])
	if _, ok := errors.AsType[*storage.AmbiguousError](err); !ok {
		t.Errorf("a shared prefix gave %v", err)
	}
}
