package format

import (
	"bytes"
	"io"
	"net/http/httputil"
	"net/netip"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/feeds"
	"antlion/internal/feeds/mitre"
	"antlion/internal/lists"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

const maxECSMessage = 200 // characters

// ecsSeverities are the numbers that Elastic's own rules give to these names.
var ecsSeverities = map[capture.Severity]int{
	capture.SeverityLow: 21, capture.SeverityMedium: 47, capture.SeverityHigh: 73, capture.SeverityCritical: 99,
}

// ecsLineOf leaves invalid UTF-8 to the JSON encoder, which replaces it.
func ecsLineOf(e *capture.Event, annex search.Annex) *ecsLine {
	l := &ecsLine{
		Timestamp: e.Time.UTC().Format("2006-01-02T15:04:05.000000Z"),
		Event: ecsEvent{
			ID: e.ID, Sequence: e.Seq, Kind: "event", Category: []string{"web"}, Type: []string{"access"},
			Action: "request", Module: "antlion", Dataset: "antlion.events",
		},
		Own: ecsOwn{
			Persona: e.Persona, Verdict: e.Verdict, Severity: e.Severity, Truncated: e.Truncated, Fault: e.Fault,
			Findings: e.Findings, Credentials: e.Credentials, TokensUsed: e.TokensUsed, TokensIssued: e.TokensIssued,
			Activity: e.Activity, Signatures: view.SignatureNames(e), Model: e.Model, Run: e.Run,
		},
	}
	l.ECS.Version = ecsVersion
	l.Observer.Type, l.Observer.Product, l.Observer.Name = "honeypot", "Antlion", e.Sensor
	l.addAddresses(e)
	l.addRequest(e, annex)
	for _, s := range e.Submissions {
		hash, a := s.Payload.Hash, &s.Payload.Analysis
		l.Related.Hashes = appendNew(l.Related.Hashes, hash)
		l.Own.Payloads = append(l.Own.Payloads, ecsPayload{
			Hash: hash, Field: s.Field, Verdict: a.Verdict, Severity: a.Severity, Override: annex.PayloadRulings[hash],
			Family: a.Family, Novel: a.Novel, Techniques: a.Techniques, Intents: a.Intents, Commands: a.Commands, Indicators: a.Indicators,
		})
	}
	for _, f := range e.Files {
		l.Related.Hashes = appendNew(l.Related.Hashes, f.Hash)
		l.Own.Files = append(l.Own.Files, ecsFile{f.Path, f.Hash})
	}
	l.judge(e, annex)
	summary := l.Event.Action + " from " + l.Source.IP.String() + " to " + e.Persona + ": " + l.HTTP.Request.Method + " " + l.URL.Original
	if e.Fault == capture.FaultSilent {
		summary = "silent connection from " + l.Source.IP.String() + " to " + e.Persona
	}
	l.Message = inert.Line(inert.Clip(strings.TrimRight(summary, ": "), maxECSMessage))
	return l
}

func (l *ecsLine) addAddresses(e *capture.Event) {
	// Elasticsearch refuses an address with a zone.
	relate := func(addr netip.Addr) netip.Addr {
		if addr = addr.Unmap().WithZone(""); addr.IsValid() {
			l.Related.IPs = appendNew(l.Related.IPs, addr)
		}
		return addr
	}
	s := &l.Source
	s.IP, s.Port = relate(e.Source.Addr()), e.Source.Port()
	s.Geo.Country, s.Geo.City = e.Geo.Country, e.Geo.City
	s.Geo.Location.Lat, s.Geo.Location.Lon = e.Geo.Latitude, e.Geo.Longitude
	s.AS.Number, s.AS.Organization.Name = e.Geo.ASN, e.Geo.Org
	l.Destination.IP, l.Destination.Port = relate(e.Local.Addr()), e.Local.Port()
	if e.Peer.Addr() != e.Source.Addr() {
		l.Own.Proxy = relate(e.Peer.Addr())
	}
	l.Own.Claimed = relate(e.Claimed)
}

func (l *ecsLine) addRequest(e *capture.Event, annex search.Annex) {
	l.Own.Clipped = annex.BodySize > len(annex.Body) || len(annex.Head) == maxECSText
	clip := func(text string) string { return text[:min(len(text), maxECSText)] }
	l.Own.Head, l.UserAgent.Original = string(annex.Head), clip(e.UserAgent)
	l.Own.HeaderOrder, l.TLS.Client.JA4 = e.HeaderOrder, e.JA4
	l.HTTP.Request.Method, l.HTTP.Response.Status = clip(e.Method), e.Status
	l.URL.Original = clip(e.Target)
	l.URL.Path, l.URL.Query, _ = strings.Cut(l.URL.Original, "?")
	if _, rest, absolute := strings.Cut(l.URL.Path, "://"); absolute && l.URL.Path[0] != '/' {
		_, path, _ := strings.Cut(rest, "/")
		l.URL.Path = "/" + path
	}
	body := annex.Body
	if len(body) > 0 && bytes.Contains(bytes.ToLower(annex.Head), []byte("\ntransfer-encoding:")) {
		// A body that is clipped ends in an error, and one that is not in chunks after all yields nothing.
		if content, _ := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); len(content) > 0 {
			body = content
		}
	}
	l.HTTP.Request.Body.Content, l.HTTP.Request.Body.Bytes = string(body), annex.BodySize
}

// judge makes an alert of what the rulings leave an exploit.
func (l *ecsLine) judge(e *capture.Event, annex search.Annex) {
	if e, l.Own.Override = triage.Apply(e, annex.SourceRuling, annex.PayloadRulings); e.Verdict != capture.Exploit {
		return
	}
	l.Event.Kind, l.Event.Action = "alert", "exploit"
	l.Event.Severity = ecsSeverities[max(e.Severity, capture.SeverityLow)]
	l.Event.Category, l.Event.Type = []string{"intrusion_detection", "web"}, []string{"info"}
	if len(e.TokensUsed) > 0 {
		l.Event.Action = capture.FindingStolenKey
	}
	if len(e.CVEs) > 0 {
		l.Vulnerability.IDs, l.Vulnerability.Enumeration = e.CVEs, "CVE"
	}
	for _, f := range slices.Concat(e.Findings, lists.Map(e.Signatures, capture.Signature.Finding)) {
		if f.Severity > capture.SeverityNone {
			l.addTechniques(feeds.Finding, f.Name)
		}
	}
	for _, s := range e.Submissions {
		if a := &s.Payload.Analysis; a.Verdict == capture.Exploit {
			l.addTechniques(feeds.Technique, a.Techniques...)
			l.addTechniques(feeds.Intent, a.Intents...)
		}
	}
	l.addTechniques(feeds.Intent, e.Run.Intents...)
}

func (l *ecsLine) addTechniques(kind feeds.TopicKind, names ...string) {
	for _, name := range names {
		for _, t := range mitre.For(feeds.Topic{Kind: kind, Name: name}) {
			if t.ATLAS {
				l.Own.ATLAS = appendNew(l.Own.ATLAS, t.ID)
				continue
			}
			l.Threat.Framework = "MITRE ATT&CK"
			technique := &l.Threat.Technique
			parent, _, isSub := strings.Cut(t.ID, ".")
			technique.IDs = appendNew(technique.IDs, parent)
			if isSub {
				technique.Sub.IDs = appendNew(technique.Sub.IDs, t.ID)
			}
		}
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
