package console

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/testkit/workertest"
	"antlion/internal/worker"
)

func TestClassifyReadsAFileSavedAsUTF16(t *testing.T) {
	s := newSite(t)
	const code = "import os\nos.system('id')\n"
	saved := "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(code, "\n", "\r\n"), ""), "\x00") + "\x00"
	got := s.wantStatus(http.StatusOK, s.read, http.MethodPost, apiRoot+"/classify", "text="+url.QueryEscape(saved)).body
	if !strings.Contains(got, capture.HashOf(code).String()) || !strings.Contains(got, `"verdict":"exploit"`) {
		t.Errorf("got %s", got)
	}
	s.wantStatus(http.StatusBadRequest, s.read, http.MethodPost, apiRoot+"/classify", "text="+url.QueryEscape(saved+"x"))
}

func TestClassifySaysThatATextEndedItsWorker(t *testing.T) {
	const killer = "print('harmless to the scan')"
	s := newSite(t)
	shelf := s.store.State(worker.ShelfName)
	workertest.Condemn(t, shelf, killer)
	workertest.Start(t, shelf)
	for path, want := range map[string]string{
		apiRoot + "/classify": `"worker_lost":"analyze: the worker was lost (stack)`,
		"/classify":           "do not take it for harmless",
	} {
		got := s.wantStatus(http.StatusOK, s.read, http.MethodPost, path, "text="+url.QueryEscape(killer)).body
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestWithoutWorkersPagesArePlainAndClassifyRefuses(t *testing.T) {
	const code = "import os\nos.system('id')\nx = 1 < 2"
	s := newSite(t)
	s.save(code)
	path := "/payloads/" + capture.HashOf(code).String()
	s.page(path, `class="tok-number"`)
	workertest.Start(t, s.store.State(worker.ShelfName)).Stop()
	if page := s.page(path, "<code>x = 1 &lt; 2</code>", "<mark"); strings.Contains(page, "tok-number") {
		t.Errorf("got %s", page)
	}
	s.wantStatus(http.StatusServiceUnavailable, s.read, http.MethodPost, apiRoot+"/classify", "text=x")
}

func TestClassifyReadsATextAsTheCommandDoes(t *testing.T) {
	s := newSite(t)
	const export = `[{"name": "sum", "settings_values": {"code": "x = 1"}},` + "\r\n" +
		`{"name": "odd", "settings_values": {"code": "import os\nos.system('id')"}}]`
	for text, want := range map[string]string{
		export: `"line":2,"entry":"odd"`,
		"# coding: utf-7\r\n#+AAo-import os+AAo-os.system('id')": `"commands":["id"]`,
	} {
		form := "text=" + url.QueryEscape(text)
		got := s.wantStatus(http.StatusOK, s.read, http.MethodPost, apiRoot+"/classify", form).body
		var pasted pastedText
		s.check(json.Unmarshal([]byte(got), &pasted))
		if pasted.Verdict != capture.Exploit || !strings.Contains(got, want) {
			t.Errorf("%q: got %s", text, got)
		}
		page := s.wantStatus(http.StatusOK, s.read, http.MethodPost, "/classify", form).body
		if !strings.Contains(page, "Verdict: exploit") {
			t.Errorf("%q: got %s", text, page)
		}
	}
	cut := "text=" + url.QueryEscape(export[:60])
	s.wantStatus(http.StatusBadRequest, s.read, http.MethodPost, apiRoot+"/classify", cut)
}
