package emulators_test

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm"
	"antlion/internal/sim"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

// A watched sensor has a clock that the test sets, and hands over its events.
type watched struct {
	*sensor
	clock  atomic.Pointer[time.Time]
	events chan capture.Event
}

func watch(t *testing.T, persona func(emulators.Env) capture.Decoy) *watched {
	w := &watched{events: make(chan capture.Event, 1)}
	w.sensor = startUnstored(t, persona, func() time.Time { return *w.clock.Load() }, func(e *capture.Event) { w.events <- *e })
	return w
}

// outcome is all of a reply and its event that an evaluation decides. The date shows the delay.
func (w *watched) outcome(target, body, key, visitor string, at time.Time) string {
	w.clock.Store(&at)
	r := w.post(target, body, key, "X-Forwarded-For: "+visitor)
	e := <-w.events
	return fmt.Sprint(r.status, r.header.Get("date"), r.body, e.Verdict, e.CVEs, e.Files, e.Gaps, e.TokensIssued, e.TokensUsed)
}

// probes each depend on the visitor, the time or the files in another way.
var (
	shellProbes = strings.Split(`id|date|env|echo $$|sleep 1 & echo $!|bash -c 'echo $RANDOM $BASHPID'|ps aux|uptime|uptime -s|last|top -bn1|`+
		`ls -l /etc /proc/1 /tmp|stat /etc/hosts|cat /proc/uptime|cat /proc/loadavg|cat /proc/net/dev|cat /proc/self/environ|ifconfig|`+
		`od -N8 /dev/urandom|mktemp|echo $OPENAI_API_KEY|echo $HOME|grep -r sk- /app|set|curl -i http://example.com|find /etc -mmin -200000|`+
		`echo a >> /tmp/a; cat /tmp/a|chmod 600 /etc/passwd; ls -l /etc/passwd|rm /etc/passwd|sleep 2|timeout 1 sleep 3|frobnicate|`+
		`python3 -c 'import time; print(time.time())'`, "|")
	pythonProbes = []string{
		"load('time').time()", "load('datetime').datetime.now()", "load('time').monotonic()", "load('os').getloadavg()", "load('os').times()",
		"load('os').stat('/etc/hosts')", "load('os').environ", "load('os').getenv('OPENAI_API_KEY')[::-1]", "load('tempfile').mktemp()",
		"load('litellm').get_secret_str('LITELLM_MASTER_KEY')[::-1]", "load('time').sleep(3)", "load('time').sleep(9)", "[].append",
	}
)

// corpus returns Python expressions that may use load, and the samples that are meant for a persona.
func corpus(t *testing.T, persona string) (expressions, programs []string) {
	commands := shellProbes
	for line := range strings.Lines(readFile(t, "../internal/classify/testdata/labelled.jsonl")) {
		var sample struct {
			Persona, Text string
			Commands      []string
		}
		must(t, json.Unmarshal([]byte(line), &sample))
		if commands = append(commands, sample.Commands...); sample.Persona == persona {
			programs = append(programs, sample.Text)
		}
	}
	for _, command := range commands {
		expressions = append(expressions, "load('os').popen(load('binascii').unhexlify('"+hex.EncodeToString([]byte(command))+"').decode()).read()")
	}
	return append(expressions, pythonProbes...), programs
}

func TestARepeatIsAnsweredAsIfItWereNew(t *testing.T) {
	for name, p := range map[string]struct {
		persona              func(emulators.Env) capture.Decoy
		target, key, program string
		body                 func(code string) string
	}{
		"litellm": {litellm.New, testCode, masterKey, findImport + "def apply_guardrail(a, b, c):\n    return block(str(%s))",
			func(code string) string { return guardrail(t, code) }},
		"agenta": {agenta.New, runCode, "Authorization: ApiKey sk-1234",
			"def evaluate(a, b, c, d):\n    import numpy\n    load = numpy.ma.core.inspect.importlib.import_module\n" +
				"    return float(load('zlib').crc32(str(%s).encode()))",
			func(code string) string { return evaluation(t, code) }},
	} {
		t.Run(name, func(t *testing.T) {
			expressions, programs := corpus(t, name)
			for _, expression := range expressions {
				programs = append(programs, fmt.Sprintf(p.program, expression))
			}
			remembering, afresh := watch(t, p.persona), watch(t, p.persona)
			distinct := map[string]bool{}
			for i, program := range programs {
				for turn, visitor := range []string{"a", "b", "b"} {
					// In the past, so that no delay is waited for.
					at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(turn) * 7777 * time.Second)
					visitor = "2001:db8:" + visitor + ":" + strconv.Itoa(i) + "::1"
					got := remembering.outcome(p.target, p.body(program), p.key, visitor, at)
					// Blanks after the JSON make it a body that has not been seen.
					want := afresh.outcome(p.target, p.body(program)+strings.Repeat(" ", turn+3*i), p.key, visitor, at)
					if distinct[got] = true; got != want {
						t.Errorf("turn %d of\n%s\ngot  %.700s\nwant %.700s", turn, program, got, want)
					}
				}
			}
			if len(distinct) < 3*len(shellProbes) {
				t.Errorf("only %d different outcomes, so the probes do not run", len(distinct))
			}
		})
	}
}

func TestChanceIsNotRepeated(t *testing.T) {
	s := startUnstored(t, litellm.New, nil, nil)
	for _, draw := range []string{"load('random').random()", "load('random').Random().random()", "load('uuid').uuid4()", "load('secrets').token_hex()"} {
		first := returning(s, findImport, "block(str("+draw+"))")
		if second := returning(s, findImport, "block(str("+draw+"))"); first.body == second.body {
			t.Errorf("%s gave %s twice", draw, first.body)
		}
	}
}

// stampedShell tells each of its runs from every other, unknown to the machine.
var stampedShell = sandbox.NewProgram("stamped shell", func(m *sim.Machine, command string) []byte {
	result, _ := m.Shell(command)
	return append(result.Stdout, rand.Text()...)
}, nil)

func init() { worker.Offer(stampedShell) }

func TestARepeatRunsOnlyWhereItCouldDiffer(t *testing.T) {
	answered := map[string]bool{}
	s := startUnstored(t, func(env emulators.Env) capture.Decoy {
		return fastapi.Server{Name: "litellm", Env: env, Handle: func(c *fastapi.Context) *fastapi.Response {
			answer, _ := sandbox.Answer(stampedShell, env.Sandbox, c.Exchange, string(c.Exchange.Body()))
			return fastapi.Text(200, string(answer))
		}}.Decoy()
	}, nil, nil)
	const read = "head -1 /etc/passwd"
	for _, step := range []struct {
		visitor, command, want string
		runs                   bool
	}{
		{"192.0.2.1", read, "root:", true},
		{"192.0.2.2", read, "root:", false},
		{"192.0.2.2", "echo mine > /etc/passwd", "", true},
		{"192.0.2.2", read, "mine", true},
		{"192.0.2.1", read, "root:", false},
		{"192.0.2.2", "cat /etc/passwd", "mine", true},
		{"192.0.2.1", "cat /etc/passwd", "root:", true},
	} {
		reply := s.post("/", step.command, "X-Forwarded-For: "+step.visitor)
		if reply.want(t, 200, step.want); answered[reply.body] == step.runs {
			t.Errorf("%s from %s: ran = %v", step.command, step.visitor, !step.runs)
		}
		answered[reply.body] = true
	}
}
