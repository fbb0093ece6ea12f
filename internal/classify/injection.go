package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/injection"
	"antlion/internal/sim/effect"
)

// readInjection takes a value that attacks another product, and reports whether text is one.
func (e *examination) readInjection(text string, parses bool) bool {
	found, ok := injection.Find(text)
	if !ok || found.Script || LooksLikePython(found.Around) {
		return false
	}
	// The strings in what parses as Python are left to it, unless the text is just a call in another language.
	// A quote at the very start is there to break out of the product's own.
	hasStrings := parses && strings.IndexAny(found.Around, `'"`) > 0
	if hasStrings && (!found.Foreign || strings.Contains(found.Around, "=")) {
		return false
	}
	whole := span{End: len(text)}
	for _, address := range found.Lookups {
		e.commandLine = true // like shell, it escapes no sandbox
		e.cause(effect.Request, address, whole)
	}
	for _, w := range found.Windows {
		e.commandLine = true
		command := effect.Effect{Kind: effect.Command, Subject: w.Line}
		e.record(action{Effect: command, place: place{span: whole}, followed: true})
		if w.Script != "" {
			e.unpack("shell", w.Script, whole, "base64")
		}
		for _, url := range w.URLs {
			e.cause(effect.Download, url, whole)
		}
	}
	for _, line := range found.Decoded {
		e.unpack("shell", line, whole, "base64")
	}
	for _, line := range slices.Concat(found.Lines, found.Decoded) {
		e.takeCommandLine(line, text)
	}
	return true
}
