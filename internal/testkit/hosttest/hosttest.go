// Package hosttest gives tests the personas' containers.
package hosttest

import (
	"antlion/internal/personas"
	"antlion/internal/sim/host/profile"
)

// Profile builds the named persona's container.
func Profile(persona string, secret []byte) *profile.Profile {
	return profile.New(persona, personas.Named(persona).Container, secret)
}
