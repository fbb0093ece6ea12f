package view

import (
	"regexp"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
)

func concluded(e capture.Event) *capture.Event {
	e.Conclude(nil)
	return &e
}

func ranFor(verdict capture.Verdict) *capture.Event {
	return concluded(capture.Event{
		Submissions: []capture.Submission{{Payload: &capture.Payload{Analysis: capture.Analysis{Verdict: verdict}}}},
		Run: capture.Run{
			Severity: capture.SeverityCritical, Intents: []string{"download"}, Commands: []string{"uname -m"},
			Indicators: []string{"http://a.example/x"}, Effects: []capture.Effect{{Kind: "download", Subject: "x"}},
		},
	})
}

func TestEventRowsNameTheActivity(t *testing.T) {
	for want, e := range map[string]*capture.Event{
		`probe +- +env-file `:         concluded(capture.Event{Signatures: []capture.Signature{{Name: "env-file"}}}),
		`key-abuse +- +model a\\x1b `: concluded(capture.Event{KeyAbuse: true, Model: "a\x1b"}),
		`unknown +- +- `:              concluded(capture.Event{Unrouted: true}),
		`exploit +- +code-execution `: ranFor(capture.Mention),
	} {
		row := NewEvent(e, triage.Rulings{})
		got := render(t, 0, func(s *Screen) {
			if err := WriteAll(NewEventTable(s), []*Event{&row}); err != nil {
				t.Fatal(err)
			}
		})
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestReportsSayWhatReallyRan(t *testing.T) {
	const decisive = "The payload alone is not an exploit"
	e := ranFor(capture.Mention)
	got := render(t, 0, func(s *Screen) {
		s.Event(e, "")
		s.Visit(&search.Visit{}, []search.Step{{Event: *e}})
	})
	for _, want := range []string{
		decisive, "\nActivity     code-execution\n", "\nIntents      download\n",
		"\nIndicator    hxxp://a[.]example/x\n",
		"1. download  x\n", "  Verdict      exploit (critical)\n",
		"  Command      uname -m\n", "  Did          download x\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if got := render(t, 0, func(s *Screen) { s.Event(ranFor(capture.Exploit), "") }); strings.Contains(got, decisive) {
		t.Errorf("a hostile payload is excused in\n%s", got)
	}
}
