package retention_test

import (
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/retention"
	"antlion/internal/testkit/storetest"
)

func TestProbesAndWebExploitsAreNoise(t *testing.T) {
	s := storetest.New(t)
	old := func(text string, edit func(*capture.Event)) *capture.Event {
		e := storetest.EventFrom("192.0.2.1", -365*24*time.Hour)
		if e.Target, e.Unrouted, e.Submissions = "/"+t.Name(), true, nil; text != "" {
			storetest.OfFamily(e, text, text)
		}
		edit(e)
		e.Conclude(nil)
		s.Save(e)
		return e
	}
	noise := []*capture.Event{
		old("", func(e *capture.Event) { e.Signatures = []capture.Signature{{Name: "env-file"}} }),
		old("{{7*7}}", func(*capture.Event) {}),
		old("", func(e *capture.Event) {
			e.Signatures = []capture.Signature{{Name: "router", Severity: capture.SeverityHigh}}
		}),
	}
	touched := capture.Run{Severity: capture.SeverityLow, Intents: []string{"probe"}}
	kept := []*capture.Event{
		old("", func(*capture.Event) {}),
		old("escape()", func(e *capture.Event) { e.Endpoint = capture.EndpointGuardrail }),
		old("", func(e *capture.Event) { e.Run = touched }),
	}
	s.Exec(`INSERT INTO outcomes SELECT NULL, verdict, severity, cves, endpoint, findings, 'of no event', unrouted,
		activity, signatures, key_abuse, run_severity, run_intents, premises FROM outcomes`)
	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: smallBudget, MaxNoiseAge: time.Hour}))
	if stillStored(t, s, noise...) != 0 || stillStored(t, s, kept...) != len(kept) {
		t.Errorf("%d of the noise is left, and %d of the rest", stillStored(t, s, noise...), stillStored(t, s, kept...))
	}
	if n := s.Count(`outcomes WHERE signatures != '[]'`); n != 0 {
		t.Errorf("%d outcomes outlast their signatures' events", n)
	}
}
