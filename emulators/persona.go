package emulators

import (
	"antlion/capture"
	"antlion/internal/ops/demo"
	"antlion/internal/sim/host/profile"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

// A Persona is all that the rest of the program knows of one product. Name, Title, New and Probe are required.
type Persona struct {
	// Name is in lower case. Events, queries and baits use it, and its setting is NAME-port.
	Name string
	// Title is the product's name in a sentence.
	Title string
	// Port is the setting's default. With none, the persona is off unless the operator gives it one.
	Port int
	// New returns the decoy, whose Name must be the persona's.
	New func(Env) capture.Decoy
	// Probe is how "antlion doctor" knows that it answers.
	Probe Probe

	// Container is where visitors' code lands. Without one, that is a plain Python image.
	Container profile.Container
	// Tokens are the formats of the product's own honeytokens.
	Tokens []honeytoken.Format
	// Jobs are all that it runs in workers.
	Jobs []worker.Offering

	// Identifiers returns the names and ids, besides its container's, by which a visitor
	// could tell one install's decoy from any other. They are kept out of what is published.
	Identifiers func(secret []byte, o Options) []string
	// Endpoints are all that it passes to [capture.Exchange.SetEndpoint]. A collector refuses any other.
	Endpoints []capture.Endpoint
	// Echoes is the field that it passes to [capture.Exchange.Echoes] at those endpoints.
	Echoes string
	// Recognise reports whether a request calls a model or manages the service with a key, accepted or not,
	// and which model it asks for. It is also given stored events, so it must go by the request alone.
	Recognise func(*capture.Event) (keyAbuse bool, model string)

	// Sample returns the path and arguments of a curl command that a new operator can try an exploit with.
	Sample func(Options) string
	// Demo is its part of the traffic of "antlion demo".
	Demo []demo.Campaign
}

// A Probe is a GET that changes nothing.
type Probe struct {
	// Product completes "the port answers as".
	Product string
	Path    string
	// Reply is a part of the body, which comes with status 200.
	Reply string
}

// Offer gives workers the persona's jobs and container. Its package must call this from an init
// function, because a worker is the same program started again, and never reaches main.
func (p Persona) Offer() { sandbox.Offer(p.Name, p.Container, p.Jobs...) }
