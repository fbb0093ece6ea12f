package format

import (
	"bytes"
	"crypto/md5"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
)

// A listing is a feed whose clock stands just short of a whole second, so that MISP's wait is brief.
type listing struct {
	Export
	rig *feedtest.Rig
	t   *testing.T
}

func newListing(t *testing.T, blockNamed bool) *listing {
	rig := feedtest.New(t, feedtest.IncludePrivate, func(s *config.Settings) { s.Feeds.BlockNamedHosts = blockNamed })
	rig.SetNow(time.Now().Truncate(24 * time.Hour).Add(47*time.Hour - 50*time.Millisecond))
	return &listing{Export{Feed: rig.Feed, Progress: func() {}}, rig, t}
}

func (l *listing) attack(from string, named ...string) {
	l.rig.Exploit(from, "", submitAs(capture.Exploit, capture.SeverityHigh, "fetch "+strings.Join(named, " ")), func(e *capture.Event) {
		e.Submissions[0].Payload.Analysis.Indicators = named
		e.Findings = []capture.Finding{{Name: "flaw", CVE: "CVE-2026-40217", Severity: capture.SeverityHigh}}
		e.Geo.ASN, e.Geo.Org = 64496, "=1+1"
	})
}

func (l *listing) withdraw(addr string) { l.rig.Rule(triage.AboutSource, addr, triage.RuledHarmless) }

func (l *listing) text(write func(w io.Writer) error) string {
	var out strings.Builder
	l.rig.Refresh()
	if err := write(&out); err != nil {
		l.t.Fatal(err)
	}
	return out.String()
}

func (l *listing) blocked() string {
	lines := strings.SplitAfter(l.text(func(w io.Writer) error { return writeBlocklist(l.t.Context(), l.Export, w) }), "\n")
	return strings.Join(slices.Sorted(slices.Values(lines)), "")
}

func (l *listing) mispFiles() map[string]*bytes.Buffer {
	files := map[string]*bytes.Buffer{}
	err := writeMISP(l.t.Context(), l.Export, func(name string) (io.Writer, error) {
		if files[MISPManifest] != nil {
			l.t.Errorf("%s follows the manifest", name)
		}
		files[name] = new(bytes.Buffer)
		return files[name], nil
	})
	if err != nil {
		l.t.Fatal(err)
	}
	return files
}

// pull takes, as MISP does, only the events and attributes whose timestamps have risen.
func (l *listing) pull(stamps map[string]int64, held map[string]mispAttribute) {
	read := func(name string, to any) {
		if err := json.Unmarshal([]byte(l.text(func(w io.Writer) error { return MISPFile(l.t.Context(), l.Export, name, w) })), to); err != nil {
			l.t.Fatal(err)
		}
	}
	var manifest map[string]mispHeader
	read(MISPManifest, &manifest)
	for id, header := range manifest {
		if header.Timestamp <= stamps[id] {
			continue
		}
		var file struct {
			Event struct {
				mispHeader
				Attribute []mispAttribute
			}
		}
		read(id+".json", &file)
		stamps[id] = file.Event.Timestamp
		for _, a := range file.Event.Attribute {
			old, known := held[a.Type+" "+a.Value]
			if known && old.UUID != a.UUID {
				l.t.Errorf("%s has a new uuid", a.Value)
			}
			if a.Timestamp > old.Timestamp {
				held[a.Type+" "+a.Value] = a
			}
		}
	}
	l.rig.Advance(time.Second)
}

func TestBlocklistHasEachCurrentAddressOnce(t *testing.T) {
	for blockNamed, named := range map[bool]string{false: "", true: "203.0.113.9\n"} {
		l := newListing(t, blockNamed)
		l.attack("203.0.113.7", "http://203.0.113.7/x", "203.0.113.7", "203.0.113.9")
		l.attack("2001:db8::1")
		l.attack("203.0.113.8")
		l.blocked()
		l.withdraw("203.0.113.8")
		if got, want := l.blocked(), "2001:db8::1\n203.0.113.7\n"+named; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if l.rig.Advance(365 * 24 * time.Hour); l.blocked() != "" {
			t.Errorf("after a year: %q", l.blocked())
		}
	}
}

func TestCSVHasTheFigures(t *testing.T) {
	l := newListing(t, false)
	l.attack("203.0.113.7")
	l.attack("203.0.113.7")
	l.attack("203.0.113.8")
	l.blocked()
	l.withdraw("203.0.113.8")
	text := l.text(func(w io.Writer) error { return writeCSV(t.Context(), l.Export, w) })
	if _, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || strings.Contains(text, "203.0.113.8") {
		t.Errorf("%v in %s", err, text)
	}
	wantInLine(t, text, `"203.0.113.7","ipv4","source","`+l.rig.Now().UTC().Format(time.RFC3339), `Z","2","1",`,
		`"high","true","","probe","flaw","CVE-2026-40217","","64496","'=1+1","green"`)
}

func TestMISPNoticesEveryChange(t *testing.T) {
	slow.Test(t)
	l, stamps, held := newListing(t, false), map[string]int64{}, map[string]mispAttribute{}
	l.attack("203.0.113.7", "http://203.0.113.9/x", "203.0.113.9")
	l.attack("203.0.113.8")
	l.pull(stamps, held)
	for key, want := range map[string]bool{"ip-src 203.0.113.7": true, "ip-dst 203.0.113.9": false, "url http://203.0.113.9/x": false, "vulnerability CVE-2026-40217": false} {
		if a, found := held[key]; !found || a.ToIDS != want {
			t.Errorf("%s is %+v", key, a)
		}
	}
	l.attack("203.0.113.7")
	l.withdraw("203.0.113.8")
	l.pull(stamps, held)
	wantInLine(t, fmt.Sprint(held["ip-src 203.0.113.7"]), "Events: 2.", `misp-galaxy:mitre-attack-pattern="Vulnerability Scanning - T1595.002"`)
	if a := held["ip-src 203.0.113.8"]; !a.Deleted || a.ToIDS {
		t.Errorf("revoked: %+v", a)
	}
	l.rig.Advance(7*24*time.Hour + time.Minute)
	if l.pull(stamps, held); held["ip-src 203.0.113.7"].ToIDS {
		t.Error("an expiry went unnoticed")
	}
}

func TestMISPEmptyFeed(t *testing.T) {
	l := newListing(t, false)
	if files := l.mispFiles(); len(files) != 2 || files[MISPManifest].String() != "{}\n" || files[mispHashes].String() != "\n" {
		t.Errorf("got %q", files)
	}
	for _, name := range []string{"", "../manifest.json", mispDayOf(l.rig.Now()).eventID(l.Feed.Namespace).String() + ".json"} {
		if err := MISPFile(t.Context(), l.Export, name, new(fillingDisk)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestMISPSchema(t *testing.T) {
	folder := os.Getenv("ANTLION_TEST_SCHEMAS")
	if folder == "" {
		t.Skip("ANTLION_TEST_SCHEMAS is not set")
	}
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(folder, "misp", "schema-lax.json"))
	if err != nil {
		t.Fatal(err)
	}
	l := newListing(t, false)
	l.attack("203.0.113.7", "http://stage.example.com/x?a=1&b=2", "stage.example.com", "203.0.113.9")
	l.attack("203.0.113.8")
	l.blocked()
	l.rig.Advance(2 * time.Hour)
	l.withdraw("203.0.113.8")
	l.attack("2001:db8::1")
	files := l.mispFiles()
	if len(files) != 4 {
		t.Fatalf("two days gave %d files", len(files))
	}
	wantInLine(t, files[mispHashes].String(), fmt.Sprintf("%x,%s\n", md5.Sum([]byte("2001:db8::1")), mispDayOf(l.rig.Now()).eventID(l.Feed.Namespace)))
	delete(files, mispHashes)
	delete(files, MISPManifest)
	for name, file := range files {
		event, err := jsonschema.UnmarshalJSON(file)
		if err = errors.Join(err, schema.Validate(event)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
