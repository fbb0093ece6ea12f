package main

import (
	"errors"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/workertest"
	"antlion/internal/worker"
	"antlion/storage"
)

const (
	quietKiller = "print('harmless to the scan')"
	loudKiller  = "import os\nos.system('id')"
)

// runHere runs a command in this process, so that it has the test's pool.
func runHere(t *testing.T, stdin string, args ...string) (stdout, stderr string, err error) {
	var out, messages strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&messages)
	err = root.ExecuteContext(t.Context())
	return out.String(), messages.String(), err
}

// folderWithKillers returns a data folder that holds events, and remembers that some texts end a worker.
func folderWithKillers(t *testing.T, killers []string, events ...*capture.Event) (string, *worker.Pool) {
	dir := t.TempDir()
	store, err := storage.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	for _, e := range events {
		if err := store.SaveEvent(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	shelf := store.State(worker.ShelfName)
	workertest.Condemn(t, shelf, killers...)
	return dir, workertest.Start(t, shelf)
}

func TestClassifyNeverPassesATextThatEndedItsWorker(t *testing.T) {
	_, pool := folderWithKillers(t, []string{quietKiller, loudKiller})
	stdout, stderr, err := runHere(t, loudKiller, "classify", "-")
	if !errors.Is(err, errFinding) || !strings.Contains(stdout, "partial") || !strings.Contains(stderr, "was lost") {
		t.Errorf("an exploit: %v\n%s%s", err, stdout, stderr)
	}
	lines := `{"id": 1, "text": "` + quietKiller + `"}` + "\n" + `{"id": 2, "text": "print(2)"}`
	stdout, _, err = runHere(t, lines, "classify", "--jsonl", "-")
	lost, next, _ := strings.Cut(stdout, "\n")
	if err == nil || errors.Is(err, errFinding) || !strings.Contains(lost, `"partial":true`) ||
		!strings.Contains(lost, `"error":`) || !strings.Contains(next, `"partial":false`) {
		t.Errorf("no exploit: %v\n%s", err, stdout)
	}
	pool.Stop()
	stdout, _, err = runHere(t, "print(2)", "classify", "-")
	if err == nil || errors.Is(err, errFinding) || stdout != "" {
		t.Errorf("no workers: %v\n%s", err, stdout)
	}
}

func TestReclassifyCountsKillersAndClearsNone(t *testing.T) {
	slow.Test(t)
	known := sampleEvent(1, "litellm", "203.0.113.7:1", quietKiller)
	known.Submissions[0].Payload.Analysis = capture.Analysis{Version: 1, Verdict: capture.Exploit}
	missed := sampleEvent(2, "litellm", "203.0.113.7:1", loudKiller)
	missed.Submissions[0].Payload.Analysis = capture.Analysis{Version: 1, Verdict: capture.Benign}
	dir, _ := folderWithKillers(t, []string{quietKiller, loudKiller}, known, missed)
	for _, want := range []string{`"worker_killers":2`, `"payloads":0`} {
		stdout, _, err := runHere(t, "", "reclassify", "--json", "--data", dir)
		if err != nil || !strings.Contains(stdout, want) {
			t.Errorf("want %s: %v\n%s", want, err, stdout)
		}
	}
	stdout, _, err := runHere(t, "", "payloads", "--json", "--data", dir, "verdict:exploit")
	if err != nil || strings.Count(stdout, `"partial":true`) != 2 {
		t.Errorf("%v\n%s", err, stdout)
	}
}

func TestImportAndExportShareTheFoldersKillers(t *testing.T) {
	slow.Test(t)
	secretive := sampleEvent(2, "litellm", "203.0.113.7:1", loudKiller+" # 192.0.2.1")
	from, _ := folderWithKillers(t, nil, sampleEvent(1, "litellm", "203.0.113.7:1", quietKiller), secretive)
	to, _ := folderWithKillers(t, []string{quietKiller, loudKiller + " # [REDACTED]"})
	if _, _, err := runHere(t, "", "import", from, "--data", to); err != nil {
		t.Fatal(err)
	}
	stdout, _, err := runHere(t, "", "events", "--json", "--data", to, "verdict:exploit")
	if err != nil || strings.Count(stdout, `"fault":"worker-crash"`) != 1 {
		t.Errorf("%v\n%s", err, stdout)
	}
	for dir, want := range map[string]string{from: "redacted", to: "withheld"} {
		stdout, _, err := runHere(t, "", "export", "corpus", "technique:direct-import", "--data", dir)
		if err != nil || !strings.Contains(stdout, `"text_state":"`+want+`"`) {
			t.Errorf("want %s: %v\n%s", want, err, stdout)
		}
	}
}
