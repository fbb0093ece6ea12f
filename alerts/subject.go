package alerts

import (
	"cmp"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/store/outbox"
)

// maxIndicatorTraits is how many hosts and wallets a family remembers, the latest ones.
const maxIndicatorTraits = 256

// A trait is something about a payload that makes its family alert again. It
// is stored as it reads in an alert.
const (
	novelTrait     = "no catalogued technique"
	intentTrait    = "intent "
	indicatorTrait = "indicator "
)

// An override alerts whatever the minimum severity, and as at least ruledSeverity.
const (
	ruledSeverity      = capture.SeverityHigh
	ruledSourceFinding = "source overridden as exploit"
)

// runFinding names a run that did more than its payloads show.
const runFinding = "host or secret reached"

// The keys of subjects start with these.
const familyKey, payloadKey = "family:", "payload:"

// A subject is something that alerts once and is then counted as repeats.
type subject struct {
	key      string
	severity capture.Severity
	payload  *outbox.SightedPayload // nil for a finding or a run
	finding  string
	// intents and indicators are the payload's or the run's.
	intents, indicators []string
}

func payloadSubject(p *outbox.SightedPayload) subject {
	key := familyKey + p.Family
	if p.Family == "" {
		key = payloadKey + p.Hash.String()
	}
	sub := subject{key: key, severity: p.Severity, payload: p, intents: p.Intents, indicators: p.Indicators}
	if p.RuledExploit {
		sub.severity = max(sub.severity, ruledSeverity)
	}
	return sub
}

// subjectsOf returns what is worth an alert in an event, the worst payload first.
func (c Config) subjectsOf(s outbox.Sighting) (payloads, findings []subject) {
	if c.ignores(s.Source) {
		return nil, nil
	}
	for _, p := range s.Payloads {
		// What is aimed at another product goes into the digest.
		if p.Novel || p.RuledExploit || p.Severity >= c.MinSeverity && s.Activity != capture.ActivityWebExploit {
			payloads = append(payloads, payloadSubject(p))
		}
	}
	slices.SortStableFunc(payloads, func(a, b subject) int { return cmp.Compare(b.severity, a.severity) })
	for _, f := range s.Findings {
		// The use of a honeytoken has an alert of its own.
		if f.Severity >= c.MinSeverity && f.Name != capture.FindingStolenKey {
			findings = append(findings, subject{key: "finding:" + f.Name, severity: f.Severity, finding: f.Name})
		}
	}
	if s.Run.Severity >= c.MinSeverity && runSaysMore(s) {
		findings = append(findings, subject{
			key: "run:" + s.Family, severity: s.Run.Severity, finding: runFinding,
			intents: s.Run.Intents, indicators: s.Run.Indicators,
		})
	}
	if s.SourceRuledExploit {
		findings = append(findings, subject{key: "source:" + capture.Visitor(s.Source), severity: ruledSeverity, finding: ruledSourceFinding})
	}
	return payloads, findings
}

// runSaysMore reports whether what ran on the host is not all told by the event's payloads and findings.
func runSaysMore(s outbox.Sighting) bool {
	if len(s.Run.Intents) == 0 { // nothing ran, but the reply may have given up a secret
		return s.Run.Severity > capture.SeverityNone && len(s.Findings)+len(s.Payloads) == 0
	}
	told := outbox.AlertSubject{Traits: []string{intentTrait + taxonomy.Probe}}
	for _, p := range s.Payloads {
		// An order in words may have had its alert when nothing obeyed it.
		if !taxonomy.ProseAlone(p.Techniques) {
			payloadSubject(p).addTo(&told)
		}
	}
	return len(subject{severity: s.Run.Severity, intents: s.Run.Intents, indicators: s.Run.Indicators}.news(told)) > 0
}

func (s subject) novel() bool { return s.payload != nil && s.payload.Novel }

// label names the subject in a notification and a digest.
func (s subject) label() string {
	names := []string{s.finding}
	if s.payload != nil {
		names = slices.Sorted(slices.Values(s.payload.Techniques))
	}
	if s.novel() {
		names = slices.Insert(names, 0, "novel")
	}
	return cmp.Or(clean(strings.Join(names, ", "), maxFact), "exploit")
}

// reference is what `antlion show` takes. Only a finding needs its event.
func (s subject) reference(e *capture.Event) string {
	if s.payload == nil {
		return e.ID.String()
	}
	return s.payload.Hash.String()[:hashDigits]
}

// page is the subject's path in the console.
func (s subject) page(e *capture.Event) string {
	if s.payload == nil {
		return eventPage(e)
	}
	return "/payloads/" + s.payload.Hash.String()
}

func eventPage(e *capture.Event) string { return "/events/" + e.ID.String() }

// newTraits returns the subject's traits that are not among told.
func (s subject) newTraits(told []string) (fresh []string) {
	add := func(trait string) {
		if !slices.Contains(told, trait) && !slices.Contains(fresh, trait) {
			fresh = append(fresh, trait)
		}
	}
	if s.novel() {
		add(novelTrait)
	}
	for _, intent := range s.intents {
		add(intentTrait + intent)
	}
	for _, value := range s.indicators[:min(len(s.indicators), maxIndicatorTraits)] {
		add(indicatorTrait + indicator.Key(value))
	}
	return fresh
}

// news says what an alert for s would add to the earlier ones, which record sums up.
func (s subject) news(record outbox.AlertSubject) []string {
	news := s.newTraits(record.Traits)
	if s.severity > record.Severity {
		return slices.Insert(news, 0, "severity "+s.severity.String()+" (was "+record.Severity.String()+")")
	}
	return news
}

// addTo merges the severity and traits of s into record.
func (s subject) addTo(record *outbox.AlertSubject) {
	record.Key, record.Severity = s.key, max(record.Severity, s.severity)
	var indicators, others []string
	for _, trait := range slices.Concat(record.Traits, s.newTraits(record.Traits)) {
		if strings.HasPrefix(trait, indicatorTrait) {
			indicators = append(indicators, trait)
		} else {
			others = append(others, trait)
		}
	}
	record.Traits = append(others, indicators[max(0, len(indicators)-maxIndicatorTraits):]...)
}
