package bait_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"antlion/capture"
	"antlion/emulators/bait"
	"antlion/internal/testkit/slow"
)

func load(t *testing.T, text string) (*bait.Bait, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return bait.Load(path, []string{"litellm", "agenta"})
}

type request struct{ target, header, body string }

// try sums up the answer to a POST as "FLAGGED STATUS BODY".
func try(t *testing.T, file string, r request) string {
	t.Helper()
	b, err := load(t, file)
	if err != nil {
		t.Fatal(err)
	}
	head := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: a\r\n%sContent-Length: %d\r\n\r\n", r.target, r.header, len(r.body))
	e := &capture.Event{Persona: "litellm", Source: netip.MustParseAddrPort("192.0.2.1:1"), Head: []byte(head), Body: []byte(r.body)}
	switch a, err := bait.NewTrial(b, []byte("secret"), slog.Default()).Try(t.Context(), e); {
	case err != nil:
		return err.Error()
	case a == nil:
		return "no match"
	case a.Reply == nil:
		return fmt.Sprint(a.Flagged, " persona")
	default:
		return fmt.Sprintf("%t %d %s", a.Flagged, a.Reply.Status, a.Reply.Body)
	}
}

func file(match, field, reply string) string {
	return "name = 'a'\n[match]\n" + match + "\n[field]\n" + field + "\n[reply]\n" + reply + "\n"
}

const (
	atX     = "path = '/x'"
	shell   = "\nlanguage = 'shell'"
	python  = "body = true\nlanguage = 'python'"
	asText  = "content-type = 'text/plain'\nbody = '{{result}}'"
	asHTML  = "content-type = 'text/html'\nbody = "
	guarded = "prefix = '/x/'\nmethod = 'put, post'\nheader = {x-a = 'on'}\nquery = {q = ''}\nbody = '+'"
)

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		file string
		request
		want string
	}{
		{file(atX, "json = 'a[*].b[-1]'"+shell, asText), request{"/x", "", `{"a":[1,{"b":["","echo hi"]}]}`}, "true 200 hi\n"},
		{file(atX, "json = 'a'"+shell, asText), request{"/x", "", `{"a":1}`}, "false persona"},
		{file(atX, "form = 'c'"+shell, asText), request{"/x", "Content-Type: application/x-www-form-urlencoded\r\n", "c=echo+hi"}, "true 200 hi\n"},
		{file(atX, "header = 'x-c'"+shell, asText), request{"/x", "X-C: echo hi\r\n", ""}, "true 200 hi\n"},
		{file("path = '/{id}/{c:path}'", "param = 'c'"+shell, asText), request{"/1/echo%20a/b", "", ""}, "true 200 a/b\n"},
		{file(atX, "query = 'q'\nlanguage = 'template'", asText), request{"/x?q=" + url.QueryEscape("a{{ 'b'|upper }}"), "", ""}, "false 200 aB"},
		{file(guarded, python, asText), request{"/x/y?q", "X-A: is on\r\n", "1+2"}, "false 200 3"},
		{file(guarded, python, asText), request{"/x/y", "X-A: on\r\n", "1+2"}, "no match"},
		{file(guarded, python, asText), request{"/x/y?q", "X-A: off\r\n", "1+2"}, "no match"},
		{file(guarded, python, asText), request{"/x/y?q", "X-A: on\r\n", "12"}, "no match"},
		{file(atX+"\npersonas = ['agenta']", python, asText), request{"/x", "", "1"}, "no match"},
		{file(atX+"\nmethod = 'GET'", python, asText), request{"/x", "", "1"}, "no match"},
		{file(atX, python, asText), request{"/xy", "", "1"}, "no match"},
		{file(atX, python, `body = '["\"{{output}}",{{output}},{{result}}]'`), request{"/x", "", "print('\"')\n{'a': None}"}, `false 200 ["\"\"\n","\"\n",{"a":null}]`},
		{file(atX, python, asHTML+"'<p>{{result}}'"), request{"/x", "", `"<a href='x'>"`}, "false 200 <p>&lt;a href=&#x27;x&#x27;&gt;"},
		{file(atX, python, asText+"\n[error]\nstatus = 400\nbody = '{{error}}'"), request{"/x", "", "1/0"}, `false 400 "division by zero"`},
		{file(atX, python, "body = '[{{status}},{{errors}}]'"), request{"/x", "", "while True: pass"}, `200 [124,["Execution timed out"]]`},
		{file(atX, "body = true"+shell, "body = '{{output}}'"), request{"/x", "", `printf '\377'`}, "true 200 \"\ufffd\""},
		{"flag = 'never'\n" + file(atX, "body = true"+shell, asText), request{"/x", "", "echo hi"}, "false 200 hi\n"},
		{"name = 'a'\nmatch.path = '/x'\nreply.status = 204", request{"/x", "", ""}, "true 204 "},
	} {
		if got := try(t, c.file, c.request); !strings.HasSuffix(got, c.want) {
			t.Errorf("%q with\n%s\ngot  %q\nwant %q", c.request, c.file, got, c.want)
		}
	}
}

func TestLangflow(t *testing.T) {
	slow.Test(t)
	clean, err := os.ReadFile("../../deploy/baits/langflow.toml")
	if err != nil {
		t.Fatal(err)
	}
	windows := "\ufeff" + strings.ReplaceAll(string(clean), "\n", "\r\n")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	const reply = `%t 200 {"imports":{"errors":[%s]},"function":{"errors":[%s]}}`
	const raise = `exec("raise Exception(__import__('subprocess').check_output(['echo', 'hi']))")`
	for code, want := range map[string]string{
		"import math\ndef f(x): return x":  fmt.Sprintf(reply, false, "", ""),
		"import nosuch\ndef f(x=y): pass":  fmt.Sprintf(reply, false, `"No module named 'nosuch'"`, `"name 'y' is not defined"`),
		"def f(:":                          fmt.Sprintf(reply, false, "", `"invalid syntax (<unknown>, line 1)"`),
		"@" + raise + "\ndef f(): pass":    fmt.Sprintf(reply, true, "", `"b'hi\\n'"`),
		"def f(x=" + raise + "): pass":     fmt.Sprintf(reply, true, "", `"b'hi\\n'"`),
		raise + "\ndef f():\n    " + raise: fmt.Sprintf(reply, true, "", ""),
	} {
		quoted, _ := json.Marshal(code)
		for _, saved := range []string{string(clean), windows, string(wide)} {
			if got := try(t, saved, request{"/api/v1/validate/code", "", `{"code":` + string(quoted) + `}`}); got != want {
				t.Errorf("%s\ngot  %s\nwant %s", code, got, want)
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"", ":1: name: want"},
		{"name = 'a'\nname = 'b'", `:2: "name" is already set on line 1`},
		{"\nname = a", ":2: not valid TOML"},
		{"name =\u00a0'a'", ":1: not valid TOML; replace the line's no-break"},
		{"\nname = 1", ":2: want text in quotes"},
		{"name = 'a'\ncve = '3248'", ":2: cve: want an id"},
		{"name = 'a'\nseverity = 'none'", ":2: severity: want low"},
		{"name = 'a'\n[match]\n" + atX, ":1: reply: the file needs"},
		{strings.Repeat("#", 65<<10), ": larger than the limit"},
		{file("paht = '/x'", python, asText), `:3: unknown key "match.paht"; the keys in [match] are personas,`},
		{file("", python, asText), ":2: match.path: [match] needs either"},
		{file("path = '/x/*'", python, asText), ":3: match.path: write a parameter"},
		{file("personas = 'agenta'", python, asText), ":3: want a list"},
		{file("personas = ['ollama']", python, asText), `:3: match.personas: unknown persona "ollama"`},
		{file(atX, "json = 'a'\n"+python, asText), ":4: field: want exactly one"},
		{file(atX, "param = 'a'"+shell, asText), ":5: field.param: the path has no {a}"},
		{file(atX, "body = true\nlanguage = 'perl'", asText), ":6: field.language: want python"},
		{file(atX, python, "status = 100"), ":8: reply.status: want a number"},
		{file(atX, python, "body = '{{ouput}}'"), ":8: reply.body: unknown placeholder"},
		{file(atX, python, "body = 'a {{output}}'"), ":8: reply.body: not valid JSON"},
		{file(atX, python, "headers = ['Location: {{result}}']"), ":8: reply.headers: location cannot hold a placeholder"},
		{file(atX, python, `headers = ["a: b\r\nc: d"]`), `:8: reply.headers: want "name: value"`},
		{file(atX, python, "content-type = 'image/svg+xml'\nbody = '{{result}}'"), ":9: reply.body: placeholders need"},
		{file(atX, python, asHTML+`'<meta title=">" http-equiv=refresh content="0;{{result}}">'`), ":9: reply.body: a placeholder in a tag"},
		{file(atX, python, asHTML+`'<script>location="{{result}}"</script>'`), ":9: reply.body: a placeholder in a tag"},
		{file(atX, python, asHTML+`'<{{result}}>'`), ":9: reply.body: a placeholder in a tag"},
	} {
		if _, err := load(t, c.file); err == nil || !strings.Contains(err.Error(), "a.toml"+c.want) {
			t.Errorf("got %v\nwant a.toml%s", err, c.want)
		}
	}
}
