package storage

import (
	"strings"
	"testing"
	"time"
)

func stagePart(t *testing.T, s *Store, p Part) (completes bool) {
	t.Helper()
	all, err := s.StageParts(t.Context(), []Part{p})
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

// givenUp settles a batch, and names the sets that this cost.
func givenUp(t *testing.T, s *Store, now time.Time) (sets string) {
	t.Helper()
	lost, err := s.Settle(t.Context(), Settlement{Place: StreamPlace{Time: now}})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range lost {
		sets += r.Sensor + ":" + strings.Fields(r.Reason)[5] + " "
	}
	return sets
}

func TestStagedPartsAreBoundedInBytesForEachSensor(t *testing.T) {
	s, now := mustOpen(t, t.TempDir()), time.Now()
	stagePart(t, s, Part{Whole: Whole{Sensor: "a", Key: "waits"}, Count: 2, StreamSeq: 1, Time: now, Data: []byte("x")})
	// Tiny parts count as leastPartCost, so these fill the bound exactly.
	parts := make([]Part, maxStagedBytes/leastPartCost-2)
	for i := range parts {
		parts[i] = Part{Whole: Whole{Sensor: "taken", Key: "old"}, Index: i, Count: 1 << 15, StreamSeq: uint64(2 + i),
			Time: now, Data: []byte("x")}
	}
	if _, err := s.StageParts(t.Context(), parts); err != nil {
		t.Fatal(err)
	}
	stagePart(t, s, Part{Whole: Whole{Sensor: "taken", Key: "large"}, Count: 2, StreamSeq: 40_000, Time: now,
		Data: make([]byte, 2*leastPartCost)})
	if got := givenUp(t, s, now); got != "" {
		t.Errorf("at the bound, gave up %s", got)
	}
	stagePart(t, s, Part{Whole: Whole{Sensor: "taken", Key: "new"}, Count: 2, StreamSeq: 40_001, Time: now,
		Data: []byte("x")})
	if got, left := givenUp(t, s, now), countRows(t, s, "staged_parts"); got != "taken:old " || left != 3 {
		t.Errorf("gave up %q, and left %d parts", got, left)
	}
}

func TestStagedPartsAgeFromTheLatestOfTheirSet(t *testing.T) {
	s, start := mustOpen(t, t.TempDir()), time.Unix(1e9, 0)
	stagePart(t, s, Part{Whole: Whole{Sensor: "a", Key: "stale"}, Count: 3, StreamSeq: 1, Time: start})
	stagePart(t, s, Part{Whole: Whole{Sensor: "a", Key: "slow"}, Count: 3, StreamSeq: 2, Time: start})
	stagePart(t, s, Part{Whole: Whole{Sensor: "a", Key: "slow"}, Index: 1, Count: 3, StreamSeq: 3,
		Time: start.Add(time.Hour)})
	if got := givenUp(t, s, start.Add(maxStagedAge)); got != "" {
		t.Errorf("at the bound, gave up %s", got)
	}
	if got, left := givenUp(t, s, start.Add(maxStagedAge+time.Second)), countRows(t, s, "staged_parts"); got != "a:stale " || left != 2 {
		t.Errorf("gave up %q, and left %d parts", got, left)
	}
}

func TestASetThatWasStagedButNotJoinedIsCompletedByANewStream(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	for _, first := range []int{70, 70, 1} {
		for i := range 2 {
			if got := stagePart(t, s, Part{Whole: Whole{Sensor: "a", Key: "set"}, Index: i, Count: 2,
				StreamSeq: uint64(first + i)}); got != (i == 1) {
				t.Errorf("message %d completes the set: %t", first+i, got)
			}
		}
	}
}
