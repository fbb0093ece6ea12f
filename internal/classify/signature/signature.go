// Package signature names everyday probes, and exploits that are aimed at other products.
//
// [Load] returns the shipped [Catalogue] with an operator's files and nuclei templates added, and
// [Catalogue.Match] applies it to an event. Matching only looks up fixed strings, so it needs no worker.
package signature

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"antlion/capture"
)

const (
	// maxMatches bounds the signatures of one event.
	maxMatches = 8
	// matchingVersion rises whenever the same signatures could match other requests.
	matchingVersion = 2
)

// A Signature is a known probe or exploit. A probe has no severity.
type Signature struct {
	capture.Finding
	About string
	// File is where it came from, or empty if it is shipped.
	File string

	rules []rule // any of which matches
	// kind says that it is for a kind of attack, whatever the product.
	kind bool
}

// Requests describes what it matches, with a line for each alternative.
func (s Signature) Requests() []string {
	lines := make([]string, len(s.rules))
	for i, r := range s.rules {
		lines[i] = r.String()
	}
	return lines
}

// breadth is lower the more that a match of one of its rules says about the product and the flaw.
func (s *Signature) breadth(u *rule) int {
	breadth := 0
	for _, broad := range []bool{s.kind, s.CVE == "", u.isGeneric()} {
		if broad {
			breadth++
		}
	}
	return breadth
}

// A Catalogue is an indexed set of signatures. It is safe for concurrent use.
type Catalogue struct {
	signatures []Signature
	index      index
}

func newCatalogue(signatures []Signature) *Catalogue {
	c := &Catalogue{signatures: signatures}
	for i := range signatures {
		for j := range signatures[i].rules {
			c.index.add(entry{&signatures[i].rules[j], i})
		}
	}
	return c
}

// All returns the signatures, the shipped ones first. The caller must not change them.
func (c *Catalogue) All() []Signature { return c.signatures }

// Digest differs between catalogues that could name a request differently.
func (c *Catalogue) Digest() string {
	h := sha256.New()
	fmt.Fprintln(h, matchingVersion)
	for _, s := range c.signatures {
		fmt.Fprintf(h, "%q %q %d\n", s.Name, s.CVE, s.Severity)
		for _, r := range s.rules {
			fmt.Fprintln(h, r.String(), r.reach)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Match returns the signatures that fit an event's request, the most severe first, and then the
// most specific. It reads only what a store keeps of an event.
func (c *Catalogue) Match(e *capture.Event) (found []capture.Signature) {
	r := newRequest(e)
	fitting := slices.DeleteFunc(c.index.candidates(r), func(candidate entry) bool {
		return !candidate.rule.matches(r) || r.explains(&c.signatures[candidate.signature], candidate.rule)
	})
	slices.SortFunc(fitting, func(a, b entry) int {
		s, t := &c.signatures[a.signature], &c.signatures[b.signature]
		return cmp.Or(cmp.Compare(t.Severity, s.Severity), s.breadth(a.rule)-t.breadth(b.rule), a.signature-b.signature)
	})
	for _, fit := range fitting {
		s := &c.signatures[fit.signature]
		byPath := s.Severity > capture.SeverityNone && fit.rule.isByPath()
		if i := slices.IndexFunc(found, func(f capture.Signature) bool { return f.Name == s.Name }); i >= 0 {
			found[i].ByPath = found[i].ByPath && (byPath || s.Severity == capture.SeverityNone)
		} else if len(found) < maxMatches {
			found = append(found, capture.Signature{
				Name: s.Name, CVE: s.CVE, Severity: s.Severity, ByPath: byPath, Own: s.File != "",
			})
		}
	}
	return found
}
