package sensor

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/internal/text/inert"
	"antlion/internal/view"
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
	asJSON  bool
	limit   *rate.Limiter
	lines   chan string
	skipped atomic.Int64
}

func newTicker(out io.Writer, asJSON bool) *ticker {
	return &ticker{out: out, asJSON: asJSON, limit: rate.NewLimiter(tickerLinesPerSecond, tickerBurst), lines: make(chan string, tickerBurst)}
}

func (t *ticker) note(e *capture.Event) {
	if e.Verdict != capture.Exploit {
		return
	}
	if t.limit.Allow() {
		select {
		case t.lines <- t.format(sightingOf(e)):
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
		fmt.Fprintln(t.out, t.format(unprinted{logLine{time.Now().UTC(), slog.LevelInfo, "exploits not printed"}, n}))
	}
}

func (t *ticker) format(line fmt.Stringer) string {
	if !t.asJSON {
		return inert.Line(line.String())
	}
	var b strings.Builder
	_ = view.WriteJSON(&b, line) // these types always encode
	return strings.TrimSpace(b.String())
}

// logLine has the keys of slog's JSON, so that one parser reads both streams.
type logLine struct {
	Time    time.Time  `json:"time"`
	Level   slog.Level `json:"level"`
	Message string     `json:"msg"`
}

type unprinted struct {
	logLine
	Count int64 `json:"count"`
}

func (u unprinted) String() string {
	return fmt.Sprintf(`%s  %d more were stored too fast to print; see "antlion events verdict:exploit"`, u.Time.Format(time.RFC3339), u.Count)
}

type sighting struct {
	logLine
	Event      string           `json:"event"`
	Severity   string           `json:"severity"`
	Persona    string           `json:"persona"`
	Source     string           `json:"source_ip"`
	Country    string           `json:"country,omitempty"`
	Novel      bool             `json:"novel"`
	Techniques []string         `json:"techniques,omitempty"`
	CVEs       []string         `json:"cves,omitempty"`
	Payloads   []string         `json:"payloads,omitempty"`
	Activity   capture.Activity `json:"activity"`
	Signatures []string         `json:"signatures,omitempty"`
	Model      string           `json:"model,omitempty"`
	Intents    []string         `json:"intents,omitempty"`
}

func sightingOf(e *capture.Event) sighting {
	x := sighting{
		logLine: logLine{e.Time, slog.LevelInfo, "exploit"}, Event: e.ID.String(), Severity: e.Severity.String(),
		Persona: e.Persona, Source: e.Source.Addr().String(), Country: e.Geo.Country, CVEs: e.CVEs,
		Techniques: view.Names(e.Findings), Activity: e.Activity, Signatures: view.SignatureNames(e), Model: e.Model,
		Intents: e.Behaviour().Intents,
	}
	for _, s := range e.Submissions {
		if s.Payload.Analysis.Verdict == capture.Exploit {
			x.Techniques = append(x.Techniques, s.Payload.Analysis.Techniques...)
			x.Payloads = append(x.Payloads, s.Payload.Hash.String())
		}
		x.Novel = x.Novel || s.Payload.Analysis.Novel
	}
	slices.Sort(x.Techniques)
	x.Techniques = slices.Compact(x.Techniques)
	return x
}

func (x sighting) String() string {
	const hashDigits = 12
	var hashes []string
	for _, hash := range x.Payloads {
		hashes = append(hashes, hash[:hashDigits])
	}
	novel := ""
	if x.Novel {
		novel = "NOVEL"
	}
	columns := []string{
		x.Time.Format(time.RFC3339), x.Message, x.Severity, x.Persona, x.Source, x.Country,
		novel, strings.Join(x.Techniques, ","), strings.Join(x.CVEs, ","), strings.Join(hashes, ","),
		view.Doing(x.Activity, x.Signatures, x.Model), strings.Join(x.Intents, ","),
	}
	return strings.Join(slices.DeleteFunc(columns, func(c string) bool { return c == "" }), "  ")
}
