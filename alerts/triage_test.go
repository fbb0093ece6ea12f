package alerts

import (
	"net/netip"
	"testing"

	"antlion/capture"
	"antlion/internal/store/triage"
)

func (r *rig) override(kind, subject, ruling string) triage.TriageEntry {
	r.t.Helper()
	e, err := r.store.Parts().Triage.Add(r.t.Context(), triage.TriageEntry{
		Action: triage.TriageOverride, Kind: kind, Subject: subject, Value: ruling, Author: "ada", Reason: "checked",
	})
	r.must(err)
	return e
}

func TestHarmlessStaysQuietUntilUndone(t *testing.T) {
	for kind, subject := range map[string]string{"payload": capture.HashOf("x").String(), "family": "f", "source": alice} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t)
			r.save(attack(alice, "f", "x"))
			entry := r.override(kind, subject, triage.RuledHarmless)
			r.expect(0)
			r.expect(DefaultDigestInterval)
			_, err := r.store.Parts().Triage.Undo(t.Context(), entry.ID, "ada", "")
			r.must(err)
			r.save(attack(alice, "f", "x"))
			r.expect(0, "High-severity exploit")
		})
	}
}

func TestRuledExploitAlertsOnce(t *testing.T) {
	benign := func() *capture.Event {
		e := attack(alice, "f", "x")
		e.Verdict, e.Severity = capture.Benign, 0
		e.Submissions[0].Payload.Analysis = capture.Analysis{Verdict: capture.Benign, Family: "f", Version: 1}
		return e
	}
	for kind, subject := range map[string]string{"payload": capture.HashOf("x").String(), "family": "f", "source": alice} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t, func(r *rig) { r.cfg.MinSeverity = capture.SeverityCritical })
			r.save(benign())
			r.expect(0)
			r.override(kind, subject, triage.RuledExploit)
			r.save(visit(bob), benign(), benign())
			r.expect(0, "An override says")
			r.expect(DefaultDigestInterval, "1 repeat")
		})
	}
}

func TestListedSourcesStayQuiet(t *testing.T) {
	r := newRig(t)
	networks := []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24"), netip.MustParsePrefix("::/1")}
	_, err := r.store.Parts().Triage.LoadAddressList(t.Context(), "testers", networks, "ada", "")
	r.must(err)
	r.save(numbered(alice, 1), numbered("2001:db8::1", 2), numbered(bob, 3))
	r.expect(0, bob)
	r.override(triage.AboutSource, "2001:db8::2", triage.RuledExploit)
	r.save(numbered("2001:db8::1", 2))
	r.expect(0, "2001:db8::1")
}

func TestAlertsLinkToTheConsole(t *testing.T) {
	for _, destination := range []func(*rig){withWebhook, withToken} {
		r := newRig(t, destination, func(r *rig) { r.cfg.ConsoleURL = "https://console.example/" })
		keyless := visit(bob)
		keyless.Verdict, keyless.Findings = capture.Exploit, []capture.Finding{{Name: "odd-host", Severity: capture.SeverityHigh}}
		r.save(attack(alice, "f", "x"), keyless)
		got := r.expect(0, alice, bob)
		for i, page := range []string{"/payloads/" + capture.HashOf("x").String(), "/events/" + keyless.ID.String()} {
			if got[i].Link != "https://console.example"+page {
				t.Errorf("the link is %q, want the page %s", got[i].Link, page)
			}
		}
	}
	for _, bad := range []string{"console.example", "https://console.example/login?token=x", "https://ada:pw@console.example"} {
		if (Config{Webhook: "https://hooks.example/x", ConsoleURL: bad}).Validate() == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
