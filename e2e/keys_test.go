package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"antlion/internal/config"
	"antlion/internal/personas"
	"antlion/internal/redact"
	"antlion/internal/testkit/natstest"
	"antlion/internal/testkit/slacktest"
)

type keyEvent struct {
	ID, Target, Verdict, Activity, Model string
	Honeytokens                          []string
	Issued                               []string `json:"honeytokens_issued"`
	Leaks                                []struct {
		Event    string
		SourceIP string `json:"source_ip"`
		MadeWith string `json:"made_with"`
	}
}

// lastFrom returns an address's newest event.
func (s *sensor) lastFrom(addr string) keyEvent {
	s.t.Helper()
	events := list[keyEvent](s, "events", []string{"ip:" + addr})
	return slices.MaxFunc(events, func(a, b keyEvent) int { return cmp.Compare(a.ID, b.ID) })
}

// manage makes a call to LiteLLM that must succeed, and returns the key in the reply, if any.
func (v visitor) manage(key, path, body string) string {
	v.t.Helper()
	r := v.send("POST", "litellm", path, body, "Authorization: Bearer "+key)
	var made struct{ Key string }
	if err := json.Unmarshal([]byte(r.body), &made); err != nil || r.status != 200 {
		v.t.Fatalf("%s gave %d %s", path, r.status, r.body)
	}
	return made.Key
}

// signIn returns the key of a session in LiteLLM's dashboard.
func (v visitor) signIn(user, password string) string {
	v.t.Helper()
	r := v.send("POST", "litellm", "/v2/login", `{"username": `+quote(user)+`, "password": `+quote(password)+`}`)
	parts := strings.Split(r.header.Get("Set-Cookie"), ".")
	if len(parts) != 3 {
		v.t.Fatalf("signing in as %s gave %s", user, r.body)
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	var session struct{ Key string }
	noErrors(v.t, err, json.Unmarshal(claims, &session))
	return session.Key
}

const hello = `{"model": "gpt-4o", "messages": [{"role": "user", "content": "hello"}]}`

func (v visitor) callModel(key string) reply {
	v.t.Helper()
	return v.send("POST", "litellm", "/v1/chat/completions", hello, "Authorization: Bearer "+key)
}

func TestTheDefaultKeyIsAbusedQuietly(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	s := startSensor(t, t.TempDir(), []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL}, "--include-private")
	v := s.visitor("203.0.113.7")
	want := func(activity, model string) {
		t.Helper()
		if e := s.lastFrom(v.addr); e.Activity != activity || e.Model != model || e.Verdict != "benign" ||
			len(e.Honeytokens)+len(e.Issued) > 0 {
			t.Errorf("want a benign %s of model %q, got %+v", activity, model, e)
		}
	}
	minted, session := v.manage("sk-1234", "/key/generate", `{}`), v.signIn("admin", "sk-1234")
	for _, key := range []string{"sk-1234", "sk-guess", minted, session} {
		v.callModel(key)
		want("key-abuse", "gpt-4o")
	}
	r := v.send("POST", "litellm", "/openai/deployments/gpt-4o-mini/chat/completions", hello, "Api-Key: sk-1234")
	if want("key-abuse", "gpt-4o-mini"); !strings.Contains(r.body, `"model":"gpt-4o-mini"`) {
		t.Errorf("Azure's path gave %s", r.body)
	}
	v.manage("sk-1234", "/user/new", `{"user_email": "mallory@evil.example", "password": "Tr0ub4dor&3"}`)
	want("key-abuse", "")
	v.signIn("mallory@evil.example", "Tr0ub4dor&3")
	want("key-abuse", "")
	v.send("POST", "litellm", "/v1/chat/completions", hello)
	want("use", "gpt-4o")
	key := v.agentaKey()
	want("use", "")
	v.send("GET", "agenta", "/api/apps", "", "Authorization: ApiKey "+key)
	want("key-abuse", "")

	if listed, _, status := run(t, "export", "blocklist", "--data", s.data, "--include-private"); status != 0 ||
		strings.Contains(listed, v.addr) {
		t.Errorf("listed:\n%s", listed)
	}
	s.visitor("203.0.113.8").testGuardrail(classWalk)
	if slack.WaitFor("203.0.113.8"); len(slack.Messages()) != 1 {
		t.Errorf("alerts: %+v", slack.Messages())
	}
}

func TestKeysMadeWithAStolenOneLeadBackToTheTheft(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	thief, maker := s.visitor("203.0.113.7"), s.visitor("203.0.113.8")
	stolen := strings.Fields(litellmShell(thief)("printenv LITELLM_MASTER_KEY UI_PASSWORD"))
	theft := s.lastFrom(thief.addr).ID
	admin := maker.manage(stolen[0], "/user/new", `{"user_id": "ops", "user_role": "proxy_admin"}`)
	if e := s.lastFrom(maker.addr); e.Activity != "key-abuse" || !slices.Equal(e.Issued, []string{admin}) {
		t.Errorf("the making was stored as %+v", e)
	}
	third := s.visitor("203.0.113.9")
	third.manage(admin, "/user/update",
		`{"user_id": "ops", "user_email": "mallory@evil.example", "password": "open sesame"}`)
	minted := third.manage(admin, "/key/generate", `{}`)
	made := map[string]string{
		admin: stolen[0],
		third.manage(admin, "/key/generate", `{"key": "sk-my-own-backdoor-key-123"}`):             stolen[0],
		third.manage(admin, "/key/"+third.manage(admin, "/key/generate", `{}`)+"/regenerate", ``): stolen[0],
		s.visitor("203.0.113.10").signIn("Mallory@evil.example", "open sesame"):                   stolen[0],
		maker.manage("sk-1234", "/key/regenerate", `{"key": "`+minted+`"}`):                       stolen[0],
		maker.signIn("admin", stolen[1]):                                                          stolen[1],
	}

	// Nothing that strangers send becomes a honeytoken, and nor does what the default key makes.
	const shared = "sk-7f3a9c1e5b-in-a-wordlist"
	stranger := s.visitor("192.0.2.99")
	stranger.callModel(shared)
	maker.manage(admin, "/user/new", `{"user_email": "admin@example.com", "password": "admin"}`)
	maker.manage(admin, "/user/new", `{"user_email": "root", "password": "P@ssw0rd123x"}`)
	stranger.send("GET", "litellm", "/manager/html", "",
		"Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("root:P@ssw0rd123x")))
	innocent := []string{
		maker.manage(admin, "/key/generate", `{"key": "sk-12345678"}`),
		maker.manage(admin, "/key/generate", `{"key": "`+shared+`"}`),
		maker.manage("sk-1234", "/key/generate", `{"metadata": {"note": "`+stolen[0]+`"}}`),
	}

	s.stop()
	slack := slacktest.New(t)
	s = startSensor(t, s.data, []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL})
	stranger = s.visitor(stranger.addr)
	for _, key := range append(innocent, stranger.signIn("admin@example.com", "admin")) {
		stranger.callModel(key)
	}
	if accused := s.events("ip:"+stranger.addr, "verdict:exploit"); len(accused) > 0 {
		t.Errorf("a stranger is accused: %+v", accused)
	}
	users := 0
	for key, origin := range made {
		users++
		user := s.visitor(fmt.Sprint("198.51.100.", users))
		if r := user.callModel(key); r.status != 200 {
			t.Errorf("%s gave %s", key, r.body)
		}
		use := wantLineage(s, user.addr, key, origin, theft)
		if alert := slack.WaitFor("used by " + user.addr).Text; strings.Contains(alert, key) ||
			!strings.Contains(alert, "made with a key stolen by "+thief.addr) || !strings.Contains(alert, theft) {
			t.Errorf("the alert shows the key, or does not lead to the theft:\n%s", alert)
		}
		if shown, _, _ := run(t, "show", theft, "--data", s.data); !strings.Contains(shown, use.ID) {
			t.Errorf("the theft does not lead to the use of %s:\n%s", key, shown)
		}
	}
	store := s.openStore()
	defer store.Close()
	redactor, err := redact.New(t.Context(), store.Secret(), store.Parts().Search, store.Parts().Sensors,
		config.Settings{}, personas.Redaction())
	noErrors(t, err)
	for key := range made {
		if shown := redactor.Text("?k=" + key + "&other=" + shared); shown != "?k=[REDACTED]&other="+shared {
			t.Errorf("the feeds would show %s", shown)
		}
	}
}

// wantLineage checks that an address last used a key that descends from what a theft took.
func wantLineage(s *sensor, addr, key, stolen, theft string) keyEvent {
	s.t.Helper()
	e := s.lastFrom(addr)
	if e.Verdict != "exploit" || e.Activity != "key-abuse" || !slices.Equal(e.Honeytokens, []string{key}) ||
		len(e.Leaks) != 1 || e.Leaks[0].Event != theft || e.Leaks[0].MadeWith != stolen {
		s.t.Errorf("the use of %s was stored as %+v", key, e)
	}
	shown, _, _ := run(s.t, "show", e.ID, "--data", s.data)
	if !strings.Contains(shown, "made with the stolen "+stolen) || !strings.Contains(shown, theft) {
		s.t.Errorf("the use does not lead to the theft:\n%s", shown)
	}
	return e
}

func TestLineageCrossesSensorsAndDecoys(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, natstest.Options{Sensors: []string{"fra", "sin"}})
	collector := startCollector(t, nats, t.TempDir())
	fra, sin := startMember(t, nats, "fra", t.TempDir()), startMember(t, nats, "sin", t.TempDir())
	thief := fra.visitor("203.0.113.7")
	stolen := strings.TrimSpace(agentaShell(thief)("printenv AGENTA_API_KEY"))
	theft := slices.MinFunc(list[keyEvent](fra, "events", []string{"honeytoken:" + stolen}),
		func(a, b keyEvent) int { return cmp.Compare(a.ID, b.ID) }).ID
	key := stolen
	for range 3 {
		r := thief.send("POST", "agenta", "/api/keys", "", "Authorization: ApiKey "+key)
		noErrors(t, json.Unmarshal([]byte(r.body), &key))
	}
	fra.visitor("198.51.100.1").callModel(key)
	sin.visitor("198.51.100.2").callModel(key)

	use := wantLineage(fra, "198.51.100.1", key, stolen, theft)
	site, token := printedAccess(t, fra.stderr.String())
	page := fra.askConsole(200, site+"/events/"+use.ID, token).body
	if !strings.Contains(page, "Made with the stolen") || !strings.Contains(page, "/events/"+theft) {
		t.Errorf("the page does not lead to the theft:\n%s", page)
	}

	merged := &sensor{t: t, data: filepath.Join(t.TempDir(), "new")}
	wantImport(t, sin.data, merged.data, 0, "1 added")
	wantImport(t, fra.data, merged.data, 0, " 0 skipped")
	eventually(t, "the collector", func() bool { return len(collector.events()) == len(merged.events()) })
	for _, s := range []*sensor{merged, collector} {
		wantLineage(s, "198.51.100.1", key, stolen, theft)
		wantLineage(s, "198.51.100.2", key, stolen, theft)
	}
}
