package console

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"antlion/internal/webserver"
)

func TestNoFieldIsDroppedOrMadeUp(t *testing.T) {
	s := newSite(t)
	s.save("import os;os.system('id')")
	s.save("print(1)")
	var list struct{ Items []struct{} }
	if s.json("/events?q=os;os", &list); len(list.Items) != 1 {
		t.Errorf("a query with a semicolon finds %d events", len(list.Items))
	}
	s.page("/events?q=os;os", `value="os;os"`)

	const note = `{"kind": "source", "subject": "203.0.113.7", `
	for _, c := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"GET", "/events?q=100%", "", 400, "%25"},
		{"POST", "/triage/note", "kind=source&subject=203.0.113.7&value=a;b", 200, `"a;b"`},
		{"POST", "/triage/note", "\ufeff" + note + `"value": "x", "reason": null}`, 200, `"reason":""`},
		{"POST", "/triage/note", note + `"value": ["x"]}`, 400, "must be a string"},
		{"POST", "/triage/override", note + `"value": "harmless", "reason": null}`, 400, "needs a reason"},
	} {
		if got := s.do(s.admin, c.method, apiRoot+c.path, c.body); got.status != c.status || !strings.Contains(got.body, c.want) {
			t.Errorf("%s %s: status %d and %s, want %d and %s", c.path, c.body, got.status, got.body, c.status, c.want)
		}
	}
}

func TestARequestThatRunsOutOfTimeSaysSo(t *testing.T) {
	s := newSite(t)
	c := &console{Config: Config{Store: s.store, Logger: slog.New(slog.DiscardHandler)},
		tokens: webserver.NewTokens(s.store.Parts().Access)}
	ask := func(ctx context.Context) int {
		r, w := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer "+s.read)
		c.handle(route{serve: func(r *request) (any, error) {
			if _, bounded := r.Context().Deadline(); !bounded {
				t.Error("the work has no deadline")
			}
			return nil, r.Context().Err()
		}}, true)(w, r)
		return w.Code
	}
	spent, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if early, late := ask(t.Context()), ask(spent); early != http.StatusOK || late != http.StatusServiceUnavailable {
		t.Errorf("status %d in time, and %d out of it", early, late)
	}
}
