package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/testscript"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/classify"
	"antlion/internal/testkit/slow"
	"antlion/storage"
)

// TestSearchScripts runs the scripts that need events in ./antlion-data.
func TestSearchScripts(t *testing.T) {
	slow.Test(t)
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script/search",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": scriptStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return saveSampleEvents(t.Context(), filepath.Join(env.WorkDir, "antlion-data"))
		},
	})
}

// sampleEvent has the id 019b0000-000N-7000-8000-000000000000.
func sampleEvent(n int, persona, source, code string) *capture.Event {
	e := &capture.Event{
		ID:   uuid.MustParse(fmt.Sprintf("019b0000-%04d-7000-8000-000000000000", n)),
		Time: time.Date(2026, 3, 1, 12, n, 0, 0, time.UTC), Sensor: "north", Persona: persona,
		Source: netip.MustParseAddrPort(source), Local: netip.MustParseAddrPort("192.0.2.1:4000"),
		Method: "POST", Target: "/run", Head: []byte("POST /run HTTP/1.1\n\n"), Body: []byte(code),
		Status: 200, ReplyHead: []byte("HTTP/1.1 200 OK\r\n\r\n"), ReplyBody: []byte("done"), Verdict: capture.Benign,
	}
	if code != "" {
		p := &capture.Payload{Hash: capture.HashOf(code), Text: code, Analysis: classify.Analyze(code)}
		e.Submissions = []capture.Submission{{Field: "body", Payload: p}}
		e.Verdict, e.Severity = p.Analysis.Verdict, p.Analysis.Severity
	}
	return e
}

func saveSampleEvents(ctx context.Context, dir string) error {
	const exploit = "import os\nos.system('id')\n"
	events := []*capture.Event{
		sampleEvent(1, "litellm", "203.0.113.7:40001", exploit),
		sampleEvent(2, "agenta", "[2001:db8::1]:40002", exploit),
		sampleEvent(3, "smolagents", "198.51.100.9:40003", "hi \x1b[2J\u202e\xff"),
		sampleEvent(4, "litellm", "198.51.100.9:40004", ""),
	}
	events[0].Geo = geo.Location{Country: "SE", City: "Örebro", ASN: 64496, Org: "Example Net"}
	events[0].Credentials = []capture.Credential{{Kind: "bearer", Secret: "sk-1234"}}
	events[2].Submissions[0].Payload.Analysis = capture.Analysis{}
	events[3].Target, events[3].Status = "/\x1b]0;x\xff", 404
	events[3].Activity, events[3].Signatures = capture.ActivityProbe, []capture.Signature{{Name: "env-file"}}
	events[2].Activity, events[2].Model = capture.ActivityKeyAbuse, "o3\x1b"
	events[0].Activity, events[1].Activity = capture.ActivityCodeExecution, capture.ActivityCodeExecution
	events[3].Head = []byte("POST " + events[3].Target + " HTTP/1.1\n\n")
	events[0].CVEs, events[1].CVEs = []string{"CVE-2026-40217"}, []string{"CVE-2026-27952", "CVE-2026-27961"}
	addSampleTraces(events)
	store, err := storage.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer store.Close()
	for _, e := range events {
		if err := store.SaveEvent(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func addSampleTraces(events []*capture.Event) {
	dropped := []byte("echo \x1b\x00\xff")
	events[0].Files = []capture.File{{Path: "/tmp/run.sh", Data: dropped}, {Path: "/tmp/self.py", Data: events[0].Body}}
	events[1].Files = []capture.File{{Path: "/tmp/\x1b[2J\xff", Data: dropped}}
	events[0].Gaps = []capture.Gap{{Kind: "shell", Name: "nmap"}, {Kind: "python", Name: "os.nice"}}
	events[1].Gaps = events[0].Gaps[:1]
	events[2].Gaps = []capture.Gap{{Kind: "shell", Name: "\x1b[2J"}}
	events[3].Gaps = events[2].Gaps
	events[0].TokensIssued, events[2].TokensUsed = []string{"sk-stolen"}, []string{"sk-stolen", "hf_stray"}
}

// TestFollow is not parallel: a fork elsewhere would briefly inherit the lock
// of the folder that it closes and opens again.
func TestFollow(t *testing.T) {
	slow.Test(t)
	for name, stop := range map[string]func(*exec.Cmd, io.Closer) error{
		"signal":      func(cmd *exec.Cmd, _ io.Closer) error { return cmd.Process.Signal(syscall.SIGTERM) },
		"closed pipe": func(_ *exec.Cmd, stdout io.Closer) error { return stdout.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			dir := t.TempDir()
			must(saveSampleEvents(ctx, dir))
			store, err := storage.Open(ctx, dir)
			must(err)
			defer store.Close()
			cmd := exec.CommandContext(ctx, "antlion", "events", "--data", dir, "--follow", "--json", "--limit", "1", "persona:litellm")
			stdout, err := cmd.StdoutPipe()
			must(err)
			must(cmd.Start())
			lines := json.NewDecoder(bufio.NewReader(stdout))
			expect := func(seq int64) {
				t.Helper()
				var e struct{ Seq int64 }
				if must(lines.Decode(&e)); e.Seq != seq {
					t.Fatalf("got event %d, want %d", e.Seq, seq)
				}
			}
			expect(4)
			for n := 5; n <= 40; n++ {
				e := sampleEvent(n, []string{"litellm", "agenta"}[n%2], "192.0.2.7:1", "")
				e.Time = e.Time.AddDate(0, 0, -n) // stored later, though it began earlier
				must(store.SaveEvent(ctx, e))
			}
			for seq := int64(6); seq <= 40; seq += 2 {
				expect(seq)
			}
			must(stop(cmd, stdout))
			must(cmd.Wait())
		})
	}
}
