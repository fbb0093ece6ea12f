package e2e

import (
	"bytes"
	"database/sql"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/storage"
)

// saveMisjudged stores each text as benign, by a classifier older than any.
func saveMisjudged(t *testing.T, data string, texts ...string) {
	t.Helper()
	store, err := storage.Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		err := store.SaveEvent(t.Context(), &capture.Event{
			ID: uuid.Must(uuid.NewV7()), Time: time.Now(), Source: netip.MustParseAddrPort("203.0.113.7:1"),
			Endpoint: capture.EndpointGuardrail, Verdict: capture.Benign,
			Submissions: []capture.Submission{{Field: "body", Payload: &capture.Payload{Hash: capture.HashOf(text), Text: text}}},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	err = store.AnalysePending(t.Context(), func(string) capture.Analysis { return capture.Analysis{Verdict: capture.Benign, Version: 1} })
	if closeErr := store.Close(); err != nil || closeErr != nil {
		t.Fatal(err, closeErr)
	}
	db, err := sql.Open("sqlite3", filepath.Join(data, "antlion.db"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.ExecContext(t.Context(), `UPDATE payloads SET version = -1`)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestReclassifyBesideASensor(t *testing.T) {
	const metAgain, left = "import os\nos.system('id')", "import os\nos.system('echo hi')"
	data := t.TempDir()
	saveMisjudged(t, data, metAgain, left)
	s := startSensor(t, data, nil)
	exploits := func() int {
		stdout, _, _ := run(t, "events", "--data", data, "--json", "is:exploit cve:CVE-2026-40217 ip:203.0.113.7")
		return strings.Count(stdout, "\n")
	}
	eventually(t, "the notice", func() bool { return strings.Contains(s.stderr.String(), "out of date") })

	s.visitor("198.51.100.9").testGuardrail(metAgain)
	eventually(t, "the earlier event to follow its payload", func() bool { return exploits() == 1 })

	stdout, stderr, status := run(t, "reclassify", "--data", data)
	if status != 0 || !strings.Contains(stdout, "Reclassified 1 payload ") || !strings.Contains(stdout, "1  from benign to exploit") || exploits() != 2 {
		t.Errorf("status %d, %d exploits:\n%s%s", status, exploits(), stdout, stderr)
	}
	if _, stderr, status := run(t, "reclassify", "--data", data); status != 0 || !strings.Contains(stderr, "up to date") {
		t.Errorf("the second run: status %d, %s", status, stderr)
	}
	s.stop()
	if n := strings.Count(s.stderr.String(), "out of date"); n != 1 {
		t.Errorf("the notice came %d times", n)
	}
}

func TestReadingADamagedDatabaseGivesAdvice(t *testing.T) {
	const marker, pageSize = "a text to damage", 4096
	data := t.TempDir()
	saveMisjudged(t, data, marker)
	path := filepath.Join(data, "antlion.db")
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for at := bytes.Index(file, []byte(marker)); at >= 0; at = bytes.Index(file, []byte(marker)) {
		copy(file[at-at%pageSize:], bytes.Repeat([]byte{0xff}, pageSize))
	}
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, stderr, status := run(t, "payloads", "--data", data); status != 2 || !strings.Contains(stderr, path+" is corrupt") || !strings.Contains(stderr, "restore a backup") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
