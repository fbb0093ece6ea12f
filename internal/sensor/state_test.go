package sensor

import (
	"strconv"
	"sync"
	"testing"

	"antlion/storage"
)

func TestAKeyThatWasMissingIsFoundOnceItIsPut(t *testing.T) {
	store, err := storage.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	state := newReportingState(store.State("litellm"), func(err error) { t.Error(err) })
	for i := range 50 {
		key := strconv.Itoa(i) + "."
		var looking sync.WaitGroup
		for range 4 {
			looking.Go(func() { _, _ = state.Get(t.Context(), "route", key) })
		}
		_ = state.Put(t.Context(), "route", key, "192.0.2.1", []byte(key))
		looking.Wait()
		if value, _ := state.Get(t.Context(), "route", key); string(value) != key {
			t.Fatalf("%s has %q", key, value)
		}
	}
}
