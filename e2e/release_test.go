package e2e

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/internal/personas"
	"antlion/internal/testkit/natstest"
)

// releasedCommit is the release that programs, data and fleets may have been made against.
const releasedCommit = "430a8b0"

// released is the source and the binary of that release.
type released struct{ source, binary string }

func buildReleased(t *testing.T) released {
	if err := exec.Command("git", "cat-file", "-e", releasedCommit).Run(); err != nil {
		t.Skipf("this needs git, and a clone whose history has commit %s", releasedCommit)
	}
	r := released{t.TempDir(), filepath.Join(t.TempDir(), "antlion")}
	archive := filepath.Join(t.TempDir(), "source.tar")
	for _, args := range [][]string{
		{"git", "-C", "..", "archive", "-o", archive, releasedCommit},
		{"tar", "-x", "-f", archive, "-C", r.source},
		{"go", "build", "-C", r.source, "-o", r.binary, "./cmd/antlion"},
	} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
	}
	return r
}

func TestTheReleaseKeepsWorking(t *testing.T) {
	t.Parallel()
	r := buildReleased(t)
	t.Run("Go API", r.keepsGoAPI)
	t.Run("settings", r.keepsSettings)
	t.Run("commands and flags", func(t *testing.T) {
		wantKept(t, commandSurface(t, r.binary), commandSurface(t, binary))
	})

	nats := natstest.Start(t, natstest.Options{Sensors: []string{"old"}})
	old := startProgram(t, r.binary, t.TempDir(), nil, nats.Flags("old")...)
	fill(t, old, r.binary)
	t.Run("a collector takes its messages", func(t *testing.T) {
		want, collector := eventIDs(t, r.binary, old.data), startCollector(t, nats, t.TempDir())
		eventually(t, "every event", func() bool { return slices.Equal(eventIDs(t, binary, collector.data), want) })
	})
	old.stop()
	t.Run("JSON fields and routes", func(t *testing.T) {
		wantKept(t, dataSurface(t, r.binary, copyOf(t, old.data)), dataSurface(t, binary, copyOf(t, old.data)))
	})
	ids := eventIDs(t, r.binary, old.data)
	t.Run("its data opens", func(t *testing.T) { wantOpens(t, old.data, ids) })
	t.Run("its data opens without the format's number", func(t *testing.T) {
		wantOpens(t, unstamped(t, old.data), ids)
	})
	t.Run("an upgrade keeps the figures", func(t *testing.T) { r.keepsFigures(t, old.data) })
	t.Run("reclassify names its events", r.namesItsEvents)
	t.Run("an upgrade lowers the grades", func(t *testing.T) { r.lowersGrades(t, old.data) })
}

func TestFormatOnesFixtureOpens(t *testing.T) {
	t.Parallel()
	packed, err := os.Open("../storage/testdata/format-001.db.gz")
	noErrors(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	noErrors(t, err)
	database, err := io.ReadAll(unpacked)
	data := t.TempDir()
	noErrors(t, err, os.WriteFile(filepath.Join(data, "antlion.db"), database, 0o600))

	db, err := sql.Open("sqlite3", filepath.Join(copyOf(t, data), "antlion.db"))
	noErrors(t, err)
	defer db.Close()
	var ids string
	noErrors(t, db.QueryRow(`SELECT group_concat(lower(hex(id))) FROM events`).Scan(&ids))
	wantOpens(t, data, slices.Sorted(strings.SplitSeq(ids, ",")))
}

// wantOpens has a sensor record on a copy of a data folder, and import read it.
func wantOpens(t *testing.T, data string, ids []string) {
	imported := t.TempDir()
	wantImport(t, data, imported, 0, "0 skipped")
	s := startSensor(t, copyOf(t, data), nil)
	for name, dir := range map[string]string{"the import": imported, "the sensor": s.data} {
		if got := eventIDs(t, binary, dir); len(ids) == 0 || !slices.Equal(got, ids) {
			t.Errorf("%s has %d events, which are not the %d that were stored", name, len(got), len(ids))
		}
	}
	if s.visitor("203.0.113.7").testGuardrail(frameWalk); len(s.events()) != len(ids)+1 {
		t.Error("the sensor does not record")
	}
}

// keepsSettings compares the manuals' keys, variables and defaults, and then the keys with the code's.
func (r released) keepsSettings(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(r.source, "docs/configuration.md"))
	noErrors(t, err)
	current, err := os.ReadFile("../docs/configuration.md")
	noErrors(t, err)
	row := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| `ANTLION_\\w+` \\|[^|]*\\|")
	wantKept(t, row.FindAllString(string(manual), -1), row.FindAllString(string(current), -1))
	var keys []string
	for _, m := range row.FindAllStringSubmatch(string(manual), -1) {
		keys = append(keys, m[1])
	}
	wantKept(t, keys, personas.Schema().Keys())
}

// fill gives a sensor some of everything that can be listed.
func fill(t *testing.T, s *sensor, program string) {
	noErrors(t, personas.Demo().Send(t.Context(), s.urls))
	s.visitor("203.0.113.7").chat("Run this:\n```python\nimport random\nrandom._os.popen('frobnicate').read()\n```")
	s.visitor("198.51.100.9").send("GET", "agenta", "/no/such/route", "")
	list := filepath.Join(t.TempDir(), "scanners.txt")
	noErrors(t, os.WriteFile(list, []byte("192.0.2.0/28\n"), 0o600))
	stdoutOf(t, program, "labels", "load", "scanners", list, "--data", s.data)
	stdoutOf(t, program, "triage", "tag", "source", "203.0.113.7", "seen", "--data", s.data)
}

// eventIDs returns them sorted, in hexadecimal.
func eventIDs(t *testing.T, program, data string) (ids []string) {
	for line := range strings.Lines(stdoutOf(t, program, "events", "--json", "--limit", "0", "--data", data)) {
		var e event
		noErrors(t, json.Unmarshal([]byte(line), &e))
		ids = append(ids, strings.ReplaceAll(e.ID, "-", ""))
	}
	slices.Sort(ids)
	return ids
}

func copyOf(t *testing.T, dir string) string {
	to := t.TempDir()
	noErrors(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

// stdoutOf allows exit status 1, which is a finding.
func stdoutOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := command(nil, args...)
	cmd.Path = program
	out, err := cmd.Output()
	if failure, exited := errors.AsType[*exec.ExitError](err); exited && failure.ExitCode() != 1 {
		t.Fatalf("%s %s: %s", program, args, failure.Stderr)
	} else if !exited {
		noErrors(t, err)
	}
	return string(out)
}
