package stix

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"antlion/internal/classify/indicator"
	"antlion/internal/feeds"
)

// bundleSchema compiles OASIS's schemas, which name each other by URL, from a folder.
func bundleSchema(t *testing.T) *jsonschema.Schema {
	folder := os.Getenv("ANTLION_TEST_SCHEMAS")
	if folder == "" {
		t.Skip("ANTLION_TEST_SCHEMAS is not set")
	}
	const base = "http://raw.githubusercontent.com/oasis-open/cti-stix2-json-schemas/stix2.1/schemas/"
	compiler := jsonschema.NewCompiler()
	files, _ := filepath.Glob(filepath.Join(folder, "stix2.1", "*", "*.json"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := compiler.AddResource(base+filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file), document(t, text)); err != nil {
			t.Fatal(err)
		}
	}
	schema, err := compiler.Compile(base + "common/bundle.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func document(t *testing.T, text []byte) any {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestBundleSchema(t *testing.T) {
	schema := bundleSchema(t)
	bundles := map[string][]byte{}
	for tlp := range markings {
		bundles["empty "+tlp], _ = newMemory(tlp).bundle(t, feeds.Selection{})
	}
	m := newMemory("amber+strict")
	m.put(sample(1, indicator.IPv4, feeds.Source, "192.0.2.1", allTopics...))
	m.put(sample(2, indicator.IPv6, feeds.Source, "2001:db8::1"))
	m.put(sample(3, indicator.Domain, feeds.Named, "a.example", allTopics[0]))
	m.put(sample(4, indicator.SHA256, feeds.Payload, strings.Repeat("ab", 32), allTopics[5]))
	revoked := sample(5, indicator.URL, feeds.Named, "http://a.example/?a=1&b='\\\n\xff\"]<é", allTopics[2])
	revoked.Revoked, revoked.Count = true, 2_000_000_000
	m.put(revoked)
	bundles["full"], _ = m.bundle(t, feeds.Selection{})
	for name, text := range bundles {
		if err := schema.Validate(document(t, text)); err != nil {
			t.Errorf("%s: %.2000v", name, err)
		}
	}
	if schema.Validate(document(t, bytes.ReplaceAll(bundles["empty green"], []byte(".001Z"), []byte("Z")))) == nil {
		t.Error("the schema passes a date without milliseconds")
	}
}
