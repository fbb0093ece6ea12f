package smolagents

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// timeline is a protocol that notes the second of each event.
type timeline struct {
	protocol
	began time.Time
	notes []string
}

func (l *timeline) note(event string) {
	l.notes = append(l.notes, fmt.Sprint(event, "@", time.Since(l.began).Seconds()))
}

func (*timeline) Done() <-chan struct{}   { return nil }
func (*timeline) Flush()                  {}
func (l *timeline) started(call)          { l.note("start") }
func (l *timeline) yielded(_ call, n int) { l.note(fmt.Sprint(n)) }
func (l *timeline) completed(call)        { l.note("end") }
func (l *timeline) heartbeat()            { l.note("beat") }

func TestSlowStepHasHeartbeatsAndThenABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &timeline{began: time.Now()}
		play(l, []call{{started: l.began, history: []entry{{}, {wait: 16 * time.Second}, {}, {wait: 2 * time.Second}}}})
		if got, want := fmt.Sprint(l.notes), "[start@0 1@0 beat@15 2@16 3@16 4@18 5@18 end@18]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
