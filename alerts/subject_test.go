package alerts

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/testkit/slacktest"
)

func changed(e *capture.Event, change func(*capture.Analysis)) *capture.Event {
	change(&e.Submissions[0].Payload.Analysis)
	return e
}

func novel(source string, i int) *capture.Event {
	return changed(numbered(source, i), func(a *capture.Analysis) { a.Novel, a.Techniques = true, nil })
}

func TestKnownFamilyAlertsForWhatIsNew(t *testing.T) {
	const wallet = "0x52908400098527886e0f7030069857d2e4169ee7"
	r := newRig(t)
	for i, step := range []struct {
		severity          capture.Severity
		intent, indicator string
		want              string
	}{
		{capture.SeverityMedium, "probe", "http://one.example/a", "Commands: curl hxxp://one[.]example/a"},
		{capture.SeverityMedium, "probe", "https://one.example:8443/b", ""},
		{capture.SeverityMedium, "download", "one.example", "New: intent download\n"},
		{capture.SeverityHigh, "probe", "one.example", "New: severity high (was medium)\n"},
		{capture.SeverityLow, "download", "one.example", ""},
		{capture.SeverityLow, "probe", "http://192.0.2.9/x", "New: indicator 192[.]0[.]2[.]9\n"},
		{capture.SeverityLow, "probe", wallet, "New: indicator " + wallet},
		{capture.SeverityLow, "probe", "c8k2m9x4q7w1z5r3t6v0.cb.example.com", "New: indicator cb[.]example[.]com"},
		{capture.SeverityLow, "probe", "d1j7n3p5b8f2h6s9g4l0.cb.example.com", ""},
	} {
		r.save(changed(attack(alice, "f", fmt.Sprint(i)), func(a *capture.Analysis) {
			a.Severity, a.Intents, a.Indicators = step.severity, []string{step.intent}, []string{step.indicator}
			a.Commands = []string{"curl " + step.indicator}
		}))
		if step.want == "" {
			r.expect(0)
		} else {
			r.expect(0, step.want)
		}
		r.restart()
	}
}

func TestNovelCodeGetsThroughFloodsAndAnOutage(t *testing.T) {
	r := newRig(t, func(r *rig) { r.cfg.MaxPerHour = maxMaxPerHour })
	r.slack.Fail(slacktest.Failure{Status: http.StatusServiceUnavailable})
	r.saveMany(maxOutbox, func(i int) *capture.Event { return numbered(alice, i) })
	r.watch(0)
	for hour := 1; hour <= reservedOutbox/(reservedPerHour/2)+1; hour++ {
		r.saveMany(reservedPerHour, func(i int) *capture.Event { return novel(alice, 1000*hour+i) })
		r.watch(quotaWindow)
	}
	r.save(novel(bob, -1))
	r.watch(0)
	if p, err := r.store.Parts().Outbox.Progress(t.Context(), slackChannel); err != nil ||
		len(p.Reserved) != reservedOutbox/2+1 {
		t.Fatalf("the reserved room holds %q (error %v), want half for alice and one for bob", p.Reserved, err)
	}
	r.sender.step(t.Context())
	wantText(t, r.log.String(), "HTTP 503")
	r.slack.Recover()
	for _, m := range r.deliver(0)[:reservedOutbox/2+1] {
		wantText(t, m.Text, "NOVEL technique: high-severity")
	}
}

func TestNovelCodeIgnoresTheOrdinaryLimits(t *testing.T) {
	r := newRig(t, func(r *rig) { r.cfg.MaxPerHour, r.cfg.MinSeverity = 1, capture.SeverityHigh })
	r.save(numbered(alice, 0), numbered(bob, 1))
	r.expect(0, "echo(0)")
	r.save(changed(novel(alice, 2), func(a *capture.Analysis) { a.Severity = capture.SeverityLow }))
	r.expect(0, "NOVEL")
}

func TestNewFindingAlertsOnceWhateverComesWithIt(t *testing.T) {
	r := newRig(t)
	with := func(name string) *capture.Event {
		e := numbered(alice, 1)
		e.Findings = []capture.Finding{{Name: name, Severity: capture.SeverityHigh}}
		return e
	}
	r.save(with("first"), with("first"))
	r.expect(0, "Findings: first")
	r.save(with("second"), with("second"))
	r.expect(0, "Findings: second")
	r.expect(DefaultDigestInterval, "3 repeats")
}

func TestDigestCountsEachPersona(t *testing.T) {
	r := newRig(t)
	for _, persona := range strings.Fields("litellm agenta agenta smolagents") {
		e := numbered(alice, 1)
		e.Persona = persona
		r.save(e)
	}
	r.expect(0, "on litellm")
	r.expect(DefaultDigestInterval, "on agenta (2), smolagents (1), last")
}

func TestNewClassifierDoesNotAlertAgain(t *testing.T) {
	r := newRig(t)
	r.save(attack(alice, "old", "alerted"), attack(alice, "old", "repeated"), attack(alice, "old", "met again"))
	r.expect(0, "alerted")
	newer := func(text string) *capture.Event {
		return changed(attack(bob, "family of "+strings.TrimSuffix(text, " variant"), text), func(a *capture.Analysis) {
			a.Version, a.Severity, a.Intents = 2, capture.SeverityCritical, []string{"mining"}
		})
	}
	r.save(newer("met again"))
	r.expect(0)
	analyse := func(text string) capture.Analysis { return newer(text).Submissions[0].Payload.Analysis }
	r.must(r.store.Parts().Revise.Reclassify(t.Context(), 2, analyse, func(_, _ capture.Analysis) {}))
	r.save(newer("alerted variant"), newer("alerted"), newer("repeated"), newer("unrelated"))
	r.expect(0, "unrelated")
}
