package natstest

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// These tests hold deploy/fleet to what docs/threat-model.md says of a taken sensor.

const (
	ownSubject   = "antlion.v1.fra.event"
	otherSubject = "antlion.v1.sin.event"
)

func startWithStream(t *testing.T, options Options) (*Cluster, jetstream.Stream) {
	t.Parallel()
	options.Sensors = []string{"fra", "sin"}
	c := Start(t, options)
	js, err := jetstream.New(c.Connect(Collector), jetstream.WithDefaultTimeout(patience))
	c.check(err)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "ANTLION", Subjects: []string{"antlion.v1.>"}})
	c.check(err)
	return c, stream
}

func (c *Cluster) publish(conn *nats.Conn, subject string) {
	c.t.Helper()
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	c.check(err)
	_, err = js.Publish(c.t.Context(), subject, []byte("{}"))
	c.check(err)
}

func (c *Cluster) expectStored(stream jetstream.Stream, want ...string) {
	c.t.Helper()
	info, err := stream.Info(c.t.Context())
	c.check(err)
	var got []string
	for seq := range info.State.LastSeq {
		m, err := stream.GetMsg(c.t.Context(), seq+1)
		c.check(err)
		got = append(got, m.Subject)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the stream holds %q, want %q", got, want)
	}
}

func reportTo(errs chan error) nats.Option {
	return nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { errs <- err })
}

func TestASensorPublishesOnlyAsItselfAndReadsNothing(t *testing.T) {
	c, stream := startWithStream(t, Options{})
	errs := make(chan error, 1)
	fra := c.Connect("fra", reportTo(errs))
	refused := func(what string, err error) {
		t.Helper()
		c.check(err)
		select {
		case err := <-errs:
			if !errors.Is(err, nats.ErrPermissionViolation) {
				t.Errorf("%s: %v", what, err)
			}
		case <-time.After(patience):
			t.Fatalf("%s was allowed", what)
		}
	}
	for _, subject := range []string{
		otherSubject, "antlion.v1.fra2.event", "antlion.v1.*.event", "_INBOX.sin.a", "_INBOX.collector.a", "$SYS.REQ.SERVER.PING",
		"$JS.API.INFO", "$JS.API.STREAM.PURGE.ANTLION", "$JS.API.STREAM.MSG.GET.ANTLION", "$JS.API.CONSUMER.CREATE.ANTLION", "$JS.ACK.ANTLION.a.1.1.1.1.1",
	} {
		refused("publishing to "+subject, fra.PublishRequest(subject, fra.NewInbox(), nil))
	}
	for _, subject := range []string{">", "antlion.v1.>", otherSubject, ownSubject, "_INBOX.>", "_INBOX.*.>", "_INBOX.sin.>", "$JS.>", "$SYS.>"} {
		_, err := fra.SubscribeSync(subject)
		refused("subscribing to "+subject, err)
	}
	c.publish(fra, ownSubject)
	c.expectStored(stream, ownSubject)

	if _, err := c.Dial("sin", nats.UserInfo("sin", password("fra"))); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("with another's password: %v", err)
	}
	if _, err := c.Dial("sin", nats.UserInfo("", "")); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("with no password: %v", err)
	}
}

// The server writes to a reply subject, and to a trace's, with its own rights.
func TestRepliesReachNobodyElse(t *testing.T) {
	for name, plain := range map[string]bool{"deploy/fleet": false, "one account, where they do": true} {
		t.Run(name, func(t *testing.T) {
			c, stream := startWithStream(t, Options{Plain: plain})
			fra, sin, collector := c.Connect("fra", reportTo(make(chan error, 16))), c.Connect("sin"), c.Connect(Collector)
			listen := func(conn *nats.Conn, subject string) *nats.Subscription {
				sub, err := conn.SubscribeSync(subject)
				c.check(err)
				c.check(conn.Flush())
				return sub
			}
			subs := []*nats.Subscription{listen(sin, "_INBOX.sin.a"), listen(collector, "_INBOX.collector.a"), listen(collector, otherSubject)}
			for _, sub := range subs {
				c.check(fra.PublishRequest(ownSubject, sub.Subject, nil))
				c.check(fra.PublishMsg(&nats.Msg{Subject: ownSubject, Header: nats.Header{"Nats-Trace-Dest": {sub.Subject}, "Nats-Trace-Only": {"true"}}}))
			}
			c.check(fra.PublishRequest(ownSubject, "$JS.API.STREAM.DELETE.ANTLION", nil))
			c.publish(fra, ownSubject) // replies leave in order, so this one is the last
			c.check(errors.Join(sin.Flush(), collector.Flush()))
			for _, sub := range subs {
				if n, _, _ := sub.Pending(); (n > 0) != plain {
					t.Errorf("%d messages reached %s", n, sub.Subject)
				}
			}
			if !plain {
				c.expectStored(stream, slices.Repeat([]string{ownSubject}, len(subs)+1)...)
			}
		})
	}
}

func TestAReloadAddsAndRevokes(t *testing.T) {
	c, stream := startWithStream(t, Options{})
	closed := make(chan struct{})
	c.Connect("sin", nats.NoReconnect(), reportTo(make(chan error, 16)), nats.ClosedHandler(func(*nats.Conn) { close(closed) }))
	fra := c.Connect("fra", nats.NoReconnect())
	c.publish(fra, ownSubject)

	c.SetSensors("fra", "nyc")
	select {
	case <-closed:
	case <-time.After(patience):
		t.Error("the revoked sensor is still connected")
	}
	if _, err := c.Dial("sin"); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("the revoked sensor got %v", err)
	}
	c.publish(fra, ownSubject)
	c.publish(c.Connect("nyc"), "antlion.v1.nyc.event")
	c.expectStored(stream, ownSubject, ownSubject, "antlion.v1.nyc.event")
}
