package feeds

import (
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/classify/indicator"
)

// A Role says what part a value played. An address can have two, as two indicators.
type Role string

// The roles.
const (
	Source  Role = "source"  // it sent an exploit or used a honeytoken
	Named   Role = "named"   // an exploit names it, which proves little
	Payload Role = "payload" // it is the hash of an exploit
)

// An Indicator is a value that the policy has listed. Everything in it is safe to publish.
type Indicator struct {
	// ID lasts until the indicator is revoked. A value that is listed again gets a new one.
	ID    uuid.UUID
	Type  indicator.Type
	Role  Role
	Value string

	FirstSeen, LastSeen time.Time
	// Expires is later than LastSeen, and moves with it.
	Expires time.Time
	// Count is the number of events, and Sensors the number of sensors that saw them.
	Count, Sensors int
	Confidence     int // 1 to 100
	Severity       capture.Severity
	// Topics say what it did, sorted by kind and name.
	Topics []Topic
	// Geo is where a source is.
	Geo geo.Location
	// Blockable says that it is an address that a firewall may drop.
	Blockable bool

	// Created and Modified are whole milliseconds. Modified rises with every change.
	Created, Modified time.Time
	// Added orders the changes for a client that polls: a whole millisecond that no
	// other indicator or topic has, later than that of every earlier change.
	Added time.Time
	// Revoked says that it was published and has been withdrawn.
	Revoked bool
}

// Current reports whether a consumer should act on the indicator at a time.
func (i Indicator) Current(now time.Time) bool { return !i.Revoked && now.Before(i.Expires) }

// A Topic is something that indicators have in common.
type Topic struct {
	Kind TopicKind `json:"kind"`
	Name string    `json:"name"`
}

// A TopicKind says which list a topic's name comes from.
type TopicKind string

// The kinds of topic.
const (
	Technique TopicKind = "technique"
	Intent    TopicKind = "intent"
	Finding   TopicKind = "finding"
	CVE       TopicKind = "cve"
	// Publisher is the one topic, without a name, that stands for the feed's own identity and marking.
	Publisher TopicKind = "publisher"
)

// A TopicEntry is a topic's place among the changes. It comes before every indicator that has the topic.
type TopicEntry struct {
	Topic
	// The times are as in [Indicator]. Modified and Added move when the publisher's name or TLP changes.
	Created, Modified, Added time.Time
}
