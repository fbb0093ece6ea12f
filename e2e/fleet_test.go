package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"antlion/capture"
	"antlion/internal/fleet/wire"
	"antlion/internal/store/inbox"
	"antlion/internal/testkit/natstest"
	"antlion/internal/testkit/slacktest"
)

func (s *sensor) rejections() []inbox.Rejection {
	s.t.Helper()
	store := s.openStore()
	defer store.Close()
	all, err := store.Parts().Inbox.Rejections(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return all
}

func TestFleetAlertsOnceAndLinksTokensAcrossSensors(t *testing.T) {
	t.Parallel()
	names := []string{"fra", "sin", "nyc"}
	nats := natstest.Start(t, natstest.Options{Sensors: names})
	collector := startCollector(t, nats, t.TempDir())
	var sensors []*sensor
	for _, name := range names {
		sensors = append(sensors, startMember(t, nats, name, t.TempDir()))
	}
	steal := func(i int) string {
		return strings.TrimSpace(litellmShell(sensors[i].visitor(fmt.Sprintf("203.0.113.%d", 10+i)))("printenv LITELLM_MASTER_KEY"))
	}
	// Alerts begin only after two sensors have seen the family, so that the count does not depend on timing.
	key := steal(0)
	steal(1)
	expectSameEvents(t, collector, sensors...)
	collector.stop()
	slack := slacktest.New(t)
	collector = startCollector(t, nats, collector.data, "ANTLION_SLACK_WEBHOOK="+slack.WebhookURL)
	steal(2)
	slack.WaitFor("exploit on litellm")
	steal(0)
	expectSameEvents(t, collector, sensors...)
	if got := collector.events("sensor:sin"); len(got) != 1 || got[0].SourceIP != "203.0.113.11" {
		t.Errorf("sensor:sin gave %+v", got)
	}

	// The key was stolen at fra, and means nothing to sin.
	const thief, user = "203.0.113.10", "192.0.2.33"
	sensors[1].visitor(user).send("GET", "litellm", "/v1/models", "", "Authorization: Bearer "+key)
	if alert := slack.WaitFor(user).Text; !strings.Contains(alert, thief) || strings.Contains(alert, key) {
		t.Errorf("the alert lacks the thief or shows the key:\n%s", alert)
	}
	uses := collector.events("ip:" + user)
	if len(uses) != 1 || uses[0].Sensor != "sin" || !slices.Equal(uses[0].Honeytokens, []string{key}) {
		t.Fatalf("the use was stored as %+v", uses)
	}
	if shown, _, _ := run(t, "show", uses[0].ID, "--data", collector.data); !strings.Contains(shown, thief) {
		t.Errorf("the use does not lead to the thief:\n%s", shown)
	}

	collector.stop() // delivers what is waiting
	var alerts []string
	for _, m := range slack.Messages() {
		if strings.Contains(m.Text, "exploit on litellm") {
			alerts = append(alerts, m.Text)
		}
	}
	if len(alerts) != 1 || !strings.Contains(alerts[0], "3 sensors") {
		t.Errorf("want one alert, with the sensors that saw the family: %q", alerts)
	}
}

func TestFleetSetsBadMessagesAsideAndTrustsOnlyTheSubject(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, natstest.Options{Sensors: []string{"fra", "taken"}})
	collector, s := startCollector(t, nats, t.TempDir()), startMember(t, nats, "fra", t.TempDir())
	s.visitor("203.0.113.7").testGuardrail(classWalk)
	genuine := expectSameEvents(t, collector, s)[0]

	js, err := jetstream.New(nats.Connect("taken"), jetstream.WithDefaultTimeout(patience))
	if err != nil {
		t.Fatal(err)
	}
	publish := func(subject string, data []byte) {
		t.Helper()
		if _, err := js.PublishMsg(t.Context(), &natsgo.Msg{Subject: subject, Data: data}); err != nil {
			t.Fatal(err)
		}
	}
	// encode writes the event as fra would.
	encode := func(e capture.Event) (subject string, data []byte) {
		t.Helper()
		messages, err := wire.Encode("fra", &e, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Replace(messages[0].Subject, ".fra.", ".taken.", 1), messages[0].Data
	}
	subject, good := encode(genuine)
	bad := [][]byte{nil, []byte("\xff\x00"), []byte("{}"), good[:len(good)/2], bytes.Repeat([]byte("["), 500_000)}
	for _, data := range bad {
		publish(subject, data)
	}
	publish("antlion.v1.taken.no.such.kind", good)

	longer := genuine
	longer.ReplyBody = slices.Concat(genuine.ReplyBody, []byte("and more"))
	publish(encode(longer))
	copied := genuine
	copied.ID = uuid.Must(uuid.NewV7())
	publish(encode(copied))

	s.visitor("203.0.113.8").send("GET", "litellm", "/afterwards", "")
	eventually(t, "the event behind the bad messages", func() bool { return len(collector.events("ip:203.0.113.8")) == 1 })
	collected := wholeEventsAfter(t, collector.data, 0)
	if len(collected) != 3 || collected[1].ID != copied.ID || collected[1].Sensor != "taken" {
		t.Fatalf("the collector has %+v", collector.events())
	}
	if err := compareEvent(collected[0], genuine); err != nil {
		t.Errorf("one sensor changed another's event: %v", err)
	}
	eventually(t, "the bad messages to be set aside", func() bool { return len(collector.rejections()) > len(bad) })
}
