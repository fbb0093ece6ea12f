package alerts

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/slacktest"
)

const urlType, exploitType = "staging_url.seen", "exploit.seen"

func TestSignatureMatchesTheReferenceVector(t *testing.T) {
	const key = "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	raw, _ := base64.StdEncoding.DecodeString(key)
	for _, secret := range []string{secretPrefix + key, string(raw)} {
		got := SignedWebhook{Secret: secret}.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`))
		if got != "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
			t.Errorf("secret %q gives %s", secret, got)
		}
	}
}

func TestWebhookErrorsSayWhatToFixAndKeepTheSecret(t *testing.T) {
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	url := untrusted.URL + "/" + slacktest.Secret
	for want, w := range map[string]SignedWebhook{
		"without ANTLION_WEBHOOK_SECRET": {URL: url},
		"without ANTLION_WEBHOOK_URL":    {Secret: slacktest.Secret},
		"is not a URL":                   {slacktest.Secret, "k"},
		"base64":                         {url, "whsec_!" + slacktest.Secret},
		"certificate":                    {url, "k"},
	} {
		_, err := SendTest(t.Context(), Config{SignedWebhook: w})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), slacktest.Secret) {
			t.Errorf("want an error with %q and without the secret, got %v", want, err)
		}
	}
}

func TestSendTestTriesEveryChannel(t *testing.T) {
	h := newHook(newRig(t), true)
	h.slack.Fail(slacktest.Failure{Status: http.StatusServiceUnavailable})
	accepted, err := SendTest(t.Context(), h.cfg)
	if fmt.Sprint(accepted) != "[the webhook]" || err == nil {
		t.Fatalf("accepted by %q, error %v", accepted, err)
	}
	wantText(t, h.take()[0].body, `"type":"sensor.notice"`, `"kind":"test"`)
}

func TestWebhookRetriesWithOneID(t *testing.T) {
	h := newHook(newRig(t), false)
	h.save(numbered(alice, 1))
	h.watch(0)
	for _, c := range []struct {
		status int
		wait   time.Duration
	}{{503, time.Second}, {400, 2 * time.Second}, {429, 42 * time.Second}, {307, patientRetry}, {401, patientRetry}, {204, webhookPace}} {
		if c.status == http.StatusNoContent {
			h.start() // the id outlasts the process
		}
		h.answer(func(string) int { return c.status })
		if wait := h.sender.step(t.Context()); wait != c.wait {
			t.Errorf("after %d it waits %v, want %v", c.status, wait, c.wait)
		}
	}
	got := h.take()
	if len(got) != 6 || got[0].body != got[5].body || len(h.drain()) != 0 {
		t.Errorf("want one message tried six times, got %+v", got)
	}
}

func TestOneRefusedMessageDoesNotBlockTheRest(t *testing.T) {
	h := newHook(newRig(t), false)
	h.answer(func(string) int { return http.StatusBadRequest })
	h.save(numbered(alice, 1), numbered(alice, 2), numbered(alice, 3))
	h.watch(0)
	for range 10 * maxOwnFailures { // as with a wrong secret, which must lose nothing
		h.sender.step(t.Context())
	}
	h.answer(func(body string) int {
		if strings.Contains(body, "echo(1)") {
			return http.StatusInternalServerError
		}
		return 0
	})
	if got := h.drain()[exploitType]; len(got) != 2 {
		t.Errorf("want the other two, got %q", got)
	}
	wantText(t, h.log.String(), "discarded")
}

func TestAChannelThatIsDownLeavesTheOtherAlone(t *testing.T) {
	h := newHook(newRig(t, func(r *rig) { r.cfg.MaxPerHour = maxMaxPerHour }), true)
	h.saveMany(maxOutbox, func(i int) *capture.Event { return numbered(alice, i) })
	h.watch(0) // Slack's outbox is now full, and stays so
	if got := h.drain()[exploitType]; len(got) != maxOutbox {
		t.Fatalf("the webhook got %d alerts", len(got))
	}
	h.save(numbered(bob, -1))
	if got := h.drain()[exploitType]; len(got) != 1 {
		t.Fatalf("the webhook got %q", got)
	}
	h.pipeline = h.pipelines[0]
	if got := h.deliver(0); len(got) != maxOutbox || len(h.drain()) != 0 {
		t.Errorf("Slack got %d alerts, or the webhook a duplicate", len(got))
	}
}

func TestEachStagingURLIsSentOnce(t *testing.T) {
	h := newHook(newRig(t, func(r *rig) {
		r.cfg.MinSeverity, r.cfg.Ignore = capture.SeverityCritical, []netip.Prefix{netip.MustParsePrefix("198.51.100.128/25")}
	}), false)
	long := "https://stage.example/" + strings.Repeat("part/", 150)
	for _, url := range []string{"http://stage.example/a.sh", "http://stage.example/b.sh", long + "1", long + "2"} {
		h.save(staging(alice, url), staging(bob, url))
		got := h.drain()
		if len(got) != 1 || len(got[urlType]) != 1 {
			t.Fatalf("for %s got %q", url, got)
		}
		wantText(t, got[urlType][0], `"url":"`+url+`"`)
		h.start()
	}
	h.override("source", bob, triage.RuledHarmless)
	keyed := staging(alice, "http://stage.example/?k=offered-key-9f3a71c2")
	keyed.Credentials = []capture.Credential{{Kind: "bearer", Secret: "offered-key-9f3a71c2"}}
	h.save(keyed, staging(bob, "http://stage.example/c"), staging("198.51.100.200", "http://stage.example/d"),
		staging(alice, "http://stage.example/a.sh", "http://refused.example/", "http://"+bob+"/e",
			"http://stage.example/?from=192.0.2.1", "gopher://stage.example/", "other.example"))
	if got := h.drain(); len(got) != 0 {
		t.Errorf("got %q", got)
	}
}

func TestURLsAreJudgedWithTheirRequest(t *testing.T) {
	h := newHook(newRig(t), false)
	e := staging(alice, "http://"+alice+"/a.sh", "http://stage.example/?from=llm.corp.example")
	e.Head = []byte("POST / HTTP/1.1\r\nHost: llm.corp.example\r\nX-Forwarded-For: " + alice + "\r\n\r\n")
	h.save(e)
	got := h.drain()
	if len(got[urlType]) != 1 || strings.Contains(fmt.Sprint(got), "llm.corp") {
		t.Fatalf("got %q", got)
	}
	wantText(t, got[urlType][0], `"url":"http://`+alice)
}

func TestAFloodOfURLsLeavesRoomForOthers(t *testing.T) {
	h := newHook(newRig(t), false)
	h.saveMany(urlsPerHour, func(i int) *capture.Event { return staging(alice, fmt.Sprint("http://stage.example/", i)) })
	h.watch(0)
	h.save(staging(bob, "http://stage.example/bob"))
	got := h.drain()[urlType]
	if len(got) != urlsPerHour/2+1 {
		t.Fatalf("got %d URLs", len(got))
	}
	wantText(t, got[1], "/bob")
	h.watch(DefaultDigestInterval)
	wantText(t, fmt.Sprint(h.drain()["digest.made"]), fmt.Sprintf(`"held_urls":%d`, urlsPerHour/2))
}

func TestRecordsHoldNoSecret(t *testing.T) {
	const token = "sk-Zq81mAAAABBBBCCCCd9Je"
	h := newHook(newRig(t), false)
	leak, use := visit(alice), attack(bob, "f", "echo('192.0.2.1 pit-1 "+token+"')")
	leak.TokensIssued, use.TokensUsed = []string{token}, []string{token}
	use.Head = []byte("POST /run?key=" + token + " HTTP/1.1\r\n\r\n")
	h.save(leak, use, attack(bob, "g", "echo('"+base64.StdEncoding.EncodeToString([]byte("to 192.0.2.1 now"))+"')"))
	h.StoreFailed(errors.New("no room on pit-1"))
	got := h.drain()
	wantText(t, fmt.Sprint(got["honeytoken.used"]), leak.ID.String(), `"source_ip":"`+alice, `"target":"/run?key=`)
	wantText(t, fmt.Sprint(got[exploitType]), `"withheld":true`, `"text":"echo('[REDACTED]`)
	wantText(t, fmt.Sprint(got["sensor.notice"]), `"kind":"store_failed"`, "no room on")
	for _, secret := range []string{token[:10], "192.0.2.1", "pit-1"} {
		if strings.Contains(fmt.Sprint(got), secret) {
			t.Errorf("%s is in %q", secret, got)
		}
	}
}
