package agenta_test

import (
	"context"
	"fmt"
	"os"

	"antlion/emulators"
	"antlion/emulators/agenta"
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
	state := store.State("agenta")
	env := emulators.NewInstall(store.Secret(), nil, nil, agenta.Persona).Env("agenta", state)
	env.Apps = []string{"support-bot"}
	decoy := agenta.New(env)
	fmt.Println(decoy.Name, agenta.Persona.Port, decoy.IdleTimeout)
	// Output: agenta 8000 3m0s
}
