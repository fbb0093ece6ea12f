package smolagents_test

import (
	"fmt"

	"antlion/emulators"
	"antlion/emulators/smolagents"
)

// Package emulators shows how to serve a decoy, with a State in a store.
func ExampleNew() {
	var state emulators.State
	env := emulators.NewInstall([]byte("32 random bytes, kept on disk..."), nil, nil, smolagents.Persona).Env("smolagents", state)
	env.Pace = true
	decoy := smolagents.New(env)
	fmt.Println(decoy.Name, smolagents.Persona.Port, decoy.IdleTimeout)
	// Output: smolagents 7860 5s
}
