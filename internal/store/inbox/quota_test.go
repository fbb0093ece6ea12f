package inbox

import (
	"slices"
	"testing"
	"time"
)

func TestOverQuota(t *testing.T) {
	now := time.Unix(1e9, 0)
	set := func(sensor, key string, cost int, age time.Duration) staged {
		return staged{Rejection: Rejection{Sensor: sensor, Time: now.Add(-age)}, key: key, cost: cost}
	}
	joined := set("a", "joined", 1, 0)
	joined.joined = true
	full := slices.Repeat([]staged{set("a", "newer", 1, 0)}, maxStagedWholes)
	for name, c := range map[string]struct {
		latestFirst []staged
		want        []string
	}{
		"at the number": {full, nil},
		"past the number": {
			slices.Concat(full, []staged{set("b", "another's", 1, 0), joined, set("a", "old", 1, 0)}), []string{"old"}},
		"joined ones have their own": {slices.Repeat([]staged{joined}, maxStagedWholes+1), []string{"joined"}},
		"at the size":                {[]staged{set("a", "large", maxStagedBytes-1, 0), set("a", "old", 1, 0)}, nil},
		"past the size": {
			[]staged{set("a", "large", maxStagedBytes, 0), set("b", "another's", 1, 0), set("a", "old", 1, 0)},
			[]string{"old"}},
		"age": {[]staged{set("a", "at", 1, maxStagedAge), set("a", "past", 1, maxStagedAge+1)}, []string{"past"}},
	} {
		var got []string
		for _, s := range overQuota(c.latestFirst, now) {
			got = append(got, s.key)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q must go, want %q", name, got, c.want)
		}
	}
}
