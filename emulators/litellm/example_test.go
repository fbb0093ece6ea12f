package litellm_test

import (
	"context"
	"fmt"
	"os"

	"antlion/emulators"
	"antlion/emulators/litellm"
	"antlion/storage"
)

// Package emulators shows how to serve a decoy.
func ExampleNew() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	store, err := storage.Open(context.Background(), dir)
	if err != nil {
		panic(err)
	}
	defer store.Close()
	state := store.State("litellm")
	env := emulators.NewInstall(store.Secret(), nil, nil, litellm.Persona).Env("litellm", state)
	env.Models, env.Keys = []string{"gpt-4o"}, []string{"sk-shared-on-a-forum"}
	decoy := litellm.New(env)
	fmt.Println(decoy.Name, litellm.Persona.Port, decoy.IdleTimeout)
	// Output: litellm 4000 5s
}
