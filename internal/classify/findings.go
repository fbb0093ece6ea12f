package classify

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/pysyntax"
)

const (
	maxEvidencePerTechnique = 4
	maxEvidenceBytes        = 160
	maxEffects              = 256
	maxEffectBytes          = 8 << 10
	familyBytes             = 8
)

type span = pysyntax.Span

// findings is what the readers of a payload have seen in it.
type findings struct {
	marks   map[string][]span // by technique
	effects []effect
	// alarms counts the things seen that make a payload an exploit. A technique
	// can be marked without one: importing os is harmless until os is used.
	alarms    int
	discussed bool // the text talks about attacks
	target    capture.Endpoint
	// outline tells harmless payloads apart, since they have no techniques.
	outline []string
}

func newFindings() *findings { return &findings{marks: map[string][]span{}} }

// note records a technique that counts only if something else raises an alarm.
func (f *findings) note(technique string, at span) {
	if spans := f.marks[technique]; len(spans) < maxEvidencePerTechnique && !slices.Contains(spans, at) {
		f.marks[technique] = append(spans, at)
	}
}

// flag records a technique that is enough to make an exploit.
func (f *findings) flag(technique string, at span) {
	f.note(technique, at)
	f.alarms++
}

// cause records something that the payload would do to the world.
func (f *findings) cause(kind effectKind, subject string) {
	f.alarms++
	e := effect{kind, shorten(subject, maxEffectBytes)}
	if len(f.effects) < maxEffects && !slices.Contains(f.effects, e) {
		f.effects = append(f.effects, e)
	}
}

func (f *findings) analysis(text string) capture.Analysis {
	a := capture.Analysis{
		Verdict: capture.Benign, Version: Version, Evidence: []capture.Evidence{}, Layers: []capture.Layer{}, Effects: []capture.Effect{},
		Techniques: []string{}, Intents: []string{}, Commands: []string{}, Indicators: []string{}, CVEs: []string{},
	}
	if f.alarms == 0 {
		if f.discussed {
			a.Verdict = capture.Mention
		}
		a.Family = family(a.Verdict, f.target, f.outline)
		return a
	}
	a.Verdict = capture.Exploit
	for technique := range f.marks {
		a.Techniques = append(a.Techniques, technique)
	}
	slices.Sort(a.Techniques)
	a.Intents, a.Commands, a.Indicators = summarize(f.effects)
	a.CVEs = cvesAt(f.target, a.Techniques)
	a.Severity = severity(a.Techniques, a.Intents)
	a.Evidence = f.evidence(text)
	a.Family = family(a.Verdict, f.target, a.Techniques)
	return a
}

func (f *findings) evidence(text string) []capture.Evidence {
	all := []capture.Evidence{}
	lines := pysyntax.NewLines(text)
	for technique, spans := range f.marks {
		for _, at := range spans {
			all = append(all, capture.Evidence{
				Technique: technique, Start: at.Start, End: at.End, Line: lines.Line(at.Start),
				Text: strings.Clone(shorten(text[at.Start:at.End], maxEvidenceBytes)),
			})
		}
	}
	slices.SortFunc(all, func(a, b capture.Evidence) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Technique, b.Technique))
	})
	return all
}

func severity(techniques, intents []string) capture.Severity {
	worst := low
	for _, t := range catalogue {
		if slices.Contains(techniques, t.ID) {
			worst = max(worst, t.Severity)
		}
	}
	for _, intent := range intents {
		worst = max(worst, intentSeverity[intent])
	}
	return worst
}

// family leaves out commands and intents, because they come from literals.
func family(verdict capture.Verdict, target capture.Endpoint, chain []string) string {
	sum := sha256.Sum256([]byte(string(verdict) + " " + string(target) + " " + strings.Join(chain, " ")))
	return hex.EncodeToString(sum[:familyBytes])
}

func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
