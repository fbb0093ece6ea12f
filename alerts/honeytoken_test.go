package alerts

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"antlion/capture"
)

const stolenKey = "sk-Zq81mWm3kTf0Lp5vXc7RbN2aYh4Ud9Je"

func leaking(source string, ago time.Duration, tokens ...string) *capture.Event {
	e := visit(source)
	e.Time, e.TokensIssued = e.Time.Add(-ago), tokens
	return e
}

func using(e *capture.Event, tokens ...string) *capture.Event {
	e.TokensUsed, e.Target = tokens, "/key/"+tokens[0]+"?key="+tokens[0]
	e.Findings = []capture.Finding{{Name: capture.FindingStolenKey, Severity: capture.SeverityCritical}}
	e.Verdict, e.Severity = capture.Exploit, capture.SeverityCritical
	return e
}

func TestHoneytokenAlertsOnceForEachUser(t *testing.T) {
	r := newRig(t)
	r.save(leaking(alice, 72*time.Hour, stolenKey), using(visit(bob), stolenKey), using(visit(bob), stolenKey))
	r.expect(0, "stolen by "+alice+", used by "+bob+" 3 days later")
	r.restart()
	r.save(using(visit(bob), stolenKey), using(visit(alice), stolenKey))
	r.expect(0, "stolen by "+alice+", used by the thief 3 days later")
	r.save(using(visit("2001:db8::1"), "hf_neverSeenLeakingAnywhere"), using(visit("2001:db8::2"), "hf_neverSeenLeakingAnywhere"))
	r.expect(0, "used by 2001:db8::1, with no known leak")
	r.expect(2 * time.Hour) // and no digest of repeats

	r.save(using(attack("192.0.2.77", "f", "login('"+stolenKey+"')"), stolenKey))
	r.expect(0, "Honeytoken used on litellm", "exploit on litellm")
	all := fmt.Sprintf("%+v", r.slack.Messages())
	if wantText(t, all, "sk-Zq81m…d9Je"); strings.Contains(all, stolenKey[8:28]) {
		t.Errorf("the token is not masked in %s", all)
	}
}

func TestReplayedEnvironmentIsOneAlert(t *testing.T) {
	var tokens []string
	for i := range 14 {
		tokens = append(tokens, fmt.Sprint(stolenKey, i))
	}
	r := newRig(t)
	r.save(leaking(alice, time.Minute, tokens...), using(visit(bob), tokens...), using(visit(bob), tokens[7]))
	r.expect(0, "14 honeytokens used on litellm")
}

func TestPlantedTokenAlertsFromTheReserve(t *testing.T) {
	r := newRig(t, func(r *rig) {
		r.cfg.MaxPerHour, r.cfg.Ignore = 1, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	})
	r.must(r.store.Parts().Records.MarkPlanted(t.Context(), map[string]string{"KEY": stolenKey}))
	r.save(numbered(bob, 1))
	r.expect(0, "exploit")
	r.save(leaking("203.0.113.1", 9*time.Hour, stolenKey), leaking(alice, 2*time.Hour, stolenKey))
	r.save(using(visit("192.0.2.5"), stolenKey), using(visit(bob), stolenKey))
	r.expect(0, "stolen by "+alice+", used by "+bob+" 2 hours later (planted, and so far given to 2 visitors")
}
