package emulators_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
	"antlion/emulators/smolagents"
	"antlion/internal/text/pyjson"
)

// A recording is one exchange with a real product.
type recording struct {
	Name    string
	Request struct {
		Method, Path, Body, Raw string
		Headers                 [][2]string
	}
	Response struct {
		Status  int
		Headers [][2]string
		Body    string
	}
	// Compare is "head" for the status and field names, "shape" to add JSON
	// keys and types, or "exact" to add the body and the stable fields.
	Compare string
}

func TestRecordings(t *testing.T) {
	for name, persona := range map[string]func(emulators.Env) capture.Decoy{
		"litellm": litellm.New, "agenta": agenta.New, "smolagents": smolagents.New,
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, persona, t.TempDir())
			lines := readFile(t, "testdata/"+name+".jsonl")
			if name == "agenta" {
				lines = strings.ReplaceAll(lines, "decoy.key", newKey(s, signUp(s, "owner@example.com")))
			}
			for line := range strings.Lines(lines) {
				var r recording
				must(t, json.Unmarshal([]byte(line), &r))
				if difference := r.replay(s); difference != "" {
					t.Errorf("%s: %s", r.Name, difference)
				}
			}
		})
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func (r recording) wire() string {
	if r.Request.Raw != "" {
		return r.Request.Raw
	}
	var fields []string
	for _, f := range r.Request.Headers {
		if f[0] != "Content-Length" {
			fields = append(fields, f[0]+": "+f[1])
		}
	}
	return wire(r.Request.Method, r.Request.Path, r.Request.Body, fields...)
}

var stableField = regexp.MustCompile(`(?i)^(server|content-type|allow|location|vary|set-cookie|access-control-.*)$`)

// replay returns how the decoy's reply differs from the recorded one, or "".
func (r recording) replay(s *sensor) string {
	got, readBody := s.open(r.wire())
	want := r.Response
	if got.status != want.Status {
		return fmt.Sprintf("status %d, want %d", got.status, want.Status)
	}
	same := func(f capture.Field, w [2]string) bool {
		return f.Name == w[0] && (r.Compare != "exact" || !stableField.MatchString(f.Name) || f.Value == w[1])
	}
	if !slices.EqualFunc(got.header, want.Headers, same) {
		return fmt.Sprintf("fields %v, want %v", got.header, want.Headers)
	}
	if r.Compare == "head" {
		return ""
	}
	body := readBody(got).body
	if r.Compare == "shape" {
		return shapeDifference(decode(s.t, outerEvents(body)), decode(s.t, outerEvents(want.Body)), "$")
	}
	if body != want.Body {
		return fmt.Sprintf("body %q, want %q", body, want.Body)
	}
	return ""
}

var eventData = regexp.MustCompile(`(?m)^data: (\{.*)$`)

// outerEvents turns a stream into a list of its first and last events, and leaves other bodies alone.
func outerEvents(body string) string {
	events := eventData.FindAllStringSubmatch(body, -1)
	if events == nil {
		return body
	}
	return "[" + events[0][1] + "," + events[len(events)-1][1] + "]"
}

func shapeDifference(got, want any, at string) string {
	if pyjson.TypeName(got) != pyjson.TypeName(want) {
		return fmt.Sprintf("%s is %s, want %s", at, pyjson.TypeName(got), pyjson.TypeName(want))
	}
	gotParts, wantParts := parts(got), parts(want)
	if !slices.EqualFunc(gotParts, wantParts, func(a, b pyjson.Member) bool { return a.Key == b.Key }) {
		return fmt.Sprintf("%s is %.40v, want %.40v", at, got, want)
	}
	for i, part := range wantParts {
		if difference := shapeDifference(gotParts[i].Value, part.Value, at+"."+part.Key); difference != "" {
			return difference
		}
	}
	return ""
}

func parts(v any) pyjson.Object {
	members, _ := v.(pyjson.Object)
	list, _ := v.([]any)
	for i, item := range list {
		members = append(members, pyjson.Member{Key: fmt.Sprint(i), Value: item})
	}
	return members
}
