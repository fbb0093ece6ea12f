// Package bait serves routes that an operator describes in TOML files, so that a
// new flaw can be imitated without a rebuild. A [Folder] follows the files of a
// running sensor, and a [Trial] tries one [Bait] on stored requests.
package bait

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"antlion/capture"
	"antlion/emulators/bait/internal/jobs"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

// The values of a file's flag key: which matching requests count as exploits.
const (
	flagHarmful = "harmful"
	flagAlways  = "always"
	flagNever   = "never"
)

// A Bait is one checked file. It never changes, so it is safe for concurrent use.
type Bait struct {
	finding capture.Finding
	flag    string
	match   match
	field   *field // nil if the route takes no code
	// missing is nil if the persona answers a request without the field.
	success, failure, missing *reply
}

// Name is what events call the bait's finding.
func (b *Bait) Name() string { return b.finding.Name }

// An Answer is what a bait made of a request that it matched.
type Answer struct {
	// Field names where Text was found. It is empty if nothing was.
	Field, Text string
	Flagged     bool
	// Reply is nil if the request is left to the persona.
	Reply *capture.Reply
}

// answer returns nil if the request does not match.
func (b *Bait) answer(persona string, box *sandbox.Sandbox, r *http.Request) *Answer {
	if !b.match.aimedAt(persona, r.Method, r.URL.Path) {
		return nil
	}
	c := &fastapi.Context{Context: &gin.Context{Request: r, Params: b.match.params(r.URL.Path)}, Exchange: capture.ExchangeOf(r)}
	if !b.match.conditionsHold(c) {
		return nil
	}
	a := &Answer{Flagged: b.flag == flagAlways}
	if b.field == nil {
		a.Reply = b.success.fill(jobs.Outcome{})
	} else if text, found := b.field.find(c); found {
		a.Field, a.Text = b.field.name, text
		b.run(c.Exchange, box, a)
	} else if b.missing != nil {
		a.Reply = b.missing.fill(jobs.Outcome{})
	}
	if a.Flagged {
		c.Exchange.Flag(b.finding)
	}
	return a
}

func (b *Bait) run(x *capture.Exchange, box *sandbox.Sandbox, a *Answer) {
	if x.Submit(a.Field, a.Text) != nil {
		a.Reply = asReply(fastapi.InternalError())
		return
	}
	o, err := jobs.Run.Run(box, x, jobs.Code{Language: b.field.language, Text: a.Text})
	if err != nil {
		o = jobs.TimedOut()
	}
	if b.flag == flagHarmful {
		a.Flagged = o.Touched || isExploit(x, a.Text)
	}
	if o.Status == 0 {
		a.Reply = b.success.fill(o)
	} else {
		a.Reply = b.failure.fill(o)
	}
}

// isExploit is for an attack that failed, or that this route would not have run.
func isExploit(x *capture.Exchange, text string) bool {
	a, _ := worker.ForRequest(x).Analyze(text) // after a loss, the scan has judged it
	return a.Verdict == capture.Exploit
}

func asReply(r *fastapi.Response) *capture.Reply {
	return &capture.Reply{Status: r.Status, Header: r.Header, Body: r.Body}
}
