package litellm_test

import (
	"fmt"

	"antlion/emulators"
	"antlion/emulators/litellm"
)

// Package emulators shows how to serve a decoy, with a State in a store.
func ExampleNew() {
	var state emulators.State
	env := emulators.NewInstall([]byte("32 random bytes, kept on disk..."), nil, nil, litellm.Persona).Env("litellm", state)
	env.Models, env.Keys = []string{"gpt-4o"}, []string{"sk-shared-on-a-forum"}
	decoy := litellm.New(env)
	fmt.Println(decoy.Name, litellm.Persona.Port, decoy.IdleTimeout)
	// Output: litellm 4000 5s
}
