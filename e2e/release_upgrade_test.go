package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/internal/testkit/storetest"
)

// volatile are the figures about the disk, and not about the events.
var volatile = regexp.MustCompile(`^overview \.health\.\w*bytes`)

// figuresOf lists each value on the pages that are made from roll-ups and totals.
func figuresOf(s *sensor, token string) (figures []string) {
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, member := range v {
				walk(path+"."+key, member)
			}
		case []any:
			figures = append(figures, fmt.Sprintf("%s has %d", path, len(v)))
			for i, item := range v {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			figures = append(figures, fmt.Sprintf("%s = %v", path, v))
		}
	}
	for _, page := range strings.Fields(`overview sources sources/203.0.113.7 credentials indicators gaps sensors`) {
		status, body := s.getConsole("/api/v1/"+page, token)
		var v any
		if err := json.Unmarshal([]byte(body), &v); err != nil || status != http.StatusOK {
			s.t.Fatalf("%s: %d %s", page, status, body)
		}
		walk(page+" ", v)
	}
	return slices.DeleteFunc(figures, volatile.MatchString)
}

// keepsFigures upgrades a copy of a folder that the release filled, and goes on recording in it.
func (r released) keepsFigures(t *testing.T, data string) {
	data = copyOf(t, data)
	token := strings.TrimSpace(stdoutOf(t, r.binary, "token", "create", "figures", "--role", "admin", "--data", data))
	old, upgraded := startProgram(t, r.binary, copyOf(t, data), nil), startSensor(t, data, nil)
	// The overview's period moves with the clock, so it may take a second look.
	wantSettled(t, "figures of the release", func() []string {
		kept := figuresOf(upgraded, token)
		return slices.DeleteFunc(figuresOf(old, token), func(f string) bool { return slices.Contains(kept, f) })
	})
	old.wantExactFigures() // so the recount means what the release meant
	upgraded.wantExactFigures()
	if _, stderr, status := run(t, "reclassify", "--data", old.data); status == 0 ||
		!strings.Contains(stderr, "sensor of an older release") {
		t.Errorf("a write beside the release's sensor: status %d, %s", status, stderr)
	}
	before := len(upgraded.events())
	if fill(t, upgraded, binary); len(upgraded.events()) <= before {
		t.Error("nothing new was recorded")
	}
	upgraded.wantExactFigures()
	upgraded.stop()

	const refusal = "written by a newer version of Antlion (format 2; this one reads up to 1): upgrade Antlion"
	stored := fileHashes(data)[storetest.Path(data)]
	for _, args := range [][]string{append([]string{"serve"}, freePorts...), {"events"}} {
		cmd := command(nil, append(args, "--data", data)...)
		cmd.Path = r.binary
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), refusal) {
			t.Errorf("the release's %s on an upgraded folder: %v\n%s", args[0], err, out)
		}
	}
	if stored == "" || fileHashes(data)[storetest.Path(data)] != stored {
		t.Error("the release changed the upgraded database")
	}
}

// The release gave grade 3 to paths and 4 to findings and honeytokens, which would now outrank distinct exploits.
func (r released) lowersGrades(t *testing.T, data string) {
	data = copyOf(t, data)
	old, db := startProgram(t, r.binary, data, nil, "--max-age", "1000d"), storetest.OpenSQL(t, data)
	eventually(t, "grading", func() bool {
		return len(storetest.Column(t, db, `SELECT 1 FROM retention WHERE cursor = (SELECT max(seq) FROM events)`)) > 0
	})
	old.stop()
	if got := storetest.Column(t, db, `SELECT DISTINCT grade FROM retention_lots WHERE grade IN (3, 4)`); len(got) < 2 {
		t.Fatalf("of grades 3 and 4, the release stored only %v", got)
	}
	want := storetest.Column(t, db,
		`SELECT events || CASE WHEN grade IN (3, 4) THEN 2 WHEN grade = 5 THEN 0 ELSE grade END
		FROM retention_lots ORDER BY id`)
	startSensor(t, data, nil).stop()
	got := storetest.Column(t, db, `SELECT events || grade FROM retention_lots ORDER BY id`)
	if !slices.Equal(got, want) {
		t.Errorf("the lots and their grades are\n%v, want\n%v", got, want)
	}
}

// unstamped returns a copy as the release leaves a folder if it is stopped between its migration and the number.
func unstamped(t *testing.T, data string) string {
	data = copyOf(t, data)
	db := storetest.OpenSQL(t, data)
	_, err := db.Exec(`PRAGMA user_version = 0`)
	noErrors(t, err, db.Close())
	return data
}
