package alerts

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/outbox"
	"antlion/internal/view"
)

// maxLeaksShown is how many leaks one alert tells of.
const maxLeaksShown = 4

// tokenSubjects returns a subject for each honeytoken that the visitor used.
func (c Config) tokenSubjects(s outbox.Sighting) (subjects []subject) {
	if c.ignores(s.Source) {
		return nil
	}
	for _, token := range s.TokensUsed {
		key := "honeytoken:" + capture.HashOf(token).String() + ":" + capture.Visitor(s.Source)
		subjects = append(subjects, subject{key: key, severity: capture.SeverityCritical, finding: capture.FindingStolenKey})
	}
	return subjects
}

// considerTokens queues one alert for all the tokens that a visitor uses for the
// first time. Later uses are not counted as repeats: a key is sent with every request.
func (p *pass) considerTokens(ctx context.Context, s outbox.Sighting) error {
	var fresh []subject
	var tokens []string
	for i, sub := range p.cfg.tokenSubjects(s) {
		if _, known := p.known[sub.key]; known {
			p.touch(sub.key, s)
		} else {
			fresh, tokens = append(fresh, sub), append(tokens, s.TokensUsed[i])
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	visitor := capture.Visitor(s.Source)
	place, admitted := p.admit(visitor, true)
	if !admitted {
		p.saved.Unreported.hold(visitor, fresh[0], p.now)
		return nil
	}
	e, err := p.eventOf(ctx, s)
	if e == nil {
		return err
	}
	for _, sub := range fresh {
		p.known[sub.key] = outbox.AlertSubject{Key: sub.key, Severity: sub.severity, Label: sub.label(),
			Reference: sub.reference(e)}
		p.touch(sub.key, s)
	}
	place.Subject = fresh[0].key
	return p.queue(tokenUse{e, tokens}, place)
}

// A tokenUse is a request with tokens that its visitor had not used before.
type tokenUse struct {
	event  *capture.Event
	tokens []string
}

func (u tokenUse) message(Config) message {
	e, tokens := u.event, u.tokens
	var provenances []string
	masked := map[string][]string{}
	for _, token := range tokens {
		told := provenance(e, token)
		if masked[told] == nil {
			provenances = append(provenances, told)
		}
		start, end := visibleEnds(token)
		masked[told] = append(masked[told], start+"…"+end)
	}
	what := "Honeytoken"
	if len(tokens) > 1 {
		what = view.Count(len(tokens), "honeytoken")
	}
	m := message{
		title:   what + " used on " + clean(e.Persona, maxName),
		gist:    provenances[0],
		command: "antlion show " + e.ID.String(),
		page:    eventPage(e),
		footer:  footer(e.Sensor, moment(e.Time)),
	}
	for _, told := range provenances[:min(len(provenances), maxLeaksShown)] {
		m.addf("%s: %s", cleanList(masked[told]), told)
	}
	if more := len(provenances) - maxLeaksShown; more > 0 {
		m.addf("And tokens from %s.", view.Count(more, "other leak"))
	}
	if len(provenances) == 1 {
		if leak := leakOf(e, tokens[0]); leak != nil {
			where := clean(leak.Persona, maxName)
			if leak.Sensor != e.Sensor {
				where += " at sensor " + clean(leak.Sensor, maxName)
			}
			m.addf("Leak: on %s, %s, event %s", where, moment(leak.Time), leak.Event)
			if leak.MadeIn != uuid.Nil {
				m.addf("Made in event %s", leak.MadeIn)
			}
		}
	}
	path, _, _ := strings.Cut(e.Target, "?") // a query may hold the token, escaped
	m.addFact("From", origin(e.Source.Addr().String(), e))
	m.addFact("Request", clean(strings.TrimSpace(e.Method+" "+tokenHider(e).Replace(path)), maxFact))
	return m
}

func leakOf(e *capture.Event, token string) *capture.Leak {
	if i := slices.IndexFunc(e.Leaks, func(l capture.Leak) bool { return l.Token == token }); i >= 0 {
		return &e.Leaks[i]
	}
	return nil
}

// provenance says who stole a token, and who used it when.
func provenance(e *capture.Event, token string) string {
	user, leak := e.Source.Addr(), leakOf(e, token)
	switch {
	case leak == nil && e.MadeWith[token] != "":
		return fmt.Sprintf("made with a stolen key that has no known leak, used by %s", user)
	case leak == nil:
		return fmt.Sprintf("used by %s, with no known leak", user)
	}
	by := user.String()
	if capture.Visitor(user) == capture.Visitor(leak.Source) {
		by = "the thief"
	}
	told := fmt.Sprintf("stolen by %s, used by %s %s later", leak.Source, by, roughly(e.Time.Sub(leak.Time)))
	if leak.MadeWith != "" {
		told = "made with a key " + told
	}
	switch {
	case leak.Planted:
		told += " (planted, and so far given to " + view.Count(leak.Recipients, "visitor") +
			"; this is the likeliest leak)"
	case leak.Recipients > 1:
		told += " (given to " + view.Count(leak.Recipients, "visitor") + "; this is the likeliest leak)"
	}
	return told
}

func roughly(d time.Duration) string {
	in := func(unit time.Duration, noun string) string { return view.Count(int(d.Round(unit)/unit), noun) }
	switch {
	case d >= 2*day:
		return in(day, "day")
	case d >= time.Hour:
		return in(time.Hour, "hour")
	case d >= time.Minute:
		return in(time.Minute, "minute")
	case d >= time.Second:
		return in(time.Second, "second")
	}
	return "moments"
}

// visibleEnds returns enough of a token's ends to tell its kind and to search for it.
func visibleEnds(token string) (start, end string) {
	return token[:min(len(token)/4, 10)], token[len(token)-min(len(token)/8, 4):]
}

// tokenHider masks the tokens that e used. It keeps their length, and so the offsets of evidence.
func tokenHider(e *capture.Event) *strings.Replacer {
	var pairs []string
	for _, token := range slices.Concat(e.TokensUsed, e.TokensIssued) {
		start, end := visibleEnds(token)
		pairs = append(pairs, token, start+strings.Repeat("*", len(token)-len(start)-len(end))+end)
	}
	return strings.NewReplacer(pairs...)
}
