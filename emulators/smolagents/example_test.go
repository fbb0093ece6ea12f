package smolagents_test

import (
	"context"
	"fmt"
	"os"

	"antlion/emulators"
	"antlion/emulators/smolagents"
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
	state := store.State("smolagents")
	env := emulators.NewInstall(store.Secret(), nil, nil, smolagents.Persona).Env("smolagents", state)
	env.Pace = true
	decoy := smolagents.New(env)
	fmt.Println(decoy.Name, smolagents.Persona.Port, decoy.IdleTimeout)
	// Output: smolagents 7860 5s
}
