package alerts

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/capture/geo"
)

var hostile = []string{
	"<!channel>", "<@U1>", "<#C1>", "@here", "@EVERYONE", "<http://a.example|x>", "HTTPS://a.example", "www.a(", "www.",
	"```", "*", "&", "<", "!", "@", "\x00", "\xff", "\u202e", "\n", "\r\n", " ", "😀", "1.1.1.1.", "://", "a.example ", "",
}

// The stand-in fails the test for a message that is live or over a limit.
func TestHostileTextInEveryField(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	mixed := func() string {
		var b strings.Builder
		for range random.IntN(40) {
			b.WriteString(hostile[random.IntN(len(hostile))])
		}
		return b.String()
	}
	for _, via := range []func(*rig){withWebhook, withToken} {
		r := newRig(t, via, func(r *rig) { r.cfg.MaxPerHour, r.cfg.Sensor = maxMaxPerHour, strings.Join(hostile, "") })
		const events = 60
		for i := range events {
			text := mixed
			if i < len(hostile) {
				text = func() string { return strings.Repeat(hostile[i], 2000) }
			}
			first, again := hostileEvent(i, text), hostileEvent(i, text)
			again.Submissions, again.Findings = first.Submissions, first.Findings
			r.save(first, again)
		}
		r.StoreFailed(errors.New(mixed()))
		if got := len(r.deliver(0)); got != events+1 {
			t.Errorf("got %d messages, want %d", got, events+1)
		}
		wantText(t, r.deliver(DefaultDigestInterval)[0].Text, "repeats held back")
	}
}

func hostileEvent(i int, text func() string) *capture.Event {
	e := numbered("2001:db8::1", i)
	e.Sensor, e.Persona, e.Method, e.Target, e.CVEs = text(), text(), text(), text(), []string{text()}
	e.Geo = geo.Location{Country: text(), City: text(), Org: text(), ASN: 64500}
	e.Findings = []capture.Finding{{Name: text()}}
	p := e.Submissions[0].Payload
	p.Text = text() + p.Text
	p.Hash = capture.HashOf(p.Text)
	p.Analysis.Techniques, p.Analysis.Intents, p.Analysis.Indicators = []string{text()}, []string{text()}, []string{text()}
	p.Analysis.Commands, p.Analysis.Novel = []string{text(), text()}, i%2 == 0
	p.Analysis.Evidence = []capture.Evidence{{Start: i*7 - 20}}
	return e
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("é", 1000)
	for name, c := range map[string]struct{ text, want string }{
		"short":         {"a\r\nEVIL\r\n", "a\nEVIL"},
		"far down":      {strings.Repeat("x\n", 500) + "a\nb\n  EVIL", "…\na\nb\n  EVIL"},
		"after a blob":  {long + "\nEVIL", "…\nEVIL"},
		"in a long one": {long + " EVIL", "…" + strings.Repeat("é", 49) + " EVIL"},
		"many lines":    {"EVIL" + strings.Repeat("\nx", 50), "EVIL" + strings.Repeat("\nx", 11) + "\n…"},
		"long":          {"EVIL" + long, "EVIL" + strings.Repeat("é", 495) + "…"},
		"after NULs":    {strings.Repeat("\x00", 500) + "EVIL", "…" + strings.Repeat(`\x00`, 100) + "EVIL"},
		"unsafe":        {"EVIL\x1b <!here> 192.0.2.1", `EVIL\x1b <[!]here> 192[.]0[.]2[.]1`},
	} {
		p := capture.Payload{Text: c.text}
		p.Analysis.Evidence = []capture.Evidence{{Start: strings.Index(c.text, "EVIL")}}
		if got := excerpt(p); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
