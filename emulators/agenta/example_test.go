package agenta_test

import (
	"fmt"

	"antlion/emulators"
	"antlion/emulators/agenta"
)

// Package emulators shows how to serve a decoy, with a State in a store.
func ExampleNew() {
	var state emulators.State
	env := emulators.NewInstall([]byte("32 random bytes, kept on disk..."), nil, nil, agenta.Persona).Env("agenta", state)
	env.Apps = []string{"support-bot"}
	decoy := agenta.New(env)
	fmt.Println(decoy.Name, agenta.Persona.Port, decoy.IdleTimeout)
	// Output: agenta 8000 3m0s
}
