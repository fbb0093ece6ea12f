package sensor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/internal/inert"
)

// A flood must not fill the disk through the service's log instead.
const (
	tickerLinesPerSecond = 5
	tickerBurst          = 200
	// tickerTally is how often the exploits that got no line are counted out.
	tickerTally = 10 * time.Second
	// tickerFlushTimeout keeps a blocked pipe from holding up a shutdown.
	tickerFlushTimeout = time.Second
)

// A ticker prints a line for each exploit, without ever making a visitor wait
// for the terminal.
type ticker struct {
	out     io.Writer
	limit   *rate.Limiter
	lines   chan string
	skipped atomic.Int64
}

func newTicker(out io.Writer) *ticker {
	return &ticker{out: out, limit: rate.NewLimiter(tickerLinesPerSecond, tickerBurst), lines: make(chan string, tickerBurst)}
}

func (t *ticker) note(e *capture.Event) {
	if e.Verdict != capture.Exploit {
		return
	}
	if t.limit.Allow() {
		select {
		case t.lines <- tickerLine(e):
			return
		default:
		}
	}
	t.skipped.Add(1)
}

func (t *ticker) run(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		t.print(ctx)
	}()
	<-ctx.Done()
	select {
	case <-done:
	case <-time.After(tickerFlushTimeout):
	}
}

func (t *ticker) print(ctx context.Context) {
	tally := time.NewTicker(tickerTally)
	defer tally.Stop()
	defer t.printSkipped()
	for ctx.Err() == nil || len(t.lines) > 0 {
		select {
		case line := <-t.lines:
			fmt.Fprintln(t.out, line)
		case <-tally.C:
			t.printSkipped()
		case <-ctx.Done():
		}
	}
}

func (t *ticker) printSkipped() {
	if n := t.skipped.Swap(0); n > 0 {
		fmt.Fprintf(t.out, "%s  %d more were stored too fast to print; see \"antlion events verdict:exploit\"\n", time.Now().UTC().Format(time.RFC3339), n)
	}
}

func tickerLine(e *capture.Event) string {
	const hashDigits = 12
	var names, hashes []string
	novel := ""
	for _, f := range e.Findings {
		names = append(names, f.Name)
	}
	for _, s := range e.Submissions {
		if s.Payload.Analysis.Verdict == capture.Exploit {
			names = append(names, s.Payload.Analysis.Techniques...)
			hashes = append(hashes, s.Payload.Hash.String()[:hashDigits])
		}
		if s.Payload.Analysis.Novel {
			novel = "NOVEL"
		}
	}
	slices.Sort(names)
	columns := []string{
		e.Time.Format(time.RFC3339), "exploit", e.Severity.String(), e.Persona, e.Source.Addr().String(), e.Geo.Country,
		novel, strings.Join(slices.Compact(names), ","), strings.Join(e.CVEs, ","), strings.Join(hashes, ","),
	}
	return inert.Line(strings.Join(slices.DeleteFunc(columns, func(c string) bool { return c == "" }), "  "))
}
