package stix

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/feeds"
	"antlion/internal/feeds/mitre"
)

// A publisher holds what the objects of one feed share, as the ledger stood at one time.
type publisher struct {
	namespace uuid.UUID
	identity  string
	markings  []string
	// objects has the shared objects, each after those it refers to, in the order of Added.
	objects []Object
	// needs has the objects that go with a topic, as indexes of objects.
	needs map[feeds.Topic][]int
}

var self = feeds.Topic{Kind: feeds.Publisher}

func readPublisher(ctx context.Context, feed *feeds.Feed, from ledger) (*publisher, error) {
	topicEntries, err := from.TopicEntries(ctx)
	if err != nil {
		return nil, err
	}
	tlp, ok := markings[feed.TLP]
	if !ok {
		return nil, fmt.Errorf("STIX has no marking for the TLP level %q", feed.TLP)
	}
	p := &publisher{namespace: feed.Namespace, needs: map[feeds.Topic][]int{}}
	p.identity = p.id("identity", "publisher")
	for _, marking := range tlp {
		p.markings = append(p.markings, marking.ID)
	}
	index := map[string]int{}
	for _, in := range topicEntries {
		var objects []Object
		if in.Topic == self {
			c := p.common("identity", p.identity, in.Created, in.Modified)
			c.CreatedBy = ""
			objects = append(slices.Clone(tlp), c.object(named{common: c, Name: feed.Name, IdentityClass: "organization"}))
		} else {
			objects = p.topic(in)
		}
		// A MITRE technique goes with the first topic that has it.
		start := len(p.objects)
		for _, object := range objects {
			if _, ok := index[object.ID]; !ok {
				index[object.ID] = len(p.objects)
				p.objects = append(p.objects, object)
			}
			p.needs[in.Topic] = append(p.needs[in.Topic], index[object.ID])
		}
		place(p.objects[start:], in.Added)
	}
	return p, nil
}

func (p *publisher) id(kind, name string) string {
	return kind + "--" + uuid.NewSHA1(p.namespace, []byte("stix "+kind+" "+name)).String()
}

func (p *publisher) topicID(topic feeds.Topic) string {
	if topic.Kind == feeds.CVE {
		return p.id("vulnerability", topic.Name)
	}
	return p.id("attack-pattern", string(topic.Kind)+" "+topic.Name)
}

func (p *publisher) mitreID(technique mitre.Technique) string {
	return p.id("attack-pattern", technique.ID)
}

func (p *publisher) common(kind, id string, created, modified time.Time) common {
	return common{
		Type: kind, SpecVersion: SpecVersion, ID: id, Created: Timestamp(created), Modified: Timestamp(modified),
		CreatedBy: p.identity, Markings: p.markings, version: modified,
	}
}

// topic returns a vulnerability, or else an attack pattern with those of MITRE that it is related to.
func (p *publisher) topic(in feeds.TopicEntry) []Object {
	id := p.topicID(in.Topic)
	if in.Kind == feeds.CVE {
		c := p.common("vulnerability", id, in.Created, in.Modified)
		c.References = cveReferences(in.Name)
		return []Object{c.object(named{common: c, Name: in.Name})}
	}
	own := describe(p.common("attack-pattern", id, in.Created, in.Modified), in.Topic)
	objects := []Object{own.object(own)}
	for _, technique := range mitre.For(in.Topic) {
		theirs := named{common: p.common("attack-pattern", p.mitreID(technique), in.Created, in.Modified), Name: technique.Name}
		theirs.References = []reference{{"mitre-attack", technique.ID}}
		if technique.ATLAS {
			// The two catalogues share names, and some consumers merge by name.
			theirs.Name += " (ATLAS)"
			theirs.References[0].Source = "mitre-atlas"
		}
		c := p.common("relationship", p.id("relationship", id+" "+technique.ID), in.Created, in.Modified)
		objects = append(objects, theirs.object(theirs), c.object(relationship{common: c, Kind: "related-to", Source: id, Target: theirs.ID}))
	}
	return objects
}

func describe(c common, topic feeds.Topic) named {
	n := named{common: c}
	switch topic.Kind {
	case feeds.Technique:
		t, _ := taxonomy.Lookup(topic.Name)
		n.Name, n.Description, n.References = t.Name, t.Explanation, cveReferences(t.CVEs...)
	case feeds.Intent:
		for _, intent := range taxonomy.Intents {
			if intent.ID == topic.Name {
				n.Description = intent.Explanation
			}
		}
	case feeds.Finding:
		n.Description = "A request that aims at a known flaw, which the honeypot may pretend to have."
		if topic.Name == capture.FindingStolenKey {
			n.Description = "Uses a fake credential that was taken from the honeypot."
		}
	}
	n.Name = cmp.Or(n.Name, fmt.Sprintf("%s (%s)", topic.Name, topic.Kind))
	return n
}

// wellFormedCVE is what STIX accepts from the source "cve". A bait file can name more.
var wellFormedCVE = regexp.MustCompile(`^CVE-\d{4}-(0\d{3}|[1-9]\d{3,})$`)

func cveReferences(ids ...string) []reference {
	var references []reference
	for _, id := range ids {
		if wellFormedCVE.MatchString(id) {
			references = append(references, reference{"cve", id})
		}
	}
	return references
}
