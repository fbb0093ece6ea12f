package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A surface is a list of facts on which a program may depend. The same code reads it from both binaries.

func wantKept(t *testing.T, released, current []string) {
	t.Helper()
	if len(released) == 0 {
		t.Fatal("nothing was read from the release")
	}
	for _, fact := range slices.Compact(slices.Sorted(slices.Values(released))) {
		if !slices.Contains(current, fact) {
			t.Errorf("gone or changed: %s", fact)
		}
	}
}

var (
	helpCommands = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	helpFlag     = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

// commandSurface walks the help. A flag is its name, its short form, and whether it takes a value.
func commandSurface(t *testing.T, program string, path ...string) []string {
	name, help := strings.Join(path, " "), stdoutOf(t, program, append(path, "--help")...)
	facts := []string{"antlion " + name}
	for _, m := range helpFlag.FindAllStringSubmatch(help, -1) {
		facts = append(facts, fmt.Sprintf("antlion %s %s, with a value: %v", name, m[2], m[3] != ""))
		if m[1] != "" {
			facts = append(facts, fmt.Sprintf("antlion %s %s for %s", name, m[1], m[2]))
		}
	}
	if m := helpCommands.FindStringSubmatch(help); m != nil {
		for line := range strings.Lines(m[1]) {
			facts = append(facts, commandSurface(t, program, slices.Concat(path, strings.Fields(line)[:1])...)...)
		}
	}
	return facts
}

// dataSurface serves a data folder, and reads the fields of the commands and the routes of the console.
func dataSurface(t *testing.T, program, data string) (facts []string) {
	token := strings.TrimSpace(stdoutOf(t, program, "token", "create", "surface", "--role", "admin", "--data", data))
	s := startProgram(t, program, data, nil, "--include-private")
	first := func(list, field string) string {
		line, _, _ := strings.Cut(stdoutOf(t, program, list, "verdict:exploit", "--json", "--data", data), "\n")
		var fields map[string]json.RawMessage
		noErrors(t, json.Unmarshal([]byte(line), &fields))
		return strings.Trim(string(fields[field]), `"`)
	}
	event, payload, file := first("events", "id"), first("payloads", "sha256"), first("files", "sha256")
	for _, line := range []string{
		"events --json --limit 0", "payloads --json --limit 0", "visits --json", "files --json", "gaps --json",
		"sensors --json", "token list --json", "labels list --json", "triage list --json", "doctor --json",
		"show --json " + event, "show --json " + payload, "show --json " + file, "show --json 203.0.113.7",
		"bait test --json ../deploy/baits/langflow.toml", "export --json --explain 203.0.113.7",
		"export corpus", "export ecs", "export stix", "reclassify --json",
	} {
		facts = append(facts,
			fieldsOf(t, line, stdoutOf(t, program, append(strings.Fields(line), "--data", data)...))...)
	}
	sample := filepath.Join(t.TempDir(), "sample.py")
	noErrors(t, os.WriteFile(sample, []byte(frameWalk), 0o600))
	for name, args := range map[string][]string{
		"classify": {"classify", sample}, "techniques": {"techniques"},
		"import": {"import", data, "--data", t.TempDir()},
	} {
		facts = append(facts, fieldsOf(t, name, stdoutOf(t, program, append(args, "--json")...))...)
	}

	_, description := s.getConsole("/api/v1/openapi.json", token)
	var api apiDescription
	noErrors(t, json.Unmarshal([]byte(description), &api))
	pages := strings.Fields(`/ /login /classify /healthz /metrics /taxii2/ /taxii2/feeds/collections/ /feeds/
		/feeds/blocklist.txt /feeds/indicators.csv /feeds/stix.json /feeds/corpus.jsonl /feeds/events.ndjson
		/feeds/misp.zip /feeds/misp/manifest.json /sources/203.0.113.7`)
	pages = append(pages, "/events/"+event, "/payloads/"+payload, "/files/"+file)
	for path := range api.Paths {
		if page, ok := strings.CutPrefix(path, "/api/v1"); ok && !strings.Contains(page, "{") {
			pages = append(pages, page)
		}
	}
	for _, page := range pages {
		if status, _ := s.getConsole(page, token); status == http.StatusOK {
			facts = append(facts, "the page "+page)
		}
	}
	facts = append(facts, regexp.MustCompile(`#/components/schemas/[^"]+`).FindAllString(description, -1)...)
	_, metrics := s.getConsole("/metrics", token)
	facts = append(facts, regexp.MustCompile(`(?m)^# TYPE antlion_.*`).FindAllString(metrics, -1)...)
	return append(facts, api.surface()...)
}

// fieldsOf lists the path and type of each value in a series of JSON documents.
func fieldsOf(t *testing.T, name, documents string) []string {
	found := map[string]bool{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		found[fmt.Sprintf("%s is a %T", path, v)] = true
		switch v := v.(type) {
		case map[string]any:
			for key, member := range v {
				walk(path+"."+key, member)
			}
		case []any:
			for _, item := range v {
				walk(path+"[]", item)
			}
		}
	}
	for d := json.NewDecoder(strings.NewReader(documents)); d.More(); {
		var v any
		noErrors(t, d.Decode(&v))
		walk(name+": ", v)
	}
	return slices.Collect(maps.Keys(found))
}

type (
	apiDescription struct {
		Paths map[string]map[string]struct {
			Parameters  []struct{ Name, In string }
			RequestBody apiBody
			Responses   map[string]apiBody
		}
		Components struct{ Schemas map[string]apiSchema }
	}
	apiBody struct {
		Content map[string]struct{ Schema apiSchema }
	}
	apiSchema struct {
		Ref                         string `json:"$ref"`
		Type, Format                string
		AnyOf                       []apiSchema
		Items, AdditionalProperties *apiSchema
		Properties                  map[string]apiSchema
	}
)

// surface leaves the schemas' names out, since they follow Go's.
func (api apiDescription) surface() (facts []string) {
	var walk func(path string, s *apiSchema, within []string)
	walk = func(path string, s *apiSchema, within []string) {
		if s == nil || slices.Contains(within, s.Ref) {
			return
		}
		if s.Ref != "" {
			walk(path, new(api.Components.Schemas[filepath.Base(s.Ref)]), append(within, s.Ref))
			return
		}
		facts = append(facts, path+" is "+s.Type+" "+s.Format)
		walk(path+"[]", s.Items, within)
		walk(path+".*", s.AdditionalProperties, within)
		for _, one := range s.AnyOf {
			walk(path, &one, within)
		}
		for name, field := range s.Properties {
			walk(path+"."+name, &field, within)
		}
	}
	for path, methods := range api.Paths {
		for method, operation := range methods {
			for _, p := range operation.Parameters {
				facts = append(facts, fmt.Sprintf("%s %s takes %s in its %s", method, path, p.Name, p.In))
			}
			operation.Responses["request"] = operation.RequestBody
			for which, body := range operation.Responses {
				for kind, content := range body.Content {
					walk(strings.Join([]string{method, path, which, kind, ""}, " "), &content.Schema, nil)
				}
			}
		}
	}
	return facts
}
