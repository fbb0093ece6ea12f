// Package doctor checks a running sensor from outside its process.
//
// The sensor keeps a [Note] in its data folder, which says where it listens and
// how it is doing. [Examine] reads it and sends each decoy a request sealed with
// the install's secret. The sensor's [Gate] recognises the seal, and that one
// request is stored and then rolled back, so no reader needs a filter for probes.
package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"antlion/capture"
	"antlion/storage"
)

// A Status is how a check came out.
type Status string

// A warning is for something optional or not yet broken.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// A Check is one finding. Every one that is not OK has a Fix.
type Check struct {
	Name   string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

const (
	// alertTimeout is longer than a channel's own for one attempt.
	alertTimeout = 20 * time.Second
	notePoll     = 100 * time.Millisecond

	fixStore = "Free space on the data folder's disk, and check its permissions and the sensor's log. The sensor recovers by itself."
	fixPort  = "Run this in the sensor's own container or network namespace, and let the firewall pass this machine's own connections. " +
		"If both hold, read the sensor's log and restart it."
)

// Examine checks the sensor in dir. With testAlert, the sensor first sends a message in each channel.
// signatureOf takes a persona's name. An error means that the checks could not be made.
func Examine(ctx context.Context, dir string, signatureOf func(string) Signature, testAlert bool) ([]Check, error) {
	store, err := storage.OpenReadOnly(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	note, err := ReadNote(dir)
	if errors.Is(err, ErrNotRunning) {
		return []Check{notRunning(ctx, store.Parts().Sensors, err)}, nil
	} else if err != nil {
		return []Check{{"sensor", Fail, err.Error(), "Try again in a moment. " + fixStore}}, nil
	}
	checks := []Check{{"sensor", OK, fmt.Sprintf("process %d, running since %s", note.PID, note.Started.Format(time.RFC3339)), ""}}
	key := newSealKey(store.Secret(), note.Run)
	for _, port := range note.Decoys {
		checks = append(checks, checkDecoy(ctx, store, key, port, signatureOf(port.Persona))...)
	}
	if testAlert && len(note.Channels) > 0 && len(note.Decoys) > 0 {
		checks = append(checks, sendTestAlert(ctx, dir, key, note, signatureOf(note.Decoys[0].Persona))...)
	}
	if fresh, err := ReadNote(dir); err == nil {
		note = fresh
	}
	vitals, err := store.Parts().Retention.Vitals(ctx)
	if err != nil {
		return nil, store.Explain(err)
	}
	only, err := store.Parts().Search.OnlySource(ctx)
	if err != nil {
		return nil, store.Explain(err)
	}
	checks = append(checks, checkHealth(ctx, note), checkDisk(vitals, note.MaxDisk), checkGeoIP(note.GeoIPBuilt, time.Now()))
	checks = append(checks, checkSignatures(note.Signatures)...)
	checks = append(checks, checkForwarding(note.Forwarding)...)
	if note.Forwarding == nil || len(note.Channels) > 0 { // in a fleet, alerts are the collector's
		checks = append(checks, checkChannels(note.Channels, vitals.AlertBacklog)...)
	}
	checks = append(checks, checkConfinement(note.Confinement)...)
	checks = append(checks, checkWorkers(note.Workers)...)
	if len(note.Decoys) == 0 {
		return append(checks, checkCollector(ctx, store, testAlert)...), ctx.Err()
	}
	return append(checks, checkBind(note.Decoys), checkSources(only)), ctx.Err()
}

func checkDecoy(ctx context.Context, store *storage.Store, key sealKey, port Port, want Signature) []Check {
	where := port.Addr.String()
	if port.TLS {
		where += " (TLS)"
	}
	id, r, err := key.probe(ctx, port, want.Path)
	answer := Check{port.Persona, OK, fmt.Sprintf("%s answers as %s", where, want.Product), ""}
	switch {
	case err != nil:
		return []Check{{port.Persona, Fail, fmt.Sprintf("%s does not answer: %v", where, err), fixPort}}
	case r.status == http.StatusInternalServerError:
		answer = Check{port.Persona, Fail, where + " answers with status 500, as it does when it cannot store a request", fixStore}
	case r.status != http.StatusOK || !bytes.Contains(r.body, []byte(want.Reply)):
		answer = Check{port.Persona, Fail, fmt.Sprintf("%s answers %s with status %d, and not as %s does",
			where, want.Path, r.status, want.Product),
			"Remove any bait that takes over this path, and check that nothing redirects the port."}
	}
	stored := Check{"capture", OK, "the probe to " + where + " was stored and classified as an exploit", ""}
	switch result, err := store.Parts().Health.ProbeResult(ctx, id); {
	case errors.Is(err, storage.ErrNotFound):
		stored = Check{"capture", Fail, "the probe to " + where + " was not stored", fixStore}
	case err != nil:
		stored = Check{"capture", Fail, store.Explain(err).Error(), fixStore}
	case result.Verdict != capture.Exploit || result.Exploits == 0:
		stored = Check{"capture", Fail, fmt.Sprintf("the probe to %s was stored as %q, with %d exploit payloads", where, result.Verdict, result.Exploits),
			"The classifier missed a known escape. Read the sensor's log, restart it, and report a bug if this stays."}
	}
	return []Check{answer, stored}
}

// sendTestAlert waits until each channel has made an attempt. How that went is then in the note.
func sendTestAlert(ctx context.Context, dir string, key sealKey, before Note, first Signature) []Check {
	if _, _, err := key.probe(ctx, before.Decoys[0], first.Path+alertQuery); err != nil {
		return []Check{{"test-alert", Fail, "cannot ask the sensor for one: " + err.Error(), fixPort}}
	}
	for deadline := time.Now().Add(alertTimeout); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(notePoll) {
		if now, err := ReadNote(dir); err == nil && now.Run == before.Run && allAttempted(before, now) {
			return nil
		}
	}
	return []Check{{"test-alert", Fail, fmt.Sprintf("a channel made no attempt in %v", alertTimeout),
		"A channel that has failed waits up to a minute between attempts. Fix what its own check says, and try again."}}
}

func allAttempted(before, now Note) bool {
	for i, c := range now.Channels {
		if was := before.Channels[i]; c.Delivered+c.Failed == was.Delivered+was.Failed {
			return false
		}
	}
	return true
}

func checkHealth(ctx context.Context, note Note) Check {
	if err := note.health(ctx); err != nil {
		fix := fixStore
		if errors.As(err, new(*net.OpError)) {
			fix = fixPort
		}
		return Check{"health", Fail, err.Error(), fix}
	}
	return Check{"health", OK, "the store can write", ""}
}
