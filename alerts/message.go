package alerts

import (
	"fmt"
	"regexp"
	"time"

	"antlion/internal/text/inert"
)

// Lengths in characters before defanging, which can double them. Even so, each
// line stays within Slack's limits.
const (
	maxName = 32
	maxFact = 90
	maxList = 180
)

const timeLayout = "2 Jan 15:04:05 UTC"

// A message is an alert as a person reads it. Whatever goes into it
// from outside the program passes through clean or defuse first.
type message struct {
	title   string
	gist    string // follows the title in a notification
	lines   []string
	excerpt string
	command string
	page    string // a path in the console, made of a hash or id alone
	footer  string
}

func (m *message) addf(format string, args ...any) {
	m.lines = append(m.lines, fmt.Sprintf(format, args...))
}

// addFact adds a labelled line, unless there is nothing to say.
func (m *message) addFact(label, value string) {
	if value != "" {
		m.addf("%s: %s", label, value)
	}
}

// clean makes untrusted text one inert line of about n characters.
func clean(s string, n int) string {
	return defuse(inert.Clip(inert.Line(inert.Clip(s, n)), n))
}

var (
	// Slack reads no markup in the blocks that we use, but people paste and
	// forward alerts, and other chat servers take Slack's webhooks.
	bracketMention = regexp.MustCompile(`<([!@#])`)
	bareMention    = regexp.MustCompile(`(?i)@(channel|here|everyone)`)
	// Defang spares whatever looks like a call, such as www.example(.
	www = regexp.MustCompile(`(?i)\b(www)\.`)
)

// defuse breaks links and mentions. It comes after clipping, which could make a
// host name out of something that was not one.
func defuse(s string) string {
	s = www.ReplaceAllString(inert.Defang(s), "$1[.]")
	return bareMention.ReplaceAllString(bracketMention.ReplaceAllString(s, "<[$1]"), "[@]$1")
}

func footer(sensor, when string) string {
	if sensor == "" {
		return "Antlion · " + when
	}
	return "Antlion sensor " + clean(sensor, maxFact) + " · " + when
}

// footer signs a message that is not about one event.
func (c Config) footer(when string) string {
	if c.Collector {
		return "Antlion collector · " + when
	}
	return footer(c.Sensor, when)
}

func moment(t time.Time) string { return t.UTC().Format(timeLayout) }

func period(from, to time.Time) string { return moment(from) + " to " + moment(to) }
