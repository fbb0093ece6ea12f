package feeds_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/personas"
	"antlion/internal/redact"
	"antlion/internal/store/sensors"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/text/honeytoken"
)

func atSensor(name string) func(*capture.Event) { return func(e *capture.Event) { e.Sensor = name } }

func heartbeat(t *testing.T, r *feedtest.Rig, sensor string, secrets sensors.SensorSecrets) {
	t.Helper()
	if err := r.Store.Parts().Sensors.SaveStatus(t.Context(), sensors.SensorStatus{Name: sensor, Heard: time.Now(),
		Secrets: secrets}); err != nil {
		t.Fatal(err)
	}
}

func currentValues(r *feedtest.Rig) (values []string) {
	for _, i := range r.Indicators() {
		if i.Current(r.Now()) && i.Role != feeds.Payload {
			values = append(values, i.Value)
		}
	}
	slices.Sort(values)
	return values
}

func TestConfidenceRisesWithSensors(t *testing.T) {
	r := feedtest.New(t, feedtest.IncludePrivate)
	// Each source sends as many events, so only the sensors differ.
	for sensors := 1; sensors <= 4; sensors++ {
		for n := range 4 {
			r.Exploit(fmt.Sprint("203.0.113.", sensors), feedtest.Command("id"), atSensor(fmt.Sprint("pit-", n%sensors)))
		}
	}
	confidence := map[int]int{}
	for _, i := range r.Indicators() {
		if i.Role == feeds.Source {
			confidence[i.Sensors] = i.Confidence
		}
	}
	for sensors := 2; sensors <= 4; sensors++ {
		if confidence[1] == 0 || confidence[sensors] != confidence[sensors-1]+5 {
			t.Fatalf("confidence by sensors: %v", confidence)
		}
	}
}

func TestACollectorHidesItsSensors(t *testing.T) {
	r := feedtest.New(t, feedtest.IncludePrivate)
	secret := []byte("the secret of another install")
	own := personas.Redaction().Own(secret, config.Settings{
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("192.0.2.128/25")}, Honeytokens: map[string]string{"KEY": "planted-4711"},
		Feeds: config.Feeds{Public: []config.Host{{Name: "llm.example.net"}, {Network: netip.MustParsePrefix("198.51.100.0/28")}}},
	})
	token := honeytoken.NewMint(secret, nil, personas.Tokens()).Token("HF_TOKEN", "203.0.113.7")
	r.Exploit("203.0.113.7", feedtest.Fetching("http://llm.example.net/x"), atSensor("north"), func(e *capture.Event) { e.TokensIssued = []string{token} })
	r.Exploit("192.0.2.200", feedtest.Command("id"), atSensor("north"))
	r.Exploit("198.51.100.9", feedtest.Command("id"), atSensor("north"))
	if got := currentValues(r); len(got) != 5 {
		t.Fatalf("before the status: %q", got)
	}
	for n := range 20 {
		heartbeat(t, r, fmt.Sprint("pit-", n), personas.Redaction().Own(fmt.Append(nil, "secret ", n), config.Settings{}))
	}
	heartbeat(t, r, "north", own)
	heartbeat(t, r, "north", sensors.SensorSecrets{}) // takes nothing back
	if got := currentValues(r); !slices.Equal(got, []string{"203.0.113.7"}) {
		t.Errorf("after the status: %q", got)
	}
	for _, feed := range []*feeds.Feed{r.Feed, r.Beside()} {
		for _, s := range append(own.Keys, "north", "llm.example.net", "198.51.100.3", token, "x"+strings.ToLower(token)) {
			if got := feed.Redactor.Text("echo " + s); !strings.Contains(got, redact.Placeholder) {
				t.Errorf("not hidden: %s", got)
			}
		}
	}

	progress := func() string {
		version := r.Refresh()
		p, err := r.Store.Parts().Ledger.Progress(t.Context())
		return fmt.Sprint(version, p.Basis, err)
	}
	before := progress()
	if heartbeat(t, r, "north", own); progress() != before {
		t.Error("a repeated status made the ledger judge again")
	}
}

func TestEveryInstallsOwnSecretsAreBelieved(t *testing.T) {
	for n := range 300 {
		own := personas.Redaction().Own(fmt.Append(nil, "secret ", n), config.Settings{Bind: "0.0.0.0", Console: config.Console{Addr: "127.0.0.1:9190"}})
		if refused := redact.Vet(own).Refused; refused > 0 {
			t.Fatalf("%d are refused of %q", refused, own)
		}
	}
}

func TestATakenSensorCannotBlankTheFeed(t *testing.T) {
	r := feedtest.New(t, feedtest.IncludePrivate)
	code := feedtest.Fetching("http://stage.example.com/a.sh")
	r.Exploit("203.0.113.7", code, atSensor("north"))
	r.Exploit("2001:db8::7", code, atSensor("north"))
	want := currentValues(r)

	common := strings.Fields(`com .com http http:// http://stage. 203 113 203.0.113 203.0.113. db8 import __import__ system curl . a 0.0.0.203 co.uk`)
	wide := strings.Fields(`0.0.0.0/0 ::/0 128.0.0.0/1 203.0.0.0/8 2000::/3 ::ffff:0:0/96`)
	for n := range 256 { // together they are all of 203.0.0.0/8
		wide = append(wide, fmt.Sprintf("203.%d.0.0/16", 255-n))
	}
	heartbeat(t, r, "taken", sensors.SensorSecrets{Hosts: slices.Concat(common, wide), Keys: common, Proxies: wide[:6]})
	r.Send("2001:db8::7", "", atSensor("taken"), func(e *capture.Event) {
		e.TokensIssued, e.Local = common, netip.MustParseAddrPort("0.0.0.203:80")
	})
	if got := currentValues(r); len(want) != 4 || !slices.Equal(got, want) {
		t.Errorf("the feed was %q, and is %q", want, got)
	}
	if got := r.Feed.Redactor.Text(code); got != code {
		t.Errorf("the payload became %s", got)
	}

	// What it can hide, the operator can take back.
	heartbeat(t, r, "taken", sensors.SensorSecrets{Hosts: []string{"203.0.113.7"}})
	if got := currentValues(r); len(got) != 3 {
		t.Errorf("with one address claimed: %q", got)
	}
	if err := r.Store.Parts().Sensors.Retire(t.Context(), "taken", true); err != nil {
		t.Fatal(err)
	}
	if got := currentValues(r); !slices.Equal(got, want) {
		t.Errorf("after its secrets were dropped: %q", got)
	}
}
