package classify

import (
	"fmt"
	"strings"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/sim/python/world"
)

// What evaluating one payload may cost.
const (
	maxSteps     = 1_200_000
	maxAllocated = 12 << 20
	maxNesting   = 2000
)

// An examination evaluates the code of one payload in one interpreter, and has
// its reader judge both the syntax and what the evaluator observes.
type examination struct {
	*reader
	in *python.Interp
	*machine
	// units are the pieces given to the interpreter, and piece the one it is running.
	units map[*python.Unit]source
	piece source
	// unpacked has an entry for each of the interpreter's layers.
	unpacked []unpacked
	// layersRead counts those of them that the reader has been through.
	layersRead int
	observerState
}

// unpacked is a layer of the interpreter's, placed in the payload.
type unpacked struct {
	source
	kind string
	// technique is that of doing harm from within it.
	technique string
	parent    python.Site
	// assembled says that its text was put together from pieces, and not decoded.
	assembled bool
}

// A piece is a parsed program, or else a template.
type piece struct {
	source
	tree *py.Module
}

func newExamination(f *findings) *examination { return newMachine().examination(f) }

func (m *machine) examination(f *findings) *examination {
	return &examination{
		reader: newReader(f), machine: m, units: map[*python.Unit]source{}, observerState: newObserverState(),
	}
}

// evaluateAndRead evaluates pieces in order, and then reads them and what they unpacked.
func (e *examination) evaluateAndRead(pieces ...piece) {
	if len(pieces) == 0 {
		return
	}
	if e.in == nil {
		e.in = python.New(python.Config{
			Explore: true, Observe: e.observe, Library: world.Library(world.Machine{Host: e.host}),
			Budget: e.allowance,
		})
	}
	outer := e.source
	for _, p := range pieces {
		e.evaluate(p)
	}
	e.in.Sweep()
	e.placeLayers()
	e.enter(outer)
	for _, p := range pieces {
		e.readPiece(p)
	}
	e.readLayers()
	e.partial = e.partial || e.in.Exceeded != "" || e.in.Bug != nil
	e.bug = e.in.Bug
}

func (e *examination) evaluate(p piece) {
	e.piece = p.source
	if p.tree == nil {
		e.in.Do(func() { stdlib.RenderTemplate(e.in, p.text) })
	} else {
		code := python.NewCode(p.tree, p.text, "<string>")
		e.units[code.Unit] = p.source
		e.in.Survey(code, "apply_guardrail", "evaluate")
	}
	e.placeLayers()
}

func (e *examination) readPiece(p piece) {
	if p.tree == nil {
		e.readTemplates(p.source)
	} else {
		e.readTree(p.source, p.tree)
	}
}

func (e *examination) readLayers() {
	for _, l := range e.unpacked[e.layersRead:] {
		switch {
		case l.layer == 0 || !e.withinBudget(l.text):
		case l.kind == "python":
			l.text = strings.TrimLeft(l.text, " \t")
			e.readCode(l.source)
		case l.kind == "template":
			e.within(newScope(nil), func() { e.readTemplates(l.source) })
		}
	}
	e.layersRead = len(e.unpacked)
}

// sourceOf returns the code that a site lies in.
func (e *examination) sourceOf(site python.Site) source {
	if site.Layer > 0 && site.Layer <= len(e.unpacked) {
		return e.unpacked[site.Layer-1].source
	}
	if src, ok := e.units[site.Unit]; ok {
		return src
	}
	return e.piece.whole()
}

// placeLayers takes over the layers that the interpreter has found since the last call.
func (e *examination) placeLayers() {
	for _, l := range e.in.Layers[len(e.unpacked):] {
		e.enter(e.sourceOf(l.Site))
		u := unpacked{source: e.whole(), kind: l.Kind, technique: layerTechniques[l.Kind], parent: l.Site}
		if at := e.locate(l.Site.Span); l.Site.Unit != nil || l.Kind != "template" {
			u.source, u.assembled = e.judgeLayer(l, at), l.Origin.Built && !e.isEncoded(l.Text, l.Origin)
		}
		if n := len(e.unpacked); n > 0 && e.unpacked[n-1].template && e.unpacked[n-1].parent == l.Site {
			u.technique = e.unpacked[n-1].technique // Mako turns a template into Python
		}
		u.template = l.Kind == "template"
		e.unpacked = append(e.unpacked, u)
	}
}

func (e *examination) judgeLayer(l python.Layer, at span) source {
	encoded := e.isEncoded(l.Text, l.Origin)
	if encoded {
		e.note(taxonomy.EncodedPayload, at)
	}
	if l.Via == "exec" || l.Via == "eval" || encoded && layerTechniques[l.Kind] == taxonomy.Deserialization {
		e.flag(layerTechniques[l.Kind], at)
	}
	if l.Origin.Remote != "" {
		e.cause(effect.Download, l.Origin.Remote, at)
	}
	if whollyUnknown(l.Text) {
		return source{holder: &at, layer: e.layer}
	}
	if src, ok := e.unpack(l.Kind, printable(l.Text), at, append(decodersOf(l.Origin), l.Via)...); ok {
		src.text = l.Text
		return src
	}
	return source{text: l.Text, holder: &at, layer: e.layer}
}

func decodersOf(origin python.Origin) []string {
	return strings.FieldsFunc(origin.Decoders, func(r rune) bool { return r == ',' })
}

// printable writes binary data, such as a pickle, with escapes.
func printable(text string) string {
	if strings.ToValidUTF8(text, "") == text && !strings.Contains(text, "\x00") {
		return text
	}
	return fmt.Sprintf("%+q", text[:min(len(text), maxLayerBytes)])
}

func (e *examination) close() {
	if e.in != nil {
		e.in.Close()
	}
}
