package worker

import (
	"testing"

	"antlion/internal/testkit/slow"
	"antlion/storage"
)

func TestAnInputEndsOnlyOneWorker(t *testing.T) {
	slow.Test(t)
	store, err := storage.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for start, want := range []uint64{3, 0} {
		p := startPool(t, 1)
		if err := p.Remember(t.Context(), store.State("workers")); err != nil {
			t.Fatal(err)
		}
		for i, source := range []string{"a", "b"} {
			client := For(t.Context(), source)
			_, err := misbehave.Run(client, "recurse")
			wantLoss(t, err, CauseStack)
			_, err = misbehave.Run(client, "panic")
			wantLoss(t, err, CauseCrash)
			_, err = timed.Run(client, timedOrder{"the same", 2*start + i})
			wantLoss(t, err, CauseCrash)
			if got, err := echo.Run(client, "panic"); got != "panic" {
				t.Errorf("another job was refused the same input: %v", err)
			}
		}
		if losses(p) != want {
			t.Errorf("start %d lost %d workers, want %d", start, losses(p), want)
		}
	}
}
