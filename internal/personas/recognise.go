package personas

import (
	"strings"

	"antlion/capture"
)

// maxModel bounds the name of a model, in bytes.
const maxModel = 128

// Recognise sets an event's KeyAbuse and Model from its request, whatever they were.
func Recognise(e *capture.Event) {
	e.KeyAbuse, e.Model = false, ""
	if recognise := Named(e.Persona).Recognise; recognise != nil {
		e.KeyAbuse, e.Model = recognise(e)
		e.Model = strings.Clone(strings.ToValidUTF8(e.Model[:min(len(e.Model), maxModel)], ""))
	}
}
