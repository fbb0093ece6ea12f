package personas

import (
	"strings"

	"antlion/capture"
	"antlion/internal/classify/signature"
)

// maxModel bounds the name of a model, in bytes.
const maxModel = 128

// Recogniser returns the function that sets an event's Signatures, KeyAbuse and Model from its request,
// whatever they were. Whoever makes, takes in or revises an event calls it before [capture.Event.Conclude].
func Recogniser(catalogue *signature.Catalogue) func(*capture.Event) {
	return func(e *capture.Event) {
		recogniseKeyAbuse(e)
		e.Signatures = catalogue.Match(e)
	}
}

func recogniseKeyAbuse(e *capture.Event) {
	e.KeyAbuse, e.Model = false, ""
	if recognise := Named(e.Persona).Recognise; recognise != nil {
		e.KeyAbuse, e.Model = recognise(e)
		e.Model = strings.Clone(strings.ToValidUTF8(e.Model[:min(len(e.Model), maxModel)], ""))
	}
}
