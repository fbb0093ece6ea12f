package inbox_test

import (
	"strings"
	"testing"
	"time"

	"antlion/internal/store/inbox"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
)

func stagePart(t *testing.T, s *storetest.Store, p inbox.Part) (completes bool) {
	t.Helper()
	all, err := s.Inbox.StageParts(t.Context(), []inbox.Part{p})
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

// givenUp settles a batch, and names the sets that this cost.
func givenUp(t *testing.T, s *storetest.Store, now time.Time) (sets string) {
	t.Helper()
	lost, err := s.Inbox.Settle(t.Context(), inbox.Settlement{Place: inbox.StreamPlace{Time: now}})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range lost {
		sets += r.Sensor + ":" + strings.Fields(r.Reason)[5] + " "
	}
	return sets
}

func TestStagedPartsAreBoundedInBytesForEachSensor(t *testing.T) {
	slow.Test(t)
	s, now := storetest.New(t), time.Now()
	stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "a", Key: "waits"}, Count: 2, StreamSeq: 1, Time: now,
		Data: []byte("x")})
	// Tiny parts count as leastPartCost, so these fill the bound exactly.
	parts := make([]inbox.Part, inbox.MaxStagedBytes/inbox.LeastPartCost-2)
	for i := range parts {
		parts[i] = inbox.Part{Whole: inbox.Whole{Sensor: "taken", Key: "old"}, Index: i, Count: 1 << 15,
			StreamSeq: uint64(2 + i), Time: now, Data: []byte("x")}
	}
	if _, err := s.Inbox.StageParts(t.Context(), parts); err != nil {
		t.Fatal(err)
	}
	stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "taken", Key: "large"}, Count: 2, StreamSeq: 40_000,
		Time: now, Data: make([]byte, 2*inbox.LeastPartCost)})
	if got := givenUp(t, s, now); got != "" {
		t.Errorf("at the bound, gave up %s", got)
	}
	stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "taken", Key: "new"}, Count: 2, StreamSeq: 40_001, Time: now,
		Data: []byte("x")})
	if got, left := givenUp(t, s, now), s.Count("staged_parts"); got != "taken:old " || left != 3 {
		t.Errorf("gave up %q, and left %d parts", got, left)
	}
}

func TestStagedPartsAgeFromTheLatestOfTheirSet(t *testing.T) {
	s, start := storetest.New(t), time.Unix(1e9, 0)
	stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "a", Key: "stale"}, Count: 3, StreamSeq: 1, Time: start})
	stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "a", Key: "slow"}, Count: 3, StreamSeq: 2, Time: start})
	stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "a", Key: "slow"}, Index: 1, Count: 3, StreamSeq: 3,
		Time: start.Add(time.Hour)})
	if got := givenUp(t, s, start.Add(inbox.MaxStagedAge)); got != "" {
		t.Errorf("at the bound, gave up %s", got)
	}
	got := givenUp(t, s, start.Add(inbox.MaxStagedAge+time.Second))
	if left := s.Count("staged_parts"); got != "a:stale " || left != 2 {
		t.Errorf("gave up %q, and left %d parts", got, left)
	}
}

func TestASetThatWasStagedButNotJoinedIsCompletedByANewStream(t *testing.T) {
	s := storetest.New(t)
	for _, first := range []int{70, 70, 1} {
		for i := range 2 {
			if got := stagePart(t, s, inbox.Part{Whole: inbox.Whole{Sensor: "a", Key: "set"}, Index: i, Count: 2,
				StreamSeq: uint64(first + i)}); got != (i == 1) {
				t.Errorf("message %d completes the set: %t", first+i, got)
			}
		}
	}
}
