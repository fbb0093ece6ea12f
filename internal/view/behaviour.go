package view

import (
	"fmt"
	"strings"

	"antlion/capture"
	"antlion/internal/text/inert"
)

// behaviour prints what a payload unpacks and what it would have done. Its text
// starts at firstLine.
func (s *Screen) behaviour(a capture.Analysis, firstLine int) {
	for i, layer := range a.Layers {
		fmt.Fprintf(s, "\n%s\n", inert.Line(layerTitle(a, i+1)))
		s.source(layer.Text, nil)
	}
	s.effects(a.Effects, firstLine)
}

func (s *Screen) effects(effects []capture.Effect, firstLine int) {
	if len(effects) == 0 {
		return
	}
	fmt.Fprintln(s, "\nEffects, in order")
	kindWidth := 0
	for _, e := range effects {
		kindWidth = max(kindWidth, len(e.Kind))
	}
	for i, e := range effects {
		row := fmt.Sprintf("%-*s  %s", kindWidth, e.Kind, joinFilled("  ", e.Subject, e.Detail, effectPlace(e, firstLine)))
		fmt.Fprintf(s, "%4d. %s\n", i+1, inert.Line(row))
	}
}

// layerTitle is as in "Layer 2: shell, from layer 1 by base64 > sh".
func layerTitle(a capture.Analysis, number int) string {
	layer := a.Layers[number-1]
	title := fmt.Sprintf("Layer %d: %s, from the source", number, layer.Kind)
	if layer.Parent > 0 {
		title = fmt.Sprintf("Layer %d: %s, from layer %d", number, layer.Kind, layer.Parent)
	}
	return joinFilled(" by ", title, strings.Join(layer.Via, " > "))
}

func effectPlace(e capture.Effect, firstLine int) string {
	var parts []string
	if e.Line > 0 {
		parts = append(parts, fmt.Sprint("line ", e.Line+firstLine-1))
	}
	if e.Layer > 0 {
		parts = append(parts, fmt.Sprint("layer ", e.Layer))
	}
	if parts == nil {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
