// Package logs makes the logger of a long-running command: text or JSON, with
// visitors' text made inert, and no message repeated without limit.
package logs

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"antlion/internal/text/inert"
)

const (
	// Each message may come burst times at once, and then once an interval.
	burst    = 20
	interval = time.Minute
	// maxMessages bounds the messages with a limit of their own. The rest share one.
	maxMessages = 256
	// maxValue is in characters, and has room for a stack trace.
	maxValue = 8000
)

// New returns a logger that writes one line for each record.
func New(w io.Writer, asJSON bool, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: tame}
	var handler slog.Handler = slog.NewTextHandler(w, options)
	if asJSON {
		handler = slog.NewJSONHandler(w, options)
	}
	return slog.New(thinned{handler, &allowances{byMessage: map[string]*allowance{}}})
}

// tame also escapes what JSON lets through, such as C1 controls and bidirectional marks.
func tame(_ []string, a slog.Attr) slog.Attr {
	switch v := a.Value.Any().(type) {
	case string:
		return slog.String(a.Key, inert.Text(inert.Clip(v, maxValue)))
	case error:
		return slog.String(a.Key, inert.Text(inert.Clip(v.Error(), maxValue)))
	case time.Time:
		return slog.Time(a.Key, v.UTC())
	}
	return a
}

// thinned drops the records of a message that comes too often, and counts them on its next one.
type thinned struct {
	slog.Handler
	allowances *allowances
}

func (t thinned) Handle(ctx context.Context, r slog.Record) error {
	dropped, ok := t.allowances.take(r.Message, r.Time)
	if !ok {
		return nil
	}
	if dropped > 0 {
		r = r.Clone()
		r.AddAttrs(slog.Int("suppressed", dropped))
	}
	return t.Handler.Handle(ctx, r)
}

func (t thinned) WithAttrs(attrs []slog.Attr) slog.Handler {
	return thinned{t.Handler.WithAttrs(attrs), t.allowances}
}

func (t thinned) WithGroup(name string) slog.Handler {
	return thinned{t.Handler.WithGroup(name), t.allowances}
}

type allowances struct {
	mu        sync.Mutex
	byMessage map[string]*allowance
}

type allowance struct {
	limit   *rate.Limiter
	dropped int
}

func (all *allowances) take(message string, now time.Time) (dropped int, ok bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byMessage[message] == nil && len(all.byMessage) >= maxMessages {
		message = ""
	}
	a := all.byMessage[message]
	if a == nil {
		a = &allowance{limit: rate.NewLimiter(rate.Every(interval), burst)}
		all.byMessage[message] = a
	}
	if !a.limit.AllowN(now, 1) {
		a.dropped++
		return 0, false
	}
	dropped, a.dropped = a.dropped, 0
	return dropped, true
}
