package alerts

import (
	"context"
	"fmt"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/store/outbox"
	"antlion/internal/store/sensors"
	"antlion/internal/view"
)

const (
	// dropInterval is the least time between messages about one sensor's dropped events.
	dropInterval = time.Hour
	// maxSensorsNamed is how many sensors a message names.
	maxSensorsNamed = 12
)

// A fleetState is what has been reported of a fleet. It is saved with the messages, so a
// restart neither repeats nor loses one.
type fleetState struct {
	// Silent holds when each silent sensor's last status was received.
	Silent  map[string]time.Time     `json:"silent,omitempty"`
	Dropped map[string]reportedDrops `json:"dropped,omitempty"`
	// Trouble is the collector's own, while it lasts.
	Trouble NoticeKind `json:"trouble,omitempty"`
	Resumed time.Time  `json:"resumed,omitzero"`
}

type reportedDrops struct {
	Count int64     `json:"count"`
	Time  time.Time `json:"time"`
}

// checkFleet queues what has changed in the fleet: one message of each kind, for any number of sensors.
func (p *pass) checkFleet(ctx context.Context) error {
	p.fleetChecked = p.now
	collector, err := p.sensors.CollectorStatus(ctx)
	if collector == nil || p.outboxFull() {
		return err
	}
	all, err := p.sensors.All(ctx)
	if err != nil {
		return err
	}
	r, limit := &p.saved.Fleet, p.cfg.SensorSilence
	news := append(r.checkCollector(*collector, p.now, limit), r.checkSensors(all, collector, p.now, limit)...)
	for _, n := range news {
		n.time = p.now
		if err := p.queue(n, outbox.Outgoing{}); err != nil {
			return err
		}
	}
	if len(news) == 0 {
		return nil
	}
	return p.commit(ctx)
}

func (r *fleetState) checkCollector(c sensors.CollectorStatus, now time.Time, limit time.Duration) []fleetNotice {
	var news []fleetNotice
	tell := func(kind NoticeKind, title, text string) {
		news = append(news, fleetNotice{kind: kind, title: title, text: text})
	}
	if pause := c.Resumed.Sub(c.Stopped); pause > limit && !c.Resumed.Equal(r.Resumed) && now.Sub(c.Resumed) < day {
		r.Resumed = c.Resumed
		tell(NoticeCollectorResumed, "The collector was stopped for "+durationText(pause),
			"It is reading what the sensors sent meanwhile, so some alerts will be late.")
	}
	switch {
	case !c.Running(now):
	case !c.Reachable && c.Checked.Sub(c.Since) > limit && r.Trouble != NoticeNATSUnreachable:
		r.Trouble = NoticeNATSUnreachable
		tell(r.Trouble, "The collector cannot reach NATS", "It has heard no sensor since "+moment(c.Since)+". Sensors keep what they cannot send.")
	case !c.Reachable:
	case c.Behind > limit && r.Trouble != NoticeCollectorBehind && c.Checked.Sub(c.Since) > limit:
		r.Trouble = NoticeCollectorBehind
		tell(r.Trouble, "The collector is "+durationText(c.Behind)+" behind",
			"Alerts are late by as much. In the stream: "+view.Count(int(c.Pending), "unread message")+".")
	case c.Behind <= limit/2 && r.Trouble != "":
		r.Trouble = ""
		tell(NoticeCollectorRecovered, "The collector is up to date again", "It reaches NATS and has caught up.")
	}
	return news
}

func (r *fleetState) checkSensors(
	all []sensors.Sensor, c *sensors.CollectorStatus, now time.Time, limit time.Duration,
) (news []fleetNotice) {
	if r.Silent == nil {
		r.Silent = map[string]time.Time{}
	}
	if r.Dropped == nil {
		r.Dropped = map[string]reportedDrops{}
	}
	silent := fleetNotice{kind: NoticeSensorSilent, text: "Check the machine, its route to NATS and its credential."}
	back := fleetNotice{kind: NoticeSensorBack, text: "Whatever was captured meanwhile is being sent."}
	dropped := fleetNotice{kind: NoticeEventsDropped, text: "Events were removed for lack of disk space before they could be sent."}
	for _, s := range all {
		if s.Retired || s.Received.IsZero() {
			continue
		}
		switch last, told := r.Silent[s.Name]; {
		case told && !s.Received.Equal(last):
			delete(r.Silent, s.Name)
			back.add(s.Name, fmt.Sprintf("unheard for %s, with %s to send",
				durationText(s.Received.Sub(last)), view.Count(int(s.Unsent), "event")))
		case !told && s.State(c, now, limit) == sensors.SensorSilent:
			r.Silent[s.Name] = s.Received
			silent.add(s.Name, "last heard "+moment(s.Heard))
		}
		if told := r.Dropped[s.Name]; s.Dropped > 0 && s.Dropped != told.Count && now.Sub(told.Time).Abs() >= dropInterval {
			r.Dropped[s.Name] = reportedDrops{s.Dropped, now}
			if s.Dropped < told.Count { // it has a new data folder
				told.Count = 0
			}
			dropped.add(s.Name, view.Count(int(s.Dropped-told.Count), "event"))
		}
	}
	silent.title, back.title, dropped.title = silent.counted("went silent"), back.counted("came back"), dropped.counted("dropped events")
	for _, n := range []fleetNotice{silent, back, dropped} {
		if len(n.sensors) > 0 {
			news = append(news, n)
		}
	}
	return news
}

// A fleetNotice is news of the collector or of some sensors. Their names go to Slack, and not to the webhook.
type fleetNotice struct {
	kind        NoticeKind
	title, text string
	sensors     []string // a line for each
	time        time.Time
}

func (n *fleetNotice) add(sensor, fact string) {
	n.sensors = append(n.sensors, clean(sensor, maxFact)+": "+fact)
}

func (n fleetNotice) counted(what string) string {
	return view.Count(len(n.sensors), "sensor") + " " + what
}

func (n fleetNotice) message(cfg Config) message {
	m := message{title: n.title, command: "antlion sensors", page: "/sensors", footer: cfg.footer(moment(n.time))}
	m.lines = append(m.lines, n.sensors[:min(len(n.sensors), maxSensorsNamed)]...)
	if len(n.sensors) == 1 {
		m.gist = "(" + n.sensors[0] + ")"
	}
	if more := len(n.sensors) - maxSensorsNamed; more > 0 {
		m.addf("and %d more", more)
	}
	m.lines = append(m.lines, n.text)
	return m
}

func (n fleetNotice) record(Guard) record {
	return record{Type: "sensor.notice", Timestamp: n.time, Data: noticeRecord{Kind: n.kind, Title: n.title, Text: n.text, Sensors: len(n.sensors)}}
}

// durationText writes a length of time in the largest unit of which there are two or more.
func durationText(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return view.Count(int(d/time.Second), "second")
	case d < 2*time.Hour:
		return view.Count(int(d/time.Minute), "minute")
	case d < 2*day:
		return view.Count(int(d/time.Hour), "hour")
	}
	return view.Count(int(d/day), "day")
}

// sensorsOf counts the sensors that have seen a subject. It gives zero for a finding, and outside a fleet.
func (p *pass) sensorsOf(ctx context.Context, key string) (int, error) {
	var payload capture.Hash
	var family string
	switch kind, name, _ := strings.Cut(key, ":"); kind + ":" {
	case familyKey:
		family = name
	case payloadKey:
		if err := payload.UnmarshalText([]byte(name)); err != nil {
			return 0, err
		}
	default:
		return 0, nil
	}
	scope, err := p.sensors.Scope(ctx)
	if err != nil || !scope.Fleet {
		return 0, err
	}
	names, err := p.sensors.OfFamily(ctx, family, payload)
	return len(names), err
}

func seenBy(sensors int) string {
	if sensors == 0 {
		return ""
	}
	return "; seen by " + view.Count(sensors, "sensor")
}
