package alerts

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// noticeInterval is the least time between notices of one kind.
const noticeInterval = 15 * time.Minute

// A NoticeKind says what a notice is about, to a program.
type NoticeKind string

// The kinds of notice.
const (
	NoticeTest        NoticeKind = "test"
	NoticeStoreFailed NoticeKind = "store_failed"
	NoticeRecovered   NoticeKind = "store_recovered"
	NoticeDiskLow     NoticeKind = "disk_low"
	NoticeHistoryLost NoticeKind = "history_lost"
	NoticeLogHeld     NoticeKind = "log_held"
	NoticeWorkerLost  NoticeKind = "worker_lost"

	NoticeSensorSilent       NoticeKind = "sensor_silent"
	NoticeSensorBack         NoticeKind = "sensor_back"
	NoticeEventsDropped      NoticeKind = "events_dropped"
	NoticeNATSUnreachable    NoticeKind = "nats_unreachable"
	NoticeCollectorBehind    NoticeKind = "collector_behind"
	NoticeCollectorRecovered NoticeKind = "collector_recovered"
	NoticeCollectorResumed   NoticeKind = "collector_resumed"
)

// A Notice is news of the sensor itself. Every channel renders it.
type Notice struct {
	Kind NoticeKind
	// Title and Text are the program's own words, and are sent as they are.
	Title, Text string
	// Detail may come from anywhere, such as an error. It is made inert or redacted.
	Detail string
	// Command is what to run next, if anything.
	Command string
}

type datedNotice struct {
	Notice
	time time.Time
}

func (n datedNotice) message(cfg Config) message {
	m := message{title: n.Title, excerpt: clean(n.Detail, maxExcerpt), command: n.Command, footer: cfg.footer(moment(n.time))}
	if n.Text != "" {
		m.lines = []string{n.Text}
	}
	return m
}

func testNotice(cfg Config, now time.Time) datedNotice {
	return datedNotice{time: now, Notice: Notice{
		Kind: NoticeTest, Title: "Test alert from Antlion", Command: "antlion alerts test",
		Text: fmt.Sprintf("Exploits of %v severity or worse will be reported here, up to %d an hour.", cfg.MinSeverity, cfg.MaxPerHour),
	}}
}

func storeFailure(err error) Notice {
	return Notice{
		Kind: NoticeStoreFailed, Title: "Antlion cannot write to its database", Detail: err.Error(),
		Text: "Requests are not being recorded. Check the free space and permissions of the data folder.",
	}
}

// A pendingNotice waits in a sender's memory.
type pendingNotice struct {
	datedNotice
	body        []byte // kept from the first attempt, with its id
	ownFailures int
}

// raise queues a notice in place of any of its kind, unless one was raised lately.
func (c *sender) raise(n Notice, now time.Time) (raised bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Before(c.nextNotice[n.Kind]) {
		return false
	}
	c.nextNotice[n.Kind] = now.Add(noticeInterval)
	c.notices = slices.DeleteFunc(c.notices, func(p pendingNotice) bool { return p.Kind == n.Kind })
	c.notices = append(c.notices, pendingNotice{datedNotice: datedNotice{n, now}})
	c.notify()
	return true
}

func (c *sender) takeNotice() (n pendingNotice, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ok = len(c.notices) > 0; ok {
		n, c.notices = c.notices[0], c.notices[1:]
	}
	return n, ok
}

// retryNotice puts a notice back, unless a newer one of its kind has come.
func (c *sender) retryNotice(n pendingNotice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.notices, func(p pendingNotice) bool { return p.Kind == n.Kind }) {
		c.notices = append(c.notices, n)
	}
}

func (c *sender) sendNotice(ctx context.Context, n pendingNotice) time.Duration {
	if n.body == nil {
		var err error
		if n.body, err = c.channel.encode(n.datedNotice); err != nil {
			c.cfg.Logger.Error("a notice was discarded", "error", err)
			return sendInterval
		}
	}
	_, failed := c.channel.deliver(ctx, attempt{body: n.body})
	c.noteAttempt(failed)
	if failed == nil {
		return c.succeeded()
	}
	if failed.kind == unclear {
		n.ownFailures++
	}
	if failed.kind == rejected || n.ownFailures >= maxOwnFailures {
		c.cfg.Logger.Error("a notice was discarded", "error", failed)
	} else {
		c.retryNotice(n)
	}
	return c.backOff(failed)
}
