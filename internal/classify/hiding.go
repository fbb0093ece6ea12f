package classify

import (
	"strings"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/python"
)

// isEncoded reports whether most of a text came out of a decoder, rather than one name or character in it.
func (e *examination) isEncoded(text string, origin python.Origin) bool {
	// Text that is only reversed or escaped is assembled, not encoded.
	if origin.Decoders == "" || origin.Decoders == "reversed" || whollyUnknown(text) {
		return false
	}
	written, plain, hidden := e.literalWords(e.source), 0, 0
	for w := range words(shorten(text, maxEffectBytes)) {
		if written[w.name] {
			plain += len(w.name)
		} else {
			hidden += len(w.name)
		}
	}
	return hidden > plain
}

// checkBuilding notes a sensitive name that no literal spells whole.
func (e *examination) checkBuilding(o python.Observation, at span) {
	built, site := o.Origin.Built, o.Site
	if site.Layer > 0 && e.unpacked[site.Layer-1].assembled {
		built, site = true, e.unpacked[site.Layer-1].parent
	}
	if built && !e.literalWords(e.sourceOf(site))[lastName(o.Name)] {
		e.note(taxonomy.NameObfuscation, at)
	}
}

var blankEscapes = strings.NewReplacer(`\n`, " ", `\t`, " ")

// literalWords returns the words in the string literals of code, as they are written.
func (e *examination) literalWords(src source) set {
	code, key := src.text, sourceKey{src.layer, src.offset}
	found, ok := e.spelled[key]
	if ok {
		return found
	}
	found = set{}
	e.spelled[key] = found
	for t := range lexemes(code) {
		if t.kind == stringLexeme {
			for w := range words(blankEscapes.Replace(code[t.Start:t.End])) {
				found[w.name] = true
			}
		}
	}
	return found
}
