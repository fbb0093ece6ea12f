package console

import (
	"net/http"
	"strings"
	"testing"

	"antlion/capture"
)

func TestAnOverrideShowsBesideTheVerdict(t *testing.T) {
	s := newSite(t)
	const code = "import os\nos.system('id')"
	plain := s.save(code)
	withFinding := s.save(code, func(e *capture.Event) {
		e.Findings = []capture.Finding{{Name: "path traversal", Severity: capture.SeverityHigh}}
	})
	payload := plain.Submissions[0].Payload
	pages := []string{"/payloads", "/payloads/" + payload.Hash.String(), "/events", "/events/" + plain.ID.String(), "/visits/v1", "/sources/203.0.113.7"}
	want := func(ofPayload, ofPlain, ofFinding string) {
		t.Helper()
		type ruled struct{ Override string }
		var payloads, events struct{ Items []ruled }
		var detail struct {
			Override    string
			Submissions []ruled
		}
		s.json("/payloads", &payloads)
		s.json("/events", &events)
		s.json("/events/"+withFinding.ID.String(), &detail)
		got := [...]string{payloads.Items[0].Override, detail.Submissions[0].Override, events.Items[1].Override, events.Items[0].Override, detail.Override}
		if want := [...]string{ofPayload, ofPayload, ofPlain, ofFinding, ofFinding}; got != want {
			t.Errorf("the overrides are %q, want %q", got, want)
		}
		for _, path := range pages {
			if shown := strings.Contains(s.page(path), ">ruled "); shown != (ofPayload != "") {
				t.Errorf("%s shows an override: %t", path, shown)
			}
		}
	}
	change := func(path, form string) { s.wantStatus(http.StatusOK, s.admin, http.MethodPost, apiRoot+path, form) }

	want("", "", "")
	change("/triage/override", "kind=family&value=harmless&reason=ours&subject="+payload.Analysis.Family)
	want("harmless", "harmless", "")
	change("/triage/override", "kind=source&value=exploit&reason=known&subject=203.0.113.7")
	want("harmless", "exploit", "exploit")
	change("/triage/undo", "id=1")
	change("/triage/undo", "id=2")
	want("", "", "")
}
