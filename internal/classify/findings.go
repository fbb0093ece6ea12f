package classify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

const (
	maxEvidencePerTechnique = 4
	maxEvidenceBytes        = 160
	maxLayerCount           = 96
	maxLayerBytes           = 16 << 10
	// maxShownBytes bounds the commands, layers and effects of one analysis together.
	maxShownBytes = 256 << 10
)

type span = pysyntax.Span

func overlap(a, b span) bool { return a == b || a.Start < b.End && b.Start < a.End }

// A place is a span of the payload, and the layer in which something was seen there.
type place struct {
	span
	layer int
}

// A layer is a text that the payload unpacks.
type layer struct {
	capture.Layer
	holder span // the code that unpacks it
	depth  int
}

// findings is what the readers of a payload have seen in it.
type findings struct {
	payload string
	marks   map[string][]place // by technique
	actions []action
	layers  []layer
	// current is the number of the layer being read.
	current int
	// alarms counts the things seen that make a payload an exploit. A technique
	// can be marked without one: importing os is harmless until os is used.
	alarms int
	// telltaleBytes counts towards maxTelltaleBytes.
	telltaleBytes int
	// explained says that the catalogue accounts for how the payload gets out.
	explained bool
	// commandLine says that the payload is shell, which escapes no sandbox and so is not a new way out.
	commandLine bool
	// newRoute says that some effect came by a route outside the catalogue, whatever explains the others.
	newRoute  bool
	discussed bool // the text talks about attacks
	partial   bool
	scanned   bool // only its words were read, which cannot show that a route is new
	target    capture.Endpoint
	shape     []byte      // of the code, for its family
	bug       *python.Bug // a fault of the evaluator itself
}

func newFindings() *findings { return &findings{marks: map[string][]place{}} }

// note records a technique that counts only if something else raises an alarm.
func (f *findings) note(technique string, at span) {
	places := f.marks[technique]
	if len(places) < maxEvidencePerTechnique && !slices.ContainsFunc(places, func(p place) bool { return overlap(p.span, at) }) {
		f.marks[technique] = append(places, place{at, f.current})
	}
}

// flag records a technique that is enough to make an exploit.
func (f *findings) flag(technique string, at span) {
	f.note(technique, at)
	f.alarms++
	f.explained = f.explained || !taxonomy.IsDisguise(technique)
}

// alarm records the use of something that a catalogued technique has reached.
func (f *findings) alarm() {
	f.alarms++
	f.explained = true
}

// raises reports whether read raised an alarm.
func (f *findings) raises(read func()) bool {
	before := f.alarms
	read()
	return f.alarms > before
}

// unpack returns the source of a layer that the current one holds, or false if there are too many.
func (f *findings) unpack(kind, text string, holder span, via ...string) (source, bool) {
	shown := shorten(strings.TrimSpace(text), maxLayerBytes)
	i := slices.IndexFunc(f.layers, func(l layer) bool { return l.Kind == kind && l.Text == shown })
	if i < 0 {
		if i = len(f.layers); i == maxLayerCount {
			f.partial = true
			return source{}, false
		}
		l := layer{capture.Layer{Kind: kind, Via: append([]string{}, via...), Parent: f.current, Text: strings.Clone(shown)}, holder, 1}
		if f.current > 0 {
			l.depth += f.layers[f.current-1].depth
		}
		f.layers = append(f.layers, l)
	}
	return source{text: text, holder: &holder, layer: i + 1, depth: f.layers[i].depth}, true
}

func (f *findings) analysis(text string) capture.Analysis {
	a := capture.Analysis{
		Verdict: capture.Benign, Version: Version,
		Evidence: []capture.Evidence{}, Layers: []capture.Layer{}, Effects: []capture.Effect{},
		Techniques: []string{}, Intents: []string{}, Commands: []string{}, Indicators: []string{}, CVEs: []string{},
	}
	if f.alarms > 0 {
		f.describeExploit(&a, text)
	} else if f.discussed {
		a.Verdict = capture.Mention
	}
	a.Family, a.Partial = family(a, f.shape), f.partial
	return a
}

func (f *findings) describeExploit(a *capture.Analysis, text string) {
	a.Verdict, a.Techniques = capture.Exploit, sorted(sortedKeys(f.marks))
	catalogued := f.explained &&
		slices.ContainsFunc(a.Techniques, func(t string) bool { return !taxonomy.IsDisguise(t) })
	a.Novel = (f.newRoute || !catalogued) && !f.scanned && !f.commandLine &&
		slices.ContainsFunc(f.actions, action.reachesHost)
	a.Intents, a.Commands, a.Indicators = f.summarize()
	a.CVEs = taxonomy.CVEs(*a, f.target)
	a.Severity, a.Everyday = severity(*a), f.isEveryday(a, text)
	lines := pysyntax.NewLines(text)
	a.Evidence = f.evidence(text, lines)
	for _, l := range f.layers {
		a.Layers = append(a.Layers, l.Layer)
	}
	for _, d := range f.actions {
		a.Effects = append(a.Effects, capture.Effect{
			Kind: string(d.Kind), Subject: shorten(d.Subject, maxEffectBytes), Detail: shorten(d.Detail, maxEffectBytes),
			Line: lines.Line(d.Start), Layer: d.layer,
		})
	}
	f.fit(a)
	a.Commands = sorted(a.Commands)
}

// fit shortens the longest texts of an analysis until all come to maxShownBytes.
func (f *findings) fit(a *capture.Analysis) {
	if len(a.Commands) > maxEffects {
		a.Commands, f.partial = a.Commands[:maxEffects], true
	}
	var texts []*string
	for i := range a.Commands {
		texts = append(texts, &a.Commands[i])
	}
	for i := range a.Layers {
		texts = append(texts, &a.Layers[i].Text)
	}
	for i := range a.Effects {
		texts = append(texts, &a.Effects[i].Subject, &a.Effects[i].Detail)
	}
	for limit := maxLayerBytes / 2; ; limit /= 2 {
		size := 0
		for _, text := range texts {
			size += len(*text)
		}
		if size <= maxShownBytes {
			return
		}
		for _, text := range texts {
			*text = shorten(*text, limit)
		}
		f.partial = true
	}
}

func (f *findings) evidence(text string, lines *pysyntax.Lines) []capture.Evidence {
	all := []capture.Evidence{}
	for technique, places := range f.marks {
		for _, at := range places {
			all = append(all, capture.Evidence{
				Technique: technique, Start: at.Start, End: at.End, Line: lines.Line(at.Start), Layer: at.layer,
				Text: strings.Clone(shorten(text[at.Start:at.End], maxEvidenceBytes)),
			})
		}
	}
	slices.SortFunc(all, func(a, b capture.Evidence) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Technique, b.Technique))
	})
	return all
}

func severity(a capture.Analysis) capture.Severity {
	worst := capture.SeverityLow
	if a.Novel {
		worst = capture.SeverityHigh
	}
	for _, t := range taxonomy.Techniques {
		if slices.Contains(a.Techniques, t.ID) {
			worst = max(worst, t.Severity)
		}
	}
	for _, intent := range taxonomy.Intents {
		if slices.Contains(a.Intents, intent.ID) {
			worst = max(worst, intent.Severity)
		}
	}
	return worst
}

func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// sorted returns the distinct values in order, and never nil.
func sorted(values []string) []string {
	values = append([]string{}, values...)
	slices.Sort(values)
	return slices.Compact(values)
}
