package logs

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestARepeatedMessageIsThinnedAndCounted(t *testing.T) {
	var out bytes.Buffer
	handler, now := New(&out, true, slog.LevelInfo).Handler(), time.Now()
	log := func(at time.Time, message string) {
		if err := handler.Handle(t.Context(), slog.NewRecord(at, slog.LevelError, message, 0)); err != nil {
			t.Fatal(err)
		}
	}
	for range burst + 500 {
		log(now, "again")
	}
	log(now, "another")
	log(now.Add(2*interval), "again")
	if got := out.String(); strings.Count(got, "\n") != burst+2 || !strings.HasSuffix(got, `"msg":"again","suppressed":500}`+"\n") {
		t.Errorf("logged:\n%s", got)
	}
	out.Reset()
	for i := range 5000 {
		log(now, fmt.Sprint("distinct ", i))
	}
	if lines := strings.Count(out.String(), "\n"); lines > maxMessages+burst {
		t.Errorf("distinct messages gave %d lines", lines)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\nb"
	for _, asJSON := range []bool{false, true} {
		var out bytes.Buffer
		logger := New(&out, asJSON, slog.LevelWarn)
		logger.Info("below the level")
		logger.Warn(hostile, "text", hostile, "error", errors.New(hostile))
		if got := out.String(); strings.Count(got, "\n") != 1 || strings.ContainsAny(got, "\x1b\u009b\u202e") {
			t.Errorf("logged %q", got)
		}
	}
}
