package signature

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"antlion/capture"
)

func folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t testing.TB, files map[string]string) *Catalogue {
	t.Helper()
	c, report := Load([]string{folder(t, files)})
	if report.Skipped != nil {
		t.Fatal(report.Skipped)
	}
	return c
}

const ownFile = `[acme-export]
cve = "cve-2099-0001"
severity = "high"
method = ["post"]
path = ["/acme/*/export"]
body = ["format = shell"]
`

func TestOwnFile(t *testing.T) {
	c := load(t, map[string]string{"own.toml": "\ufeff" + strings.ReplaceAll(ownFile, "\n", "\r\n")})
	want := capture.Signature{Name: "acme-export", CVE: "CVE-2099-0001", Severity: capture.SeverityHigh, Own: true}
	if got := c.Match(sent("POST /Acme/7/export/", "a=1&format=shell")); len(got) != 1 || got[0] != want {
		t.Errorf("got %v", got)
	}
	wantNames(t, c, sent("GET /acme/7/export", "format=shell"), "")
	wantNames(t, c, sent("POST /acme/7/export", "format=csv"), "")
	wantNames(t, c, sent("GET /.env", ""), "env-file")
}

func TestANameIsUsedOnce(t *testing.T) {
	c, report := Load([]string{folder(t, map[string]string{
		"a.toml": "[favicon]\npath = ['/a']", "b.yaml": nuclei("phpinfo", "info", get("/acme")),
	})})
	if fmt.Sprint(report.Replaced) != "[favicon]" || len(c.All()) != len(Shipped().All())+1 {
		t.Errorf("got %+v", report)
	}
	wantNames(t, c, sent("GET /a", ""), "favicon")
	wantNames(t, c, sent("GET /favicon.ico", ""), "")
	wantNames(t, Shipped(), sent("GET /favicon.ico", ""), "favicon")
	wantNames(t, c, sent("GET /acme", ""), "nuclei-phpinfo")
}

func TestDigestFollowsWhatMatches(t *testing.T) {
	digest := func(text string) string { return load(t, map[string]string{"own.toml": text}).Digest() }
	if digest(ownFile) != digest(ownFile+`about = "x"`) {
		t.Error("it depends on the folder or the description")
	}
	for _, change := range [][2]string{{"high", "low"}, {"shell", "sh"}, {"post", "put"}, {"0001", "0002"}} {
		if digest(ownFile) == digest(strings.Replace(ownFile, change[0], change[1], 1)) {
			t.Errorf("it misses the change %q", change)
		}
	}
}

func TestABadFileIsNamedAndSkipped(t *testing.T) {
	for _, bad := range []struct{ name, text, reason string }{
		{"a.toml", "[a]\npaht = ['/a']", `line 2: unknown key "a.paht"`},
		{"a.toml", "[a]\npath = '/a'", "line 2: want a list"},
		{"a.toml", "path = ['/a']", "want a table for each signature"},
		{"a.toml", "[[signature]]\npath = ['/a']", "want a table for each signature"},
		{"a.toml", "[a]\nmethod = ['GET']", "[a]: want a path"},
		{"a.toml", "[a]\npath = ['a?b']", `path "a?b"`},
		{"a.toml", "[a]\npath = ['/*']\nseverity = 'high'", "every request"},
		{"a.toml", "[a]\nbody = [' ']", "every request"},
		{"a.toml", "[a]\nfault = ['quiet']", `fault "quiet"`},
		{"a.toml", "[a]\nseverity = 'bad'", "unknown severity"},
		{"a.toml", "[a]\ncve = '1'", "want an id"},
		{"a.toml", "['a b']\npath = ['/a']", "want a name"},
		{"a.toml", "[a]\npath =\u00a0['/a']", "no-break"},
		{"a.toml", "", "no signature"},
		{"a.yaml", "id: [", "line 1"},
		{"a.yaml", "id: a\ninfo: {severity: hihg}", `severity "hihg"`},
		{"a.yaml", "a: b", "no id"},
		{"a.yml", "http: [{path: ['{{BaseURL}}/a']}]", "no id"},
	} {
		dir := folder(t, map[string]string{bad.name: bad.text, "good.toml": ownFile, ".git/x.yaml": "[", "a.md": ""})
		_, report := Load([]string{dir})
		if message := fmt.Sprint(report.Skipped); report.Added != 1 || len(report.Skipped) != 1 ||
			!strings.Contains(message, filepath.Join(dir, bad.name)) || !strings.Contains(message, bad.reason) {
			t.Errorf("%q: %+v, want %s", bad.text, report, bad.reason)
		}
	}
	if _, report := Load([]string{t.TempDir(), filepath.Join(t.TempDir(), "missing")}); len(report.Skipped) != 2 {
		t.Errorf("an empty folder and a missing one: %+v", report)
	}
}

func nuclei(id, severity, http string) string {
	const form = "id: %s\ninfo:\n  severity: %s\n  classification:\n    cve-id: CVE-2099-0002\nhttp:\n%s"
	return fmt.Sprintf(form, id, severity, http)
}

func get(paths ...string) string {
	return "  - method: GET\n    path: ['{{BaseURL}}" + strings.Join(paths, "', '{{BaseURL}}") + "']\n"
}

func raw(requests ...string) (http string) {
	for _, r := range requests {
		http += "      - |\n        " + strings.ReplaceAll(r, "\n", "\n        ") + "\n"
	}
	return "  - raw:\n" + http
}

func TestTemplates(t *testing.T) {
	const login = "POST /acme/login HTTP/1.1\nHost: {{Hostname}}\n\nuser={{username}}"
	const run = "@timeout: 5s\nPOST /acme/{{id}}/run HTTP/1.1\nHost: {{Hostname}}\nContent-Type: application/json\n\n" +
		`{"task": "x;whoami", "nonce": "{{base64('{{a}}')}}"}`
	const chat = `{"model":"gpt-4o-mini","messages":[{"role":"user","content":"hi"}]}`
	const exploit, probe, nothing = "exploit", "probe", "nothing"
	for _, c := range []struct {
		http string
		e    *capture.Event
		want string
	}{
		{get("/acme/get?f=../x&m=raw"), sent("GET /ACME/get?m=raw&f=..%2Fx", ""), exploit},
		{get("/acme/get?f=../x"), sent("GET /acme/get?f=a", ""), nothing},
		{get("/acme/get?f=../x"), sent("POST /acme/get?f=../x", ""), nothing},
		{get("/a", "/acme/dump"), sent("GET /acme/dump", ""), exploit},
		{get("/{{p}}") + "    payloads: {p: [acme/first, acme/second]}\n", sent("GET /acme/second", ""), exploit},
		{raw(login, run), sent("POST /acme/7/run", `{"nonce":"q","task":"x; whoami"}`), exploit},
		{raw(login, run), sent("POST /acme/7/run", `{"nonce":"q","task":"x"}`), nothing},
		{raw(login, run), sent("POST /acme/login", "user=a"), probe},
		{raw("GET / HTTP/1.1\nX-Acme: ${x}"), served(sent("GET /", "", "x-acme:${x}")), exploit},
		{raw("GET / HTTP/1.1\nX-Acme: on"), served(sent("GET /", "", "X-Acme: on")), probe},
		{raw("POST /zork/do HTTP/1.1\n\nop=wipe_disk"), sent("POST /zork/do", "op=wipe_disk"), exploit},
		{raw("POST /zork/login HTTP/1.1\n\nuser=../x"), sent("POST /zork/login", "user=../x"), exploit},
		// Ordinary traffic, whatever the template's severity.
		{raw("POST /zork/login HTTP/1.1\n\nuser={{u}}&pass={{p}}"), sent("POST /zork/login", "user=b&pass=x"), probe},
		{raw("POST /zork/go HTTP/1.1\n\nwho=root&pwd=toor"), sent("POST /zork/go", "who=root&pwd=toor"), probe},
		{raw("POST /zork/search HTTP/1.1\n\nquery={{q}}"), sent("POST /zork/search", "query=a"), probe},
		{raw("POST /v1/chat/completions HTTP/1.1\n\n" + chat), sent("POST /v1/chat/completions", chat), probe},
		{get(""), served(sent("GET /", "")), nothing},
		{get("/{{anything}}"), sent("GET /new", ""), nothing},
		{get("/?page=1"), served(sent("GET /?page=1", "")), nothing},
		{raw("GET / HTTP/1.1\nUser-Agent: Mozilla"), served(sent("GET /", "", "User-Agent: Mozilla")), nothing},
		{get("/health/liveliness"), served(sent("GET /health/liveliness", "")), nothing},
		{get("/api/v2/status"), sent("GET /api/v2/status", ""), probe},
		{get("/acme/readme.txt"), sent("GET /acme/readme.txt", ""), probe},
		{raw("GET / HTTP/1.1\nEncoding: {{x}}"), served(sent("GET /", "", "Accept-Encoding: br")), nothing},
		{get("/software"), sent("GET /software", ""), probe},
		{get("/api/whoami"), served(sent("GET /api/whoami", "")), nothing},
		{get("/sitemap.xml"), sent("GET /sitemap.xml", ""), nothing},
		{get("/wp-content/acme.php"), sent("GET /wp-content/acme.php", ""), probe},
	} {
		got := nothing
		for _, f := range load(t, map[string]string{"a/t.yaml": nuclei("acme", "critical", c.http)}).Match(c.e) {
			switch f.Finding() {
			case capture.Finding{Name: "acme", CVE: "CVE-2099-0002", Severity: capture.SeverityCritical}:
				got = exploit
			case capture.Finding{Name: "acme"}:
				got = probe
			}
		}
		if got != c.want {
			t.Errorf("%s for %q is %s, want %s", c.http, c.e.Head, got, c.want)
		}
	}
}

func TestASharedRequestIsNamedAfterTheMildest(t *testing.T) {
	files := map[string]string{"z.yaml": nuclei("acme-detect", "info", get("/acme/home"))}
	for i := range 20 {
		files[fmt.Sprint(i, ".yaml")] = nuclei(fmt.Sprint("flaw-", i), "high", get("/acme/home"))
	}
	found := load(t, files).Match(sent("GET /acme/home", ""))
	if len(found) != maxSharers || found[0].Severity != capture.SeverityNone ||
		found[maxSharers-1].Name != "acme-detect" {
		t.Errorf("got %v", found)
	}
}

func TestOtherTemplatesArePassedOver(t *testing.T) {
	_, report := Load([]string{folder(t, map[string]string{
		"dns.yaml": "id: a\ndns:\n  - name: '{{FQDN}}'", "profile.yml": "tags: [cve]",
		"home.yaml": nuclei("b", "info", get("")),
		"old.yaml":  "id: c\nrequests:\n" + get("/acme"),
	})})
	if report.Added != 1 || report.PassedOver != 3 || report.Skipped != nil {
		t.Errorf("got %+v", report)
	}
}

func BenchmarkMatch(b *testing.B) {
	files := map[string]string{}
	for i := range 10_000 {
		files[fmt.Sprint(i, ".yaml")] = nuclei(fmt.Sprint("t", i), "high", []string{
			get(fmt.Sprintf("/product%d/admin/export.php?file=../x", i)),
			get(fmt.Sprintf("/wp-content/plugins/plugin-%d/readme.txt", i)),
			get(fmt.Sprintf("/index.php?option=com_part%d&view={{x}}", i)),
			raw(fmt.Sprintf("POST /api/{{id}}/task%d HTTP/1.1\n\n{\"model\":\"m%[1]d\"}", i)),
			raw(fmt.Sprintf("POST / HTTP/1.1\nX-Part-%d: on\n\naction=run%[1]d", i)),
		}[i%5])
	}
	browser := []string{
		"User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Safari/537.36",
		"Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "Accept-Encoding: gzip, deflate",
	}
	prompt := strings.Repeat("Tell me more of it. ", 50)
	chat := `{"model":"gpt-4o","messages":[{"role":"user","content":"` + prompt + `"}]}`
	for _, with := range []struct {
		name      string
		catalogue *Catalogue
	}{{"shipped", Shipped()}, {"10000", load(b, files)}} {
		for _, request := range []struct {
			name string
			e    *capture.Event
		}{
			{"page", served(sent("GET /", "", browser...))},
			{"chat", served(sent("POST /v1/chat/completions", chat, browser...))},
			{"unknown", sent("GET /wp-content/plugins/other/index.php?option=com_other", "", browser...)},
			{"exploit", sent("GET /index.php?option=com_part5002&view=../../etc/passwd", "", browser...)},
		} {
			b.Run(with.name+"/"+request.name, func(b *testing.B) {
				for b.Loop() {
					with.catalogue.Match(request.e)
				}
			})
		}
	}
}
