package stix

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/internal/feeds"
	"antlion/internal/feeds/mitre"
	"antlion/internal/text/inert"
)

const (
	// maxCount is the most that a sighting may claim.
	maxCount = 999_999_999
	// maxRelationships leaves room for the indicator and its sighting.
	maxRelationships = maxPlaced - 2
	// prefixBytes is how much of an indicator's id its sighting and relationships share.
	prefixBytes = 8
)

// IDPrefix returns what an object's id has in common with that of its indicator, if it has one.
func IDPrefix(id string) (prefix []byte, ok bool) {
	_, text, _ := strings.Cut(id, "--")
	parsed, err := uuid.Parse(text)
	return parsed[:prefixBytes], err == nil
}

// indicator returns an indicator, its sighting and its relationships, which change and are revoked together.
func (p *publisher) indicator(in feeds.Indicator) []Object {
	c := p.common("indicator", "indicator--"+in.ID.String(), in.Created, in.Modified)
	c.Revoked, c.Confidence = in.Revoked, in.Confidence
	part := func(kind, name string) common {
		id := uuid.NewSHA1(in.ID, []byte(name))
		copy(id[:], in.ID[:prefixBytes])
		part := c
		part.Type, part.ID = kind, kind+"--"+id.String()
		return part
	}

	// The dates must still be in order when they are cut to milliseconds.
	until := slices.MaxFunc([]time.Time{in.Expires, in.FirstSeen.Add(time.Millisecond)}, time.Time.Compare)
	role := roles[in.Role]
	seen := part("sighting", "sighting")
	objects := []Object{
		c.object(indicatorBody{
			common: c, Name: inert.Line(in.Value), Description: role.description + figures(in),
			Types: []string{role.indicatorType}, Labels: []string{"honeypot", "role:" + string(in.Role), "severity:" + in.Severity.String()},
			Pattern: pattern(in.Type, in.Value), PatternType: "stix", ValidFrom: Timestamp(in.FirstSeen), ValidUntil: Timestamp(until),
			Extensions: extensions{openCTI{"property-extension", observables[in.Type].openCTI, in.Confidence}},
		}),
		seen.object(sighting{seen, c.ID, []string{p.identity}, Timestamp(in.FirstSeen), Timestamp(in.LastSeen), min(in.Count, maxCount)}),
	}
	for _, target := range p.targets(in.Topics) {
		kind := "indicates"
		if strings.HasPrefix(target, "vulnerability--") {
			kind = "related-to" // STIX does not list a vulnerability as something indicated
		}
		// It has an end of its own, since nothing revokes it if the indicator loses the topic.
		link := part("relationship", target)
		objects = append(objects, link.object(relationship{link, kind, c.ID, target, Timestamp(in.FirstSeen), Timestamp(until)}))
	}
	return place(objects, in.Added)
}

// targets returns the ids of the topics and of their MITRE techniques, each once.
func (p *publisher) targets(topics []feeds.Topic) []string {
	var ids []string
	var named []mitre.Technique
	for _, topic := range topics {
		ids = append(ids, p.topicID(topic))
		for _, technique := range mitre.For(topic) {
			if !slices.Contains(named, technique) {
				named, ids = append(named, technique), append(ids, p.mitreID(technique))
			}
		}
	}
	return ids[:min(len(ids), maxRelationships)]
}

var roles = map[feeds.Role]struct{ indicatorType, description string }{
	feeds.Source:  {"malicious-activity", "Sent an exploit to a honeypot, or used a credential taken from one."},
	feeds.Named:   {"anomalous-activity", "Named in an exploit sent to a honeypot. The sender chose it, and it may belong to someone else."},
	feeds.Payload: {"malicious-activity", "The SHA-256 of an exploit sent to a honeypot."},
}

// figures holds nothing that a visitor wrote, since consumers render descriptions as Markdown.
func figures(in feeds.Indicator) string {
	text := fmt.Sprintf(" Events: %d. Sensors: %d.", in.Count, in.Sensors)
	if in.Geo.ASN != 0 {
		text += fmt.Sprintf(" Network: AS%d.", in.Geo.ASN)
	}
	if in.Geo.Country != "" {
		text += " Country: " + in.Geo.Country + "."
	}
	return text
}
