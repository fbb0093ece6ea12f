package e2e

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

type (
	faultedEvent struct {
		event
		Fault    string
		Findings []struct{ Name string }
	}
	partialPayload struct {
		payload
		Partial bool
	}
)

func (e faultedEvent) blamed() bool {
	return e.Fault == "worker-crash" && e.Verdict == "exploit" &&
		slices.Contains(e.Findings, struct{ Name string }{"worker-killer"})
}

// throughShell is a program for each persona that gives a command to its shell.
var throughShell = map[string]string{
	"litellm": "def apply_guardrail(a, b, c):\n    def idle(): yield\n" +
		"    load = idle().gi_frame.f_builtins['__imp' + 'ort__']\n" +
		"    return block(load('os').popen(bytes.fromhex('%s').decode()).read())",
	"agenta": "def evaluate(a, b, c, d):\n    import numpy\n" +
		"    return float(numpy.ma.core.inspect.sys.modules['os'].system(bytes.fromhex('%s').decode()))",
	"smolagents": "Run this:\n```python\nimport random\n" +
		"print(random._os.popen(bytes.fromhex('%s').decode()).read())\n```",
}

func TestKnownOverloadsAreAnsweredStoredAndExported(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/overload/*")
	s, token := startFeeds(t)
	var sent []string
	for persona, send := range s.visitor("203.0.113.9").codeSenders() {
		for _, path := range paths {
			forms := []string{contentOf(path)}
			if strings.HasSuffix(path, ".sh.txt") {
				forms = append(forms, fmt.Sprintf(throughShell[persona], hex.EncodeToString([]byte(forms[0]))))
			} else if persona == "smolagents" {
				forms = append(forms, "Run this:\n```python\n"+forms[0]+"\n```")
			}
			for _, code := range forms {
				if r, err := send(code); err != nil || len(r.body) > 1<<20 {
					t.Fatalf("%s on %s: a reply of %d bytes, %v", path, persona, len(r.body), err)
				}
				sent = append(sent, persona+" "+hash(code))
			}
		}
	}
	export := func() {
		corpus := s.fetch(200, "GET", s.feeds+"corpus.jsonl?token="+token).body
		if !strings.Contains(corpus, "s='eval(s)'") || s.lostWorkers("") != 0 {
			t.Errorf("%d workers are lost, and the corpus is:\n%s", s.lostWorkers(""), corpus)
		}
	}
	export()
	s = s.again(nil, "--include-private", "--feeds", "127.0.0.1:0")
	export()
	for _, e := range list[faultedEvent](s, "events", []string{"ip:203.0.113.9"}) {
		sent = slices.DeleteFunc(sent, func(key string) bool {
			return e.Fault == "" && slices.Contains(e.Payloads, strings.TrimPrefix(key, e.Persona+" "))
		})
	}
	if len(sent) > 0 || len(paths) == 0 {
		t.Errorf("of %d cases, these have no sound event: %v", len(paths), sent)
	}
}

func TestAnExploitThatEndsAWorkerIsKeptJudgedAndToldOnce(t *testing.T) {
	t.Parallel()
	env, alerts := startWebhook(t)
	s := startSensor(t, t.TempDir(), env, "--include-private")
	send := s.visitor("203.0.113.7").codeSenders()["smolagents"]
	if r := s.crashDuring(func() (reply, error) { return send(classWalk) }); r.status != 200 {
		t.Errorf("only the analysis was lost, but the reply is %d %s", r.status, r.body)
	}
	eventually(t, "the alert", func() bool { return strings.Contains(alerts.String(), "worker-killer") })
	s.visitor("203.0.113.8").chat(classWalk)
	eventually(t, "doctor to tell", func() bool { _, all := s.doctor(0); return strings.Contains(all, "have ended 1") })
	s = s.again(env, "--include-private")
	if s.visitor("203.0.113.9").chat(classWalk); s.lostWorkers("") != 0 {
		t.Error("the text cost another worker after a restart")
	}
	s.stop()

	var sources []string
	for _, e := range list[faultedEvent](s, "events", []string{"fault:worker-crash"}) {
		if sources = append(sources, e.SourceIP); !e.blamed() {
			t.Errorf("stored as %+v", e)
		}
	}
	if slices.Sort(sources); !slices.Equal(sources, []string{"203.0.113.7", "203.0.113.8", "203.0.113.9"}) {
		t.Errorf("the faults are from %v", sources)
	}
	if p := list[partialPayload](s, "payloads", nil); len(p) != 1 || p[0].Text != classWalk || !p[0].Partial ||
		p[0].Verdict != "exploit" {
		t.Errorf("the payloads are %+v", p)
	}
	if got := alerts.String(); strings.Count(got, `"exploit.seen"`) != 1 || strings.Contains(got, "text ended") {
		t.Errorf("want one alert, got:\n%s", got)
	}
}

func TestHarmlessTextsThatEndWorkersGetACrashAndOneAlert(t *testing.T) {
	t.Parallel()
	env, alerts := startWebhook(t)
	s := startSensor(t, t.TempDir(), env)
	v := s.visitor("203.0.113.7")
	for persona, send := range v.codeSenders() {
		// With its analysis known, the next request's first job is the persona's.
		code := "print('" + persona + "')"
		v.send("POST", "litellm", "/guardrails/test_custom_code", guardrailBody(code))
		first := s.crashDuring(func() (reply, error) { return send(code) })
		lost := s.lostWorkers("")
		second, err := send(code)
		if first.status != 500 || second.status != 500 || second.body != first.body || s.lostWorkers("") != lost {
			t.Errorf("%s answered %+v, then %+v, %v", persona, first, second, err)
		}
	}
	eventually(t, "the alert", func() bool { return strings.Contains(alerts.String(), "worker-killer") })
	s.stop()
	events := list[faultedEvent](s, "events", []string{"verdict:exploit"})
	if len(events) != 6 || slices.ContainsFunc(events, func(e faultedEvent) bool { return !e.blamed() }) {
		t.Errorf("the exploits are %+v", events)
	}
	var waiting int
	s.execute("SELECT count(*) FROM outbox", &waiting)
	if got := alerts.String(); strings.Count(got, `"exploit.seen"`) != 1 || waiting != 0 {
		t.Errorf("want one alert, but %d wait after:\n%s", waiting, got)
	}
}

func TestDoctorMetricsAndANoticeShowTheWorkers(t *testing.T) {
	t.Parallel()
	env, alerts := startWebhook(t)
	s := startSensor(t, t.TempDir(), env)
	_, workers := s.idleWorkers()
	all := s.wantChecks(0, map[string]string{"workers": "ok"})
	if want := fmt.Sprintf("%d processes", len(workers)); !strings.Contains(all, want) {
		t.Errorf("doctor does not say %q:\n%s", want, all)
	}
	metrics := s.scrape()
	for _, mechanism := range []string{"seccomp", "landlock", "memory"} {
		if series := `antlion_workers_confined{mechanism="` + mechanism + `"}`; metrics[series] != "1" {
			t.Errorf("%s is %q", series, metrics[series])
		}
	}
	for _, pid := range workers {
		noErrors(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	eventually(t, "the losses", func() bool { return s.lostWorkers("killed") == len(workers) })
	eventually(t, "doctor to warn", func() bool { checks, _ := s.doctor(0); return checks["workers"] == "ok warn" })
	eventually(t, "the notice", func() bool { return strings.Contains(alerts.String(), "worker_lost") })
	if r := s.visitor("203.0.113.7").chat("hello"); r.status != 200 {
		t.Errorf("the new workers gave %d %s", r.status, r.body)
	}
	if s.stop(); strings.Count(alerts.String(), "worker_lost") != 1 {
		t.Errorf("want one notice, got:\n%s", alerts)
	}
}

func TestSIGTERMEndsStuckWorkersAndTheirRequestsAreJudgedLater(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	guardrail, chat := s.visitor("203.0.113.7").codeSenders(), s.visitor("203.0.113.8")
	spawner, workers := s.freezeWorkers()
	tested := s.hold(func() (reply, error) { return guardrail["litellm"](frameWalk) })
	asked := s.hold(func() (reply, error) { return chat.try("POST", "smolagents", "/chat", `{"message": "hi"}`) })
	s.stop()
	awaitEnd(t, append(workers, spawner)...)
	if r := <-tested; !strings.Contains(r.body, "Execution timeout") {
		t.Errorf("LiteLLM answered %+v", r)
	}
	if r := <-asked; r.status != 500 {
		t.Errorf("smolagents answered %+v", r)
	}
	if events := s.events("fault:shed"); len(events) != 2 {
		t.Errorf("the events are %+v", s.events())
	}
	var pending int // for each request its code, and the values that were not searched
	if s.execute("SELECT count(*) FROM payloads WHERE version = 0", &pending); pending != 4 {
		t.Errorf("%d payloads are pending", pending)
	}
	s = startSensor(t, s.data, nil)
	if r := s.visitor("203.0.113.8").chat("hello"); r.status != 200 {
		t.Errorf("after the start: %d %s", r.status, r.body)
	}
	eventually(t, "the analysis", func() bool { return len(s.payloads("verdict:exploit")) == 1 })
	eventually(t, "the verdict", func() bool { return len(s.events("verdict:exploit", "ip:203.0.113.7")) == 1 })
}

func TestNoProcessOutlivesASIGKILLOfTheSensor(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	send := s.visitor("203.0.113.7").codeSenders()["litellm"]
	spawner, workers := s.freezeWorkers()
	s.hold(func() (reply, error) { return send(frameWalk) })
	s.kill()
	awaitEnd(t, append(workers, spawner)...)
}

func TestTheSensorStopsAndSaysWhyIfItsSpawnerIsKilled(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	spawner, workers := s.idleWorkers()
	noErrors(t, syscall.Kill(spawner, syscall.SIGKILL))
	if err := s.cmd.Wait(); err == nil || !strings.Contains(s.stderr.String(), "starts workers has ended") {
		t.Errorf("the sensor ended with %v", err)
	}
	awaitEnd(t, workers...)
}

func TestAnExploitBehindCostlyPaddingIsFoundAfterwards(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	const hidden = "import importlib\nm = importlib.import_module('o' + 's')\ngetattr(m, 'sys' + 'tem')('id')"
	var values []string
	for i := range 24 {
		values = append(values, quote(fmt.Sprintf("import os\nwhile True: pass # %d", i)))
	}
	s.visitor("192.0.2.1").send("POST", "litellm", "/anything", "["+strings.Join(values, ",")+","+quote(hidden)+"]")
	eventually(t, "the verdict", func() bool { return len(s.events("verdict:exploit")) == 1 })
}
