// Package personas has the one list of personas, and turns it into the data that other packages are handed.
package personas

import (
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
	"antlion/emulators/smolagents"
)

// All has every persona, whether on or off, in the order in which they are shown.
var All = []emulators.Persona{
	litellm.Persona,
	agenta.Persona,
	smolagents.Persona,
}
