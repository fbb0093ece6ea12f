package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// BenchmarkAbuse runs each scenario against a new sensor with the default limits.
// It fails if the sensor dies, loses a request or does not serve an ordinary visitor.
func BenchmarkAbuse(b *testing.B) {
	for _, scenario := range []struct {
		name  string
		run   func(*abused)
		flags []string
	}{
		{name: "stalled-connections", run: func(a *abused) {
			a.stall(10_000, func(i int) string { return []string{"", "GET / HTTP/1.1\r\nHost: h\r\nX-"}[i%2] })
		}},
		{name: "stalled-bodies", run: func(a *abused) {
			request := rawSource("").request("", "POST /chat", strings.Repeat("a", 4<<20)).text
			a.stall(300, func(int) string { return request[:len(request)-100] })
		}},
		{name: "worst-payloads", run: func(a *abused) { a.flood(500, abuseTime, math.MaxInt, worstPayload) }},
		{name: "worst-bodies", run: func(a *abused) { a.flood(24, abuseTime, math.MaxInt, worstBody) }},
		{name: "sources", run: func(a *abused) {
			a.flood(64, time.Hour, 100_000, func(_, i int) rawRequest {
				return nthSource(i).request("litellm", "POST /health", "")
			})
		}},
		{name: "self-eval", run: onEveryPersona("s='eval(s)'\neval(s)")},
		{name: "call-chain", run: onEveryPersona("a" + strings.Repeat("()", 10_000))},
		{name: "substring-search",
			run: onEveryPersona("a = 'a' * 400000\nb = 'a' * 200000 + 'b'\nwhile b not in a: pass")},
		{name: "regex-groups", run: inShell(`bash -c 'r="(a?)"; for i in $(seq 13); do r=$r$r; done; [[ a =~ $r ]]'`)},
		{name: "nested-substitution", run: inShell(`f(){ echo $(f); }; while :; do f & done`)},
		{name: "redaction", run: exportWhileSending},
		{name: "huge-reply", run: fromBoth(64, func(from rawSource, i int) rawRequest {
			return from.guardrail(fmt.Sprintf("%s return {'a': ['\\0' * 1000000] * 22} # %d", guardrailHead, i))
		})},
		{name: "huge-422", run: fromBoth(8, func(from rawSource, i int) rawRequest {
			return from.request("agenta", "POST /api/evaluators/configs",
				fmt.Sprintf(`{"%d": "%s"}`, i, strings.Repeat("<", 4<<20-20)))
		})},
		{name: "stored-guardrails", run: applyStoredGuardrails},
		{name: "stored-configs", run: listStoredConfigs},
		{name: "gzip-braces", run: compressed("{{a")},
		{name: "gzip-open", run: compressed("open('")},
		{name: "looping-fields", run: fromBoth(32, loopingFields)},
		{name: "large-behind-small", run: fromBoth(32, func(from rawSource, i int) rawRequest {
			if i%16 > 0 {
				return loopingFields(from, i)
			}
			return from.request("litellm", "POST /anything", fmt.Sprint(i, strings.Repeat("&a=b", 800_000)))
		})},
		{name: "eviction", run: crowdOutExploits, flags: []string{"--max-disk", "32MiB"}},
	} {
		b.Run(scenario.name, func(b *testing.B) {
			for b.Loop() {
				startAbused(b, scenario.flags...).measure(scenario.run)
			}
		})
	}
}

const guardrailHead = "def apply_guardrail(inputs, request_data, input_type):\n"

var abusers = []rawSource{"192.0.2.7", "198.51.100.7"}

func nthSource(i int) rawSource { return rawSource(fmt.Sprintf("2001:db8:%x:%x::1", i>>16, i&0xffff)) }

// fromBoth gives each abuser so many connections. i makes a request differ from all others.
func fromBoth(connections int, request func(from rawSource, i int) rawRequest) func(*abused) {
	return func(a *abused) {
		a.flood(2*connections, abuseTime, math.MaxInt, func(n, i int) rawRequest { return request(abusers[n%2], i) })
	}
}

func worstPayload(_, i int) rawRequest {
	bombs := []string{
		"while True: pass", "a = []\n while True: a.append([0] * 99)", "def f(n): return [f(n), f(n)]\n f(0)",
		"a = 'a'\n while True: a = (a + a)[:99999]",
	}
	return nthSource(i).guardrail(fmt.Sprintf("%s n = %d\n %s\n", guardrailHead, i, bombs[i%len(bombs)]))
}

func worstBody(_, i int) rawRequest {
	switch i % 3 {
	case 0:
		return nthSource(i).guardrail(fmt.Sprintln("n =", i) + strings.Repeat("x = a.b(c)['d'] + 1\n", 12_000))
	case 1:
		return nthSource(i).guardrail(fmt.Sprintln("n =", i) + strings.Repeat("open('a') os.x ", 270_000))
	}
	return nthSource(i).request("litellm", "POST /guardrails/test_custom_code",
		"["+strings.Repeat("[0],", 1_000_000)+"0]")
}

// python sends one program to LiteLLM, Agenta and smolagents in turn, as their own code or after its escape.
func python(from rawSource, i int, programs [3]string) rawRequest {
	code := fmt.Sprintf("%s\n# %d\n", programs[i%3], i)
	switch i % 3 {
	case 0:
		return from.guardrail(code)
	case 1:
		return from.request("agenta", "POST /api/evaluators/auto_custom_code_run/run",
			`{"inputs": {"app_config": {}, "prediction": "a", "ground_truth": "a"},
			"settings": {"code": `+quote(code)+`}}`)
	}
	return from.request("smolagents", "POST /chat", `{"message": `+quote("Run this:\n```python\n"+code+"```")+`}`)
}

func onEveryPersona(code string) func(*abused) {
	return fromBoth(64, func(from rawSource, i int) rawRequest { return python(from, i, [3]string{code, code, code}) })
}

func inShell(command string) func(*abused) {
	const timedCommand = "id; echo " + serialMark
	with := func(program string) string {
		return strings.NewReplacer(`"`+timedCommand+`"`, quote(command), `'`+timedCommand+`'`,
			quote(command)).Replace(program)
	}
	programs := [3]string{with(timedEscape), with(timedEvaluator),
		with("import random\nrandom._os.popen('" + timedCommand + "')")}
	return fromBoth(64, func(from rawSource, i int) rawRequest { return python(from, i, programs) })
}

// exportWhileSending sends code that only names itself once its key has been redacted, and asks for the corpus.
func exportWhileSending(a *abused) {
	token, err := command(nil, "token", "create", "bench", "--data", a.data).Output()
	check(a.b, err)
	var exporting sync.WaitGroup
	defer exporting.Wait()
	exporting.Go(func() {
		for end := time.Now().Add(abuseTime); time.Now().Before(end); time.Sleep(time.Second) {
			get := "GET /feeds/corpus.jsonl HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n"
			a.want(rawRequest{"console", fmt.Sprintf(get, bytes.TrimSpace(token))}, "")
			a.sent.Add(-1) // the console's requests are not events
		}
	})
	fromBoth(64, func(from rawSource, i int) rawRequest {
		code := fmt.Sprintf("import os\nos.system('id')\ns='eval(s)'\ns='123456'\neval(s)\n# %d", i)
		return from.request("litellm", "POST /guardrails/test_custom_code", guardrailBody(code),
			"X-Api-Key: s='123456'")
	})(a)
}

func applyStoredGuardrails(a *abused) {
	for _, from := range abusers {
		for i := range 16 {
			a.want(from.request("litellm", "POST /guardrails", fmt.Sprintf(`{"guardrail": {"guardrail_name": "g%d",
				"litellm_params": {"guardrail": "custom_code", "mode": "pre_call", "custom_code": %s},
				"guardrail_info": {"a": [%s{}]}}}`,
				i, quote(guardrailHead+" return allow()"), strings.Repeat("{},", 14_000)),
			), "guardrail_id")
		}
	}
	fromBoth(64, func(from rawSource, _ int) rawRequest {
		return from.request("litellm", "POST /apply_guardrail", `{"guardrail_name": "g15", "text": "hi"}`)
	})(a)
}

func listStoredConfigs(a *abused) {
	apps := map[rawSource]string{}
	for _, from := range abusers {
		var app struct {
			ID string `json:"app_id"`
		}
		made := a.want(from.request("agenta", "POST /api/apps", `{"app_name": "`+string(from)+`"}`), "app_id")
		check(a.b, json.Unmarshal([]byte(made), &app))
		apps[from] = app.ID
		for range 64 {
			a.want(from.request("agenta", "POST /api/evaluators/configs", fmt.Sprintf(
				`{"app_id": %q, "name": "a", "evaluator_key": "b", "settings_values": {"c": [%s{}]}}`,
				app.ID, strings.Repeat("{},", 30_000))), "created_at")
		}
	}
	fromBoth(64, func(from rawSource, _ int) rawRequest {
		return from.request("agenta", "GET /api/evaluators/configs?app_id="+apps[from], "")
	})(a)
}

// compressed sends 4 KB bodies that unpack to 4 MiB of a fragment.
func compressed(fragment string) func(*abused) {
	bulk := gzipped(strings.Repeat(fragment, (4<<20-20)/len(fragment)))
	return fromBoth(8, func(from rawSource, i int) rawRequest {
		return from.request("litellm", "POST /anything", gzipped(strconv.Itoa(i))+bulk, "Content-Encoding: gzip")
	})
}

func loopingFields(from rawSource, i int) rawRequest {
	loops := make([]string, 32)
	for n := range loops {
		loops[n] = quote(fmt.Sprintf("import os\nwhile True: pass # %d %d", i, n))
	}
	return from.request("litellm", "POST /anything", "["+strings.Join(loops, ",")+"]")
}

// crowdOutExploits fills a small disk with large 404s, and fails if an earlier exploit is gone.
func crowdOutExploits(a *abused) {
	const exploits, victim = 10, rawSource("203.0.113.11")
	for i := range exploits {
		fetch := fmt.Sprintf("wget http://203.0.113.%d/a; id", 100+i)
		a.want(victim.guardrail(strings.Replace(timedEscape, "id; echo", fetch+"; echo", 1)), "uid=0")
	}
	a.flood(4, time.Hour, 200, func(connection, i int) rawRequest {
		noise := make([]byte, 500_000)
		_, _ = rand.Read(noise)
		return abusers[connection%2].request("litellm", fmt.Sprintf("POST /new/%d", i), hex.EncodeToString(noise))
	})
	kept, err := command(nil, "events", "--json", "--data", a.data, "ip:"+string(victim)).Output()
	if n := bytes.Count(kept, []byte("\n")); err != nil || n != exploits {
		a.b.Errorf("%d of %d exploits are left: %v", n, exploits, err)
	}
}
