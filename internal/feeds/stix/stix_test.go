package stix

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"antlion/internal/classify/indicator"
	"antlion/internal/feeds"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		kind        indicator.Type
		value, want string
	}{
		{indicator.IPv4, "198.51.100.3", `[ipv4-addr:value = '198.51.100.3']`},
		{indicator.IPv6, "2001:db8::1", `[ipv6-addr:value = '2001:db8::1']`},
		{indicator.Domain, "a.example", `[domain-name:value = 'a.example']`},
		{indicator.SHA256, "ab12", `[file:hashes.'SHA-256' = 'ab12']`},
		{indicator.URL, "http://a.example/é'\\\n\xff%41\ufffd",
			`[url:value = 'http://a.example/é\'\\%0A%FF%41` + "\ufffd']"},
	} {
		if got := pattern(c.kind, c.value); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAnyValueStaysOneString(t *testing.T) {
	grammar := regexp.MustCompile(`^\[url:value = '((?:[^'\\\p{Cc}]|\\'|\\\\)*)'\]$`)
	rapid.Check(t, func(t *rapid.T) {
		value := anyText.Draw(t, "value")
		m := newMemory("green")
		m.put(sample(1, indicator.URL, feeds.Named, strings.ReplaceAll(value, "%", "%25")))
		text, objects := m.bundle(t, feeds.Selection{})
		found := grammar.FindStringSubmatch(objects[2].Pattern)
		if found == nil || !utf8.Valid(text) {
			t.Fatalf("pattern %q", objects[2].Pattern)
		}
		got, err := url.PathUnescape(strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(found[1]))
		if err != nil || got != value {
			t.Fatalf("%q reads back as %q, %v", value, got, err)
		}
	})
}

func TestBundlesAreWholeAndInOrder(t *testing.T) {
	listed := []string{"indicator indicates attack-pattern", "indicator related-to vulnerability", "attack-pattern related-to attack-pattern"}
	rapid.Check(t, func(t *rapid.T) {
		m := newMemory(rapid.SampledFrom([]string{"clear", "green", "amber", "amber+strict", "red"}).Draw(t, "tlp"))
		m.meanwhile = func() {
			for _, in := range rapid.SliceOfN(anyIndicator, 0, 3).Draw(t, "changes") {
				m.put(in)
			}
		}
		_, objects := m.bundle(t, feeds.Selection{})
		earlier, uuids := map[string]read{}, map[string]bool{}
		for _, o := range objects {
			for _, ref := range o.refs() {
				if earlier[ref].ID == "" {
					t.Fatalf("%s comes before %s", o.ID, ref)
				}
			}
			id := strings.TrimPrefix(o.ID, o.Type+"--")
			if len(id) != 36 || uuids[id] {
				t.Fatalf("%s is malformed or not unique", o.ID)
			}
			earlier[o.ID], uuids[id] = o, true
			if o.Modified != "" && o.Modified < o.Created || o.Type == "indicator" && o.Until <= o.From || o.Last < o.First || o.Count > 999_999_999 {
				t.Fatalf("out of range: %+v", o)
			}
			if owner := earlier[o.Of+o.Source]; owner.Type == "indicator" && owner.Revoked != o.Revoked {
				t.Fatalf("%s is not revoked with its indicator", o.ID)
			}
			if kind := earlier[o.Source].Type + " " + o.Kind + " " + earlier[o.Target].Type; o.Type == "relationship" && !slices.Contains(listed, kind) {
				t.Fatalf("STIX does not list %q", kind)
			}
		}
	})
}

func TestABundleHoldsOnlyItsTopics(t *testing.T) {
	m := newMemory("green")
	m.put(sample(1, indicator.IPv4, feeds.Source, "192.0.2.1", feeds.Topic{Kind: feeds.Technique, Name: "frame-walk"}))
	wanted := sample(2, indicator.IPv4, feeds.Source, "192.0.2.2",
		feeds.Topic{Kind: feeds.CVE, Name: "CVE-2025-3248"}, feeds.Topic{Kind: feeds.Finding, Name: "mcp-command"})
	m.put(wanted)
	whole, _ := m.bundle(t, feeds.Selection{})
	part, objects := m.bundle(t, feeds.Selection{IDPrefix: wanted.ID[:]})
	var names []string
	for _, o := range objects {
		if o.Name != "" {
			names = append(names, fmt.Sprint(o.Name, o.References))
		}
	}
	want := []string{
		"TLP:GREEN[]", "Lab <CERT>[]", "CVE-2025-3248[{cve CVE-2025-3248}]", "mcp-command (finding)[]",
		"Exploit Public-Facing Application[{mitre-attack T1190}]", "Exploit Public-Facing Application (ATLAS)[{mitre-atlas AML.T0049}]", "192.0.2.2[]",
	}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	lines := bytes.Split(part, []byte("\n"))
	for _, line := range lines[1 : len(lines)-2] {
		if !bytes.Contains(whole, bytes.TrimSuffix(line, []byte(","))) {
			t.Errorf("the whole feed lacks %s", line)
		}
	}
	if bytes.HasSuffix(whole, append(lines[len(lines)-2], '\n')) {
		t.Error("two bundles have one id")
	}
	if again, _ := m.bundle(t, feeds.Selection{}); !bytes.Equal(again, whole) {
		t.Error("the same feed gave another file")
	}
}

func TestAnObjectChangesOnlyWithItsVersion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newMemory("green")
		created, texts := map[string]string{}, map[string]string{}
		for _, in := range rapid.SliceOfN(anyIndicator, 1, 8).Draw(t, "changes") {
			m.put(in)
			if rapid.Bool().Draw(t, "new TLP") {
				m.mark(map[string]string{"green": "red", "red": "green"}[m.feed.TLP])
			}
			for _, object := range m.poll(t, time.Time{}, -1) {
				text, _ := object.MarshalJSON()
				var o read
				if err := json.Unmarshal(text, &o); err != nil {
					t.Fatal(err)
				}
				if old, ok := created[o.ID]; ok && old != o.Created {
					t.Fatalf("%s was created at %s and at %s", o.ID, old, o.Created)
				}
				if old, ok := texts[o.ID+o.Modified]; ok && old != string(text) {
					t.Fatalf("one version is both\n%s\n%s", old, text)
				}
				if prefix, _ := IDPrefix(o.ID); o.Of+o.Source == "indicator--"+in.ID.String() && !bytes.HasPrefix(in.ID[:], prefix) {
					t.Fatalf("%s does not lead to %s", o.ID, in.ID)
				}
				created[o.ID], texts[o.ID+o.Modified] = o.Created, string(text)
			}
		}
	})
}

// Ids that change with a release would double everything that consumers hold.
func TestIDsArePinned(t *testing.T) {
	m := newMemory("green")
	m.put(sample(1, indicator.IPv4, feeds.Source, "192.0.2.1", feeds.Topic{Kind: feeds.Intent, Name: "download"}))
	_, objects := m.bundle(t, feeds.Selection{})
	var ids []string
	for _, o := range objects {
		ids = append(ids, o.ID)
	}
	want := []string{
		"marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da",
		"identity--23ff6ba3-e553-531c-9341-13ce585ffb51",
		"attack-pattern--4c78b3d7-7e53-5eed-9622-49124a521da3",
		"attack-pattern--41fe9cd4-b048-5df3-be46-e0b9cfb05a97",
		"relationship--0635d3ba-c8cb-5419-86c2-6801ba47a6ae",
		"indicator--b80c8fef-a677-5340-85fb-2c162d75df03",
		"sighting--b80c8fef-a677-5340-a493-426dda67c50e",
		"relationship--b80c8fef-a677-5340-af25-e80a20c5f7c3",
		"relationship--b80c8fef-a677-5340-bb2c-b4381d792bc0",
	}
	if !slices.Equal(ids, want) {
		t.Errorf("got %q", ids)
	}
}

func TestPollingMissesNothingWhateverChangesMidRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newMemory("amber+strict")
		m.meanwhile = func() {
			for _, in := range rapid.SliceOfN(anyIndicator, 0, 2).Draw(t, "changes") {
				m.put(in)
			}
		}
		var cursor time.Time
		got := map[string]time.Time{}
		poll := func(limit int) {
			for _, object := range m.poll(t, cursor, limit) {
				if !object.Added.After(cursor) {
					t.Fatalf("%s is out of order", object.ID)
				}
				cursor, got[object.ID] = object.Added, object.Version
			}
		}
		for _, limit := range rapid.SliceOfN(rapid.IntRange(1, 120), 1, 6).Draw(t, "limits") {
			poll(limit)
		}
		m.meanwhile = func() {}
		poll(-1)
		if cursor.Nanosecond()%1e6 != 0 {
			t.Fatalf("the feed ends at %v, which OpenCTI would round down", cursor)
		}
		_, objects := m.bundle(t, feeds.Selection{})
		for _, o := range objects {
			if version, ok := got[o.ID]; !ok || o.Modified != "" && Timestamp(version) != o.Modified {
				t.Fatalf("missed %s of %s", o.ID, o.Modified)
			}
		}
	})
}

func TestOpenCTIIsToldTheTypeAndScore(t *testing.T) {
	for kind, want := range map[indicator.Type]string{
		indicator.IPv4: "IPv4-Addr", indicator.IPv6: "IPv6-Addr", indicator.URL: "Url",
		indicator.Domain: "Domain-Name", indicator.SHA256: "StixFile",
	} {
		m := newMemory("green")
		m.put(sample(1, kind, feeds.Named, "a"))
		text, _ := m.bundle(t, feeds.Selection{})
		extension := `"extensions":{"extension-definition--ea279b3e-5c71-4632-ac08-831c66a786ba":` +
			`{"extension_type":"property-extension","main_observable_type":"` + want + `","score":70}}`
		if bytes.Count(text, []byte(extension)) != 1 {
			t.Errorf("%s lacks %s", text, extension)
		}
	}
}

func TestChangesSpanBatches(t *testing.T) {
	m := newMemory("green")
	for n := range 2*batchSize + 1 {
		m.put(sample(n, indicator.IPv4, feeds.Source, "192.0.2.1", allTopics[n/10]))
	}
	_, want := m.bundle(t, feeds.Selection{})
	if got := m.poll(t, time.Time{}, -1); !slices.EqualFunc(got, want, func(a Object, b read) bool { return a.ID == b.ID }) {
		t.Errorf("%d changes differ from the bundle's %d objects", len(got), len(want))
	}
}
