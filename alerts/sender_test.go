package alerts

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/internal/testkit/slacktest"
)

type refused = slacktest.Failure

func TestFailuresKeepTheAlert(t *testing.T) {
	elsewhere := slacktest.New(t)
	for name, c := range map[string]struct {
		via     func(*rig)
		failure refused
		wait    time.Duration
		log     string
	}{
		"429":             {withWebhook, refused{Status: 429, RetryAfter: "30"}, 30 * time.Second, "too many"},
		"429 with token":  {withToken, refused{Status: 429, RetryAfter: "7"}, 7 * time.Second, "too many"},
		"bare 429":        {withWebhook, refused{Status: 429}, time.Second, "too many"},
		"garbled 429":     {withToken, refused{Status: 429, RetryAfter: "NaN"}, time.Second, "too many"},
		"endless 429":     {withWebhook, refused{Status: 429, RetryAfter: "99999999999999"}, time.Hour, "too many"},
		"429 with a date": {withWebhook, refused{Status: 429, RetryAfter: "Fri, 01 Jan 2100 00:00:00 GMT"}, time.Hour, "too many"},
		"500":             {withWebhook, refused{Status: 500, Code: slacktest.Secret}, time.Second, "HTTP 500"},
		"hang-up":         {withWebhook, refused{}, time.Second, "no usable answer"},
		"API trouble":     {withToken, refused{Status: 200, Code: "internal_error"}, time.Second, "internal_error"},
		"dead webhook":    {withWebhook, refused{Status: 404, Code: "no_service"}, time.Minute, "ANTLION_SLACK_WEBHOOK"},
		"400, bad URL":    {withWebhook, refused{Status: 400, Code: "invalid_token"}, time.Minute, "ANTLION_SLACK_WEBHOOK"},
		"not invited":     {withToken, refused{Status: 200, Code: "not_in_channel"}, time.Minute, "/invite"},
		"no error code":   {withToken, refused{Status: 200}, time.Minute, "API address"},
		"redirect":        {withToken, refused{Status: 307, Location: elsewhere.APIURL}, time.Minute, "not followed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.via)
			r.save(numbered(alice, 1))
			r.watch(0)
			r.slack.FailNext(c.failure)
			if wait := r.sender.step(t.Context()); wait != c.wait {
				t.Errorf("waits %v, want %v", wait, c.wait)
			}
			r.expect(0, "echo(1)")
			wantText(t, r.log.String(), c.log, "reaching Slack again")
		})
	}
	if elsewhere.Requests() > 0 {
		t.Error("a redirect was followed")
	}
}

func TestOutageAndRestart(t *testing.T) {
	r := newRig(t)
	r.slack.Fail(refused{Status: http.StatusBadGateway})
	r.save(numbered(alice, 1))
	r.watch(0)
	var waits []int
	for range 100 {
		waits = append(waits, int(r.sender.step(t.Context()).Seconds()))
	}
	if got, want := slices.Compact(waits), []int{1, 2, 4, 8, 10, 60}; !slices.Equal(got, want) {
		t.Errorf("waits of %v seconds, want %v", got, want)
	}
	if lines := strings.Count(r.log.String(), "\n"); lines != 1 {
		t.Errorf("logged %d lines, want 1", lines)
	}
	r.save(numbered(alice, 2)) // not yet read
	r.restart()
	r.slack.Recover()
	r.expect(0, "echo(1)", "echo(2)")
	r.restart()
	r.expect(0)
}

func TestRejectedMessageDoesNotBlockTheRest(t *testing.T) {
	r := newRig(t)
	bad := refused{Status: http.StatusBadRequest, Code: "invalid_payload"}
	r.slack.FailNext(bad, bad, bad)
	r.save(numbered(alice, 1), numbered(bob, 2), numbered(alice, 3))
	if bare := r.expect(0, "from "+bob, "echo(3)")[0]; strings.Contains(bare.Text, "\n") {
		t.Errorf("want the notification alone, got %q", bare.Text)
	}
	wantText(t, r.log.String(), "discarded", "invalid_payload")
}

func TestStoreFailureIsReportedWithoutTheStore(t *testing.T) {
	r := newRig(t)
	r.must(r.store.Close())
	r.slack.FailNext(refused{Status: http.StatusInternalServerError})
	for range 10 {
		r.StoreFailed(errors.New("database or disk is full"))
		r.sender.step(t.Context())
	}
	if got := r.slack.Messages(); len(got) != 1 {
		t.Fatalf("want one message, got %+v", got)
	}
	r.slack.WaitFor("disk is full")
	r.sender.raise(storeFailure(errors.New("still full")), time.Now().Add(noticeInterval))
	r.sender.step(t.Context())
	r.slack.WaitFor("still full")
}

// breakOutbox makes one kind of statement fail there, until mend is called.
func (r *rig) breakOutbox(statement string) (mend func()) {
	db, err := sql.Open("sqlite3", filepath.Join(r.dir, "antlion.db"))
	r.must(err)
	_, err = db.Exec(`CREATE TRIGGER broken BEFORE ` + statement + ` ON outbox BEGIN SELECT raise(ABORT, 'no room'); END`)
	r.must(err)
	return func() {
		_, err := db.Exec(`DROP TRIGGER broken`)
		r.must(errors.Join(err, db.Close()))
	}
}

func TestFailedCommitLosesNothing(t *testing.T) {
	r := newRig(t)
	r.save(numbered(alice, 1))
	mend := r.breakOutbox("INSERT")
	if err := r.watcher.catchUp(t.Context(), time.Now); err == nil {
		t.Error("the commit did not fail")
	}
	mend()
	r.expect(0, "echo(1)")
	r.expect(DefaultDigestInterval)
}

func TestMessageStuckInTheOutboxIsSentOnce(t *testing.T) {
	r := newRig(t)
	r.save(numbered(alice, 1), numbered(alice, 2))
	r.watch(0)
	mend := r.breakOutbox("DELETE")
	for range 5 {
		r.sender.step(t.Context())
	}
	if got := r.slack.Messages(); len(got) != 2 || !strings.Contains(got[1].Text, "no room") {
		t.Errorf("want the first alert and then the alarm, got %+v", got)
	}
	mend()
	r.expect(0, "echo(2)")
}

// run starts the alerter on the real clock. The function that it returns stops it.
func (r *rig) run() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.Run(ctx)
	}()
	stop = func() { cancel(); <-done }
	r.t.Cleanup(stop)
	return stop
}

func TestRunPacesAndDeliversAtShutdown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.save(numbered(alice, 1)) // between New and Run
	stop := r.run()
	r.slack.WaitFor("echo(1)")
	r.save(numbered(alice, 2))
	stop()
	r.start()
	r.deliver(0) // nothing, unless the machine was too slow for the grace
	got := r.slack.Messages()
	if len(got) != 2 || got[1].Time.Sub(got[0].Time) < sendInterval {
		t.Errorf("want two messages, a second or more apart: %+v", got)
	}
}

func TestRunDeliversWhatArrivedJustBeforeItStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	stop := r.run()
	r.save(numbered(alice, 1))
	stop()
	if got := r.slack.Messages(); len(got) != 1 {
		t.Errorf("want one message, got %+v", got)
	}
}

func TestRunHonoursRetryAfterAtShutdown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.slack.FailNext(refused{Status: http.StatusTooManyRequests, RetryAfter: "600"})
	stop := r.run()
	r.save(numbered(alice, 1))
	r.slack.WaitRequests(1)
	r.save(numbered(alice, 2))
	stop()
	if n := r.slack.Requests(); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
	r.restart()
	r.expect(0, "echo(1)", "echo(2)")
}
