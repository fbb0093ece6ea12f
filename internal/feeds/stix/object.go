// Package stix writes a feed in STIX 2.1, as one bundle or as a series of changes.
//
// It uses no custom properties, which strict readers refuse.
package stix

import (
	"bytes"
	"encoding/json"
	"time"
)

// SpecVersion is the version of STIX that every object follows.
const SpecVersion = "2.1"

// MediaType is that of STIX in this version.
const MediaType = "application/stix+json;version=" + SpecVersion

// An Object is one version of a STIX object.
type Object struct {
	Type, ID string
	// Version is when it was last modified.
	Version time.Time
	// Added is its place among the changes: a microsecond that no other object has.
	Added time.Time
	body  any
}

// MarshalJSON returns the object as it is published.
func (o Object) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(o.body)
	return bytes.TrimSpace(text.Bytes()), err
}

// Timestamp writes a time with the three decimals that STIX demands.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// common holds the properties of every object but a marking.
type common struct {
	Type        string      `json:"type"`
	SpecVersion string      `json:"spec_version"`
	ID          string      `json:"id"`
	Created     string      `json:"created"`
	Modified    string      `json:"modified"`
	CreatedBy   string      `json:"created_by_ref,omitempty"`
	Markings    []string    `json:"object_marking_refs"`
	Revoked     bool        `json:"revoked,omitempty"`
	Confidence  int         `json:"confidence,omitempty"`
	References  []reference `json:"external_references,omitempty"`

	version time.Time
}

// object wraps a body that embeds c.
func (c common) object(body any) Object {
	return Object{Type: c.Type, ID: c.ID, Version: c.version, body: body}
}

type reference struct {
	Source string `json:"source_name"`
	ID     string `json:"external_id"`
}

// named is an identity, an attack pattern or a vulnerability.
type named struct {
	common
	Name          string `json:"name"`
	Description   string `json:"description,omitempty"`
	IdentityClass string `json:"identity_class,omitempty"`
}

type indicatorBody struct {
	common
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Types       []string `json:"indicator_types"`
	Labels      []string `json:"labels"`
	Pattern     string   `json:"pattern"`
	PatternType string   `json:"pattern_type"`
	ValidFrom   string   `json:"valid_from"`
	ValidUntil  string   `json:"valid_until"`

	Extensions extensions `json:"extensions"`
}

type extensions struct {
	OpenCTI openCTI `json:"extension-definition--ea279b3e-5c71-4632-ac08-831c66a786ba"`
}

// openCTI stands in for the x_opencti_ properties. A reader that does not know an extension ignores it.
type openCTI struct {
	Type       string `json:"extension_type"`
	Observable string `json:"main_observable_type"`
	Score      int    `json:"score"`
}

type sighting struct {
	common
	Of        string   `json:"sighting_of_ref"`
	Where     []string `json:"where_sighted_refs"`
	FirstSeen string   `json:"first_seen"`
	LastSeen  string   `json:"last_seen"`
	Count     int      `json:"count"`
}

type relationship struct {
	common
	Kind   string `json:"relationship_type"`
	Source string `json:"source_ref"`
	Target string `json:"target_ref"`
	Start  string `json:"start_time,omitempty"`
	Stop   string `json:"stop_time,omitempty"`
}

// maxPlaced is how many objects can share a millisecond.
const maxPlaced = 1000

// place spreads objects over the microseconds up to added. The last lands on added
// itself, a whole millisecond, because OpenCTI keeps no finer part of its cursor.
func place(objects []Object, added time.Time) []Object {
	for i := range objects {
		objects[i].Added = added.Add(-time.Duration(len(objects)-1-i) * time.Microsecond)
	}
	return objects
}
