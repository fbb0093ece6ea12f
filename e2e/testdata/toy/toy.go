// Package toy is a whole persona, with the manners of Go's own server. A test builds it in as emulators/toy.
package toy

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/toy/internal/jobs"
	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
)

const (
	personaName                  = "toy"
	runEndpoint capture.Endpoint = "toy-run"
)

// Persona describes the decoy. It has no Port, so it is off unless it is given one.
var Persona = emulators.Persona{
	Name: personaName, Title: "Toy", New: New,
	Probe:       emulators.Probe{Product: "a toy", Path: "/version", Reply: "toy 1.0"},
	Container:   container,
	Tokens:      []honeytoken.Format{{Name: "TOY_KEY", Prefix: "toy_", Alphabet: honeytoken.Alphanumeric, Length: 27}},
	Jobs:        []worker.Offering{jobs.RunCommand},
	Identifiers: func(secret []byte, _ emulators.Options) []string { return []string{instanceID(secret)} },
	Endpoints:   []capture.Endpoint{runEndpoint},
}

// A worker never reaches main, so this cannot wait for it.
func init() { Persona.Offer() }

func container(b *profile.Builder) {
	b.Debian(profile.Bookworm, 12)
	b.InstallPython("/usr/local", 12, "pip==25.0.1")
	b.Deploy()
	b.Dir = "/srv"
	b.File("/srv/toy.conf", 0o600, "key «TOY_KEY»\n")
	b.Run(host.Process{PID: 1, Name: "toy", Args: []string{"toy", "serve"}, Virtual: 90_000, Resident: 20_000, Threads: 4})
}

func instanceID(secret []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("toy instance"))
	return hex.EncodeToString(mac.Sum(nil)[:10])
}

// New returns the decoy.
func New(env emulators.Env) capture.Decoy {
	serve := func(w http.ResponseWriter, r *http.Request) {
		reply := answer(env, r)
		capture.ExchangeOf(r).SetReplyHeader(reply.Reason, reply.Header)
		w.WriteHeader(reply.Status)
		_, _ = w.Write(reply.Body) // the connection loop deals with a visitor who has gone
	}
	return capture.Decoy{
		Name: personaName, Handler: http.HandlerFunc(serve), IdleTimeout: time.Minute,
		Refuse: func(capture.Fault) capture.Reply { return text(http.StatusBadRequest, "400 Bad Request") },
	}
}

func answer(env emulators.Env, r *http.Request) capture.Reply {
	if env.Bait != nil {
		if reply := env.Bait(r); reply != nil {
			return *reply
		}
	}
	x := capture.ExchangeOf(r)
	switch r.Method + " " + r.URL.Path {
	case "GET /version":
		return text(http.StatusOK, "toy 1.0 "+instanceID(env.Secret))
	case "POST /run":
		return run(env, x)
	}
	x.SetUnrouted(true)
	return text(http.StatusNotFound, "404 page not found\n")
}

func run(env emulators.Env, x *capture.Exchange) capture.Reply {
	x.SetEndpoint(runEndpoint)
	x.Flag(capture.Finding{Name: "toy-open-shell", Severity: capture.SeverityHigh})
	if command := string(x.Body()); x.Submit("body", command) == nil {
		if output, err := jobs.RunCommand.Run(env.Sandbox, x, command); err == nil {
			return text(http.StatusOK, string(output))
		}
	}
	return text(http.StatusInternalServerError, "")
}

func text(status int, body string) capture.Reply {
	return capture.Reply{Status: status, Body: []byte(body), Header: capture.Header{
		{Name: "Content-Type", Value: "text/plain; charset=utf-8"},
		{Name: "Content-Length", Value: strconv.Itoa(len(body))},
	}}
}
