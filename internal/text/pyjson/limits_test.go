package pyjson

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestCompactFillsItsLimitExactly(t *testing.T) {
	fits := strings.Repeat("\n", (MaxCompact-len(`[""]`))/2)
	if got, err := Compact([]any{fits}); err != nil || len(got) != MaxCompact {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if _, err := Compact([]any{fits + "a"}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("one more byte gave %v", err)
	}
	if got, err := (Encoder{}).Append(nil, []any{fits + "a"}); err != nil || len(got) != MaxCompact+1 {
		t.Errorf("an Encoder gave %d bytes, %v", len(got), err)
	}
}

func TestCompactNeverBuildsALargeOutput(t *testing.T) {
	for name, v := range map[string]any{
		"escapes": strings.Repeat("\x00", MaxCompact-2),
		"plain":   strings.Repeat("a", 10*MaxCompact),
		"raw":     Raw(strings.Repeat("1", 10*MaxCompact)),
		"key":     Obj(strings.Repeat("\x00", MaxCompact/2), nil),
		"shared":  slices.Repeat([]any{slices.Repeat([]any{nil}, 10_000)}, 10_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Compact(v)
		runtime.ReadMemStats(&after)
		// A slice that grows by quarters takes about five times its last size in all.
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrTooLarge) || used > 7*MaxCompact {
			t.Errorf("%s: %v after allocating %d bytes", name, err, used)
		}
	}
}

func TestValuesAreCountedAcrossTheDocument(t *testing.T) {
	full := "[" + strings.Repeat(`{"a":0},`, MaxValues/2-1) + "[0]"
	if v, err := (Decoder{}).Decode(full + "]"); err != nil || len(v.([]any)) != MaxValues/2 {
		t.Errorf("a full document gave %v", err)
	}
	if got := roundTrip(Decoder{}, Encoder{}, full+",0]"); got != "RecursionError" {
		t.Errorf("one more value gave %.40s", got)
	}
}
