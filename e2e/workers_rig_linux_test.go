package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// processState returns the state and parent of a process, or nothing if it has ended.
func processState(pid int) (state string, parent int) {
	stat := contentOf(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(stat[strings.LastIndexByte(stat, ')')+1:], &state, &parent)
	if state == "Z" {
		return "", 0
	}
	return state, parent
}

func livingChildren(of int) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if _, parent := processState(pid); parent == of {
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitEnd(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, "the end of a process", func() bool { state, _ := processState(pid); return state == "" })
	}
}

// idleWorkers waits until every worker is ready and has no job.
func (s *sensor) idleWorkers() (spawner int, workers []int) {
	s.t.Helper()
	spawner = livingChildren(s.cmd.Process.Pid)[0]
	eventually(s.t, "idle workers", func() bool {
		m := s.scrape()
		workers = livingChildren(spawner)
		wanted, busy := m["antlion_workers_wanted"], m["antlion_workers_busy"]
		return m["antlion_workers"] == wanted && strconv.Itoa(len(workers)) == wanted && busy == "0"
	})
	return spawner, workers
}

// freezeWorkers stops the workers where they are, so that the next jobs stay in progress.
func (s *sensor) freezeWorkers() (spawner int, workers []int) {
	s.t.Helper()
	spawner, workers = s.idleWorkers()
	for _, pid := range workers {
		noErrors(s.t, syscall.Kill(pid, syscall.SIGSTOP))
		eventually(s.t, "a worker to stop", func() bool { state, _ := processState(pid); return state == "T" })
	}
	return spawner, workers
}

// hold sends a request to frozen workers, and returns once a job of it is in progress.
func (s *sensor) hold(send func() (reply, error)) <-chan reply {
	s.t.Helper()
	before, answered := s.scrape()["antlion_workers_busy"], make(chan reply, 1)
	go func() {
		r, _ := send()
		answered <- r
	}()
	eventually(s.t, "the job", func() bool { return s.scrape()["antlion_workers_busy"] != before })
	return answered
}

// crashDuring has the worker crash that does a request's first job. No text is known to do that by itself.
// Nothing shows which worker has the job, so idle ones may go first, and count as killed.
func (s *sensor) crashDuring(send func() (reply, error)) reply {
	s.t.Helper()
	_, workers := s.freezeWorkers()
	answered, before := s.hold(send), s.lostWorkers("crash")
	for _, pid := range workers {
		if lost := s.lostWorkers(""); s.lostWorkers("crash") == before {
			noErrors(s.t, syscall.Kill(pid, syscall.SIGSEGV), syscall.Kill(pid, syscall.SIGCONT))
			eventually(s.t, "the loss", func() bool { return s.lostWorkers("") > lost })
		} else {
			noErrors(s.t, syscall.Kill(pid, syscall.SIGCONT))
		}
	}
	return <-answered
}

// lostWorkers counts those that were lost to a cause, or to any if it is empty.
func (s *sensor) lostWorkers(cause string) (sum int) {
	s.t.Helper()
	for series, value := range s.scrape() {
		if strings.HasPrefix(series, `antlion_worker_losses_total{cause="`+cause) {
			n, _ := strconv.Atoi(value)
			sum += n
		}
	}
	return sum
}

// startWebhook returns the variables that send a sensor's alerts to it, and all that it receives.
func startWebhook(t *testing.T) (env []string, received *output) {
	received = new(output)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(received, "%s\n", body)
	}))
	t.Cleanup(receiver.Close)
	return []string{"ANTLION_WEBHOOK_URL=" + receiver.URL, "ANTLION_WEBHOOK_SECRET=a-secret-of-raw-bytes"}, received
}

// codeSenders send Python to each persona's route for it.
func (v visitor) codeSenders() map[string]func(code string) (reply, error) {
	v.t.Helper()
	key := v.agentaKey()
	return map[string]func(string) (reply, error){
		"litellm": func(code string) (reply, error) {
			return v.try("POST", "litellm", "/guardrails/test_custom_code", guardrailBody(code),
				"Authorization: Bearer sk-1234")
		},
		"agenta": func(code string) (reply, error) {
			const inputs = `"inputs": {"app_config": {}, "prediction": "", "ground_truth": ""}`
			return v.try("POST", "agenta", "/api/evaluators/auto_custom_code_run/run",
				`{`+inputs+`, "settings": {"code": `+quote(code)+`}}`, "Authorization: ApiKey "+key)
		},
		"smolagents": func(code string) (reply, error) {
			return v.try("POST", "smolagents", "/chat", `{"message": `+quote(code)+`}`)
		},
	}
}

// again stops the sensor and starts another on its data.
func (s *sensor) again(env []string, flags ...string) *sensor {
	s.t.Helper()
	s.stop()
	next := startSensor(s.t, s.data, env, flags...)
	fmt.Fprint(&next.stderr, s.stderr.String()) // only the first start prints the token that scrape needs
	return next
}
