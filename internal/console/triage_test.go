package console

import (
	"bytes"
	"html/template"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"antlion/internal/store/triage"
)

func TestTriageThroughFormsAndAPI(t *testing.T) {
	s := newSite(t)
	hash := s.save("import os\nos.system('id')").Submissions[0].Payload.Hash.String()
	s.page("/triage", "No saved searches", "No address lists", "Nothing yet")
	about := "kind=payload&subject=" + hash
	for _, c := range []struct {
		token, path, body string
		status            int
	}{
		{s.admin, "/triage/tag", about + "&value=miner", http.StatusSeeOther},
		{s.admin, "/triage/note", about + "&value=<b>seen</b>", http.StatusSeeOther},
		{s.admin, "/api/v1/triage/override", about + "&value=harmless&reason=ours", http.StatusOK},
		{s.admin, "/api/v1/triage/save", `{"name": "Miners", "q": "tag:miner"}`, http.StatusOK},
		{s.admin, "/api/v1/triage/labels/load", `{"label": "testers", "addresses": "203.0.113.0/24 # lab"}`, http.StatusOK},
		{s.admin, "/api/v1/triage/undo", `{"id": 1}`, http.StatusOK},
		{s.admin, "/api/v1/triage/undo", `{"id": 1}`, http.StatusBadRequest},
		{s.admin, "/api/v1/triage/undo", `{"id": 99}`, http.StatusNotFound},
		{s.admin, "/api/v1/triage/save", "name=bad&q=contry:SE", http.StatusBadRequest},
		{s.admin, "/api/v1/triage/labels/load", "label=testers&addresses=lab", http.StatusBadRequest},
		{s.read, "/api/v1/triage/tag", about + "&value=x", http.StatusForbidden},
	} {
		if got := s.do(c.token, http.MethodPost, c.path, c.body); got.status != c.status {
			t.Errorf("%s %s: status %d, want %d\n%s", c.path, c.body, got.status, c.status, got.body)
		}
	}
	s.page("/triage", "Miners", "label%3Atesters", "Undone by ada", "&lt;b&gt;seen")
	s.page("/payloads?q=is:harmless", hash, "Save this search")
	if got := s.do(s.read, http.MethodGet, "/triage", ""); got.status != http.StatusOK || strings.Contains(got.body, "/triage/undo") {
		t.Errorf("a reader gets status %d, or buttons:\n%s", got.status, got.body)
	}

	var payload, source triage.Triage
	s.json("/triage/about?"+about, &payload)
	s.json("/triage/about?kind=source&subject=203.0.113.7", &source)
	if len(payload.Tags) != 0 || len(payload.Notes) != 1 || payload.Override.Author != "ada" || len(source.Labels) != 1 {
		t.Errorf("got %+v and %+v", payload, source)
	}
	var first, second triagePage
	s.json("/triage?limit=3", &first)
	s.json("/triage?limit=3&cursor="+first.NextCursor, &second)
	if len(first.Items) != 3 || len(second.Items) != 2 || second.NextCursor != "" {
		t.Errorf("the pages are %+v and %+v", first, second)
	}
}

func TestTriagePanel(t *testing.T) {
	s := newSite(t)
	payload := s.save("import os\nos.system('id')").Submissions[0].Payload
	about := "kind=family&subject=" + payload.Analysis.Family
	for path, fields := range map[string]string{"tag": "miner", "note": "<b>kit</b>", "override": "harmless&reason=ours"} {
		s.do(s.admin, http.MethodPost, "/triage/"+path, about+"&value="+fields)
	}
	r := &request{Request: httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil),
		store: s.store.Parts()}
	said, err := r.triageOf("payload", payload.Hash.String())
	s.check(err)
	parts, err := template.New("").Funcs(functions).ParseFS(assets, "templates/parts/triage.html", "templates/parts/layout.html")
	s.check(err)
	for _, admin := range []bool{true, false} {
		var html bytes.Buffer
		s.check(parts.ExecuteTemplate(&html, "triage", [2]any{screen{Admin: admin, URL: r.URL}, said}))
		for text, want := range map[string]bool{"tag%3Aminer": true, "&lt;b&gt;kit": true, "For its family": true, "ours": true, "<form": admin} {
			if strings.Contains(html.String(), text) != want {
				t.Errorf("admin %t: want %q to be shown: %t\n%s", admin, text, want, &html)
			}
		}
	}
}
