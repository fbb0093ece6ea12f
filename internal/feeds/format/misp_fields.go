package format

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/feeds"
	"antlion/internal/feeds/mitre"
)

// A mispHeader is what the manifest repeats of an event.
type mispHeader struct {
	Info        string    `json:"info"`
	Date        string    `json:"date"`
	Timestamp   int64     `json:"timestamp,string"`
	Analysis    int       `json:"analysis,string"`
	ThreatLevel int       `json:"threat_level_id,string"`
	Creator     mispOrg   `json:"Orgc"`
	Tags        []mispTag `json:"Tag"`
}

type mispOrg struct {
	Name string    `json:"name"`
	UUID uuid.UUID `json:"uuid"`
}

type mispTag struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
}

type mispAttribute struct {
	UUID      uuid.UUID `json:"uuid"`
	Type      string    `json:"type"`
	Category  string    `json:"category"`
	Value     string    `json:"value"`
	ToIDS     bool      `json:"to_ids"`
	Deleted   bool      `json:"deleted"`
	Timestamp int64     `json:"timestamp,string"`
	Comment   string    `json:"comment"`
	FirstSeen string    `json:"first_seen,omitempty"`
	LastSeen  string    `json:"last_seen,omitempty"`
	Tags      []mispTag `json:"Tag,omitempty"`
}

const (
	mispOngoing      = 1
	mispMicroseconds = "2006-01-02T15:04:05.000000-07:00"
	mispGalaxyColour = "#0088cc"
	mispTopicColour  = "#8a6d3b"
)

var (
	mispTLPColours   = map[string]string{"clear": "#ffffff", "green": "#33ff00", "amber": "#ffc000", "amber+strict": "#ffc000", "red": "#ff2b2b"}
	mispThreatLevels = map[capture.Severity]int{
		capture.SeverityCritical: 1, capture.SeverityHigh: 1, capture.SeverityMedium: 2, capture.SeverityLow: 3, capture.SeverityNone: 4,
	}
	mispRoles = map[feeds.Role]string{
		feeds.Source:  "Sent an exploit to a honeypot or used a key stolen from it",
		feeds.Named:   "Named in an exploit, and may be innocent",
		feeds.Payload: "Hash of an exploit",
	}
)

func (m *mispFeed) header(event *mispEvent) mispHeader {
	date := event.day.start().Format(time.DateOnly)
	return mispHeader{
		Info: m.Feed.Name + ": attacks on LLM platforms, first listed " + date, Date: date,
		Timestamp: event.stamp, Analysis: mispOngoing, ThreatLevel: mispThreatLevels[event.severity],
		Creator: mispOrg{m.Feed.Name, uuid.NewSHA1(m.Feed.Namespace, []byte("misp organisation"))},
		Tags:    []mispTag{{"tlp:" + m.Feed.TLP, mispTLPColours[m.Feed.TLP]}},
	}
}

func (m *mispFeed) attribute(i feeds.Indicator) mispAttribute {
	a := mispAttribute{
		UUID: i.ID, Type: string(i.Type), Category: "Network activity", Value: i.Value,
		ToIDS:   i.Current(m.asOf) && (i.Blockable || i.Role == feeds.Payload),
		Deleted: i.Revoked, Timestamp: m.stamp(m.lastChange(i)), Comment: "Withdrawn by the publisher.",
		FirstSeen: i.FirstSeen.UTC().Format(mispMicroseconds), LastSeen: i.LastSeen.UTC().Format(mispMicroseconds),
	}
	switch {
	case i.Type == indicator.SHA256:
		a.Category = "Payload delivery"
	case i.Role == feeds.Source:
		a.Type = "ip-src"
	case i.Type == indicator.IPv4 || i.Type == indicator.IPv6:
		a.Type = "ip-dst"
	}
	if !i.Revoked {
		a.Tags = mispTags(i.Topics)
		a.Comment = fmt.Sprintf("%s. Events: %d. Confidence: %d. Severity: %s. Valid until %s.",
			mispRoles[i.Role], i.Count, i.Confidence, i.Severity, i.Expires.UTC().Format(time.RFC3339))
	}
	return a
}

func mispTags(topics []feeds.Topic) (tags []mispTag) {
	for _, topic := range topics {
		tags = append(tags, mispTag{`antlion:` + string(topic.Kind) + `="` + topic.Name + `"`, mispTopicColour})
		for _, t := range mitre.For(topic) {
			// A cluster's value ends in its id in the ATT&CK galaxy, but not in the ATLAS one.
			tag := mispTag{`misp-galaxy:mitre-attack-pattern="` + t.Name + " - " + t.ID + `"`, mispGalaxyColour}
			if t.ATLAS {
				tag.Name = `misp-galaxy:mitre-atlas-attack-pattern="` + t.Name + `"`
			}
			tags = appendNew(tags, tag)
		}
	}
	return tags
}

func (event *mispEvent) vulnerability(cve string) mispAttribute {
	return mispAttribute{
		UUID: uuid.NewSHA1(event.id, []byte(cve)), Type: "vulnerability", Category: "External analysis",
		Value: cve, Timestamp: event.stamp, Comment: "Exploitation was attempted.",
	}
}
