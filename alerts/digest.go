package alerts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/store/outbox"
	"antlion/internal/view"
)

const (
	// A flood is any alert held back, or floodRepeats repeats. It brings the
	// digest forward: to floodPause after it stops, or floodWait after it began.
	// Each early digest makes the next wait longer.
	floodRepeats    = 200
	floodPause      = 3 * time.Second
	floodWait       = 20 * time.Second
	maxEarlyDigests = 4 // an hour

	maxListed       = 8  // subjects named in a digest
	maxThreads      = 10 // threads that a digest replies in
	maxEarlyThreads = 3
	maxTallied      = 100 // sources, signatures or models counted by name
	maxNamed        = 3   // sources or personas in a line

	digestRank = maxMaxPerHour // after every alert
)

// A tally counts what has had no message of its own since the last digest.
type tally struct {
	Since      time.Time        `json:"since"`
	Latest     time.Time        `json:"latest"`
	FloodSince time.Time        `json:"flood_since"`
	Repeats    int              `json:"repeats"`
	Held       int              `json:"held"`
	HeldNovel  int              `json:"held_novel"`
	HeldURLs   int              `json:"held_urls"`
	HeldFrom   map[string]int   `json:"held_from"`
	Worst      capture.Severity `json:"worst"`

	WebExploits noiseCount `json:"web_exploits,omitzero"`
	KeyAbuse    noiseCount `json:"key_abuse,omitzero"`
}

func (t *tally) repeat(now time.Time) {
	t.Repeats++
	t.touch(now)
}

func (t *tally) hold(visitor string, s subject, now time.Time) {
	t.Held++
	if s.novel() {
		t.HeldNovel++
	}
	t.Worst = max(t.Worst, s.severity)
	t.HeldFrom = countIn(t.HeldFrom, visitor, 1)
	t.touch(now)
}

func (t *tally) touch(now time.Time) {
	t.Latest = now
	if t.Since.IsZero() {
		t.Since = now
	}
	if t.FloodSince.IsZero() && (t.Held > 0 || t.Repeats >= floodRepeats) {
		t.FloodSince = now
	}
}

func (p *pass) digestDue() (due, early bool) {
	t, used := p.saved.Unreported, len(p.saved.EarlyDigests)
	passed := func(wait time.Duration, since time.Time) bool { return p.now.Sub(since).Abs() >= wait }
	switch {
	case t.Since.IsZero(), p.outboxFull():
		return false, false
	case passed(p.cfg.DigestInterval, t.Since):
		return true, false
	case t.FloodSince.IsZero(), used >= maxEarlyDigests:
		return false, false
	}
	return passed(floodPause<<used, t.Latest) || passed(floodWait<<(2*used), t.FloodSince), true
}

// digest reports the tally and starts a new one. With a token, the most repeated
// subjects are reported in their own threads, and the rest in the channel.
func (p *pass) digest(ctx context.Context, early bool) error {
	threads := maxThreads
	if early {
		threads = maxEarlyThreads
		p.saved.EarlyDigests = append(p.saved.EarlyDigests, grant{Time: p.now})
	}
	if !p.channel.threads {
		threads = 0
	}
	repeated, err := p.outbox.RepeatedSubjects(ctx, p.channel.key, threads+maxListed)
	if err != nil {
		return err
	}
	threads = min(threads, len(repeated))
	d := digest{tally: p.saved.Unreported, listed: repeated[threads:], until: p.now, sensors: map[string]int{}}
	for _, s := range repeated {
		if d.sensors[s.Key], err = p.sensorsOf(ctx, s.Key); err != nil {
			return err
		}
	}
	for _, s := range repeated[:threads] {
		d.Repeats -= s.Repeats
		reply := outbox.Outgoing{Rank: digestRank + 1, Subject: s.Key, Reply: true}
		if err := p.queue(threadDigest{s, d.Since, p.now, d.sensors[s.Key]}, reply); err != nil {
			return err
		}
	}
	if d.Held+d.HeldURLs+d.Repeats+d.WebExploits.Events+d.KeyAbuse.Events > 0 {
		if err := p.queue(d, outbox.Outgoing{Rank: digestRank}); err != nil {
			return err
		}
	}
	p.saved.Unreported = tally{}
	p.update.ClearRepeats, p.update.ForgetBefore = true, p.now.Add(-forgetAfter)
	return p.commit(ctx)
}

// A digest is the part of a tally that is reported in the channel.
type digest struct {
	tally
	listed  []outbox.AlertSubject
	until   time.Time
	sensors map[string]int // by subject, as [pass.sensorsOf] counts them
}

func (d digest) message(cfg Config) message {
	m := message{command: "antlion payloads", footer: cfg.footer(period(d.Since, d.until))}
	var counts []string
	if d.Held > 0 {
		counts = append(counts, view.Count(d.Held, "alert"))
		m.addf("New exploits came faster than alerts may go out (%d an hour, half of that for one source). "+
			"All are stored, and each can still alert when it is seen again.", cfg.MaxPerHour)
		m.addf("Worst severity: %v", d.Worst)
		if d.HeldNovel > 0 {
			m.addf("Novel code among them: %d (antlion payloads is:novel)", d.HeldNovel)
		}
		m.addf("From: %s", busiest(d.HeldFrom, d.Held))
	}
	if d.Repeats > 0 {
		counts = append(counts, view.Count(d.Repeats, "repeat"))
		m.addf("Known exploits, seen again:")
		rest := d.Repeats
		for _, s := range d.listed {
			m.addf("%d × %v: %s (%s) on %s, last from %s%s",
				s.Repeats, s.Severity, s.Label, s.Reference, personasOf(s), s.LastSource, seenBy(d.sensors[s.Key]))
			rest -= s.Repeats
		}
		if rest > 0 {
			m.addf("%d × others", rest)
		}
	}
	noise := slices.Concat(d.WebExploits.addTo(&m, "web exploit", "Signatures", capture.ActivityWebExploit),
		d.KeyAbuse.addTo(&m, "key-abuse call", "Models", capture.ActivityKeyAbuse))
	if m.title = "Digest: " + strings.Join(counts, " and ") + " held back"; len(counts) == 0 {
		m.title, m.command = "Digest: "+strings.Join(noise, " and "), "antlion events"
	}
	return m
}

func personasOf(s outbox.AlertSubject) string { return busiest(s.Personas, s.Repeats) }

// busiest names the largest of counts, and sums up the rest of total.
func busiest(counts map[string]int, total int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var parts []string
	rest := total
	for _, name := range names[:min(len(names), maxNamed)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
		rest -= counts[name]
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprintf("others (%d)", rest))
	}
	return strings.Join(parts, ", ")
}

// A threadDigest is the repeats of one subject.
type threadDigest struct {
	subject      outbox.AlertSubject
	since, until time.Time
	sensors      int
}

// message names its subject, since it lands in the channel if the first
// alert has no thread there.
func (d threadDigest) message(cfg Config) message {
	s := d.subject
	return message{
		title:   "Digest: " + view.Count(s.Repeats, "repeat") + " held back",
		lines:   []string{s.Severity.String() + ": " + s.Label, "On: " + personasOf(s) + seenBy(d.sensors), "Last from: " + s.LastSource},
		command: "antlion show " + s.Reference,
		footer:  cfg.footer(period(d.since, d.until)),
	}
}
