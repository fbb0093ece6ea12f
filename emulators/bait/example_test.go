package bait_test

import (
	"fmt"
	"log"

	"antlion/emulators/bait"
)

func ExampleLoad() {
	b, err := bait.Load("../../deploy/baits/langflow.toml", []string{"litellm"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.Name())
	// Output: langflow-validate-code
}
