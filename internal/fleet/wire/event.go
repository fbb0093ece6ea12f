package wire

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/classify/taxonomy"
)

// An event is what a sensor saw. What it concluded is left out, since the collector does not take its word.
type event struct {
	Version int       `json:"version"`
	ID      uuid.UUID `json:"id"`
	Time    time.Time `json:"time"`
	Persona string    `json:"persona"`

	Source  netip.AddrPort `json:"source"`
	Peer    netip.AddrPort `json:"peer,omitzero"`
	Local   netip.AddrPort `json:"local,omitzero"`
	Claimed netip.Addr     `json:"claimed,omitzero"`
	Geo     geo.Location   `json:"geo,omitzero"`
	JA4     string         `json:"ja4,omitempty"`

	Method    text          `json:"method,omitempty"`
	Target    text          `json:"target,omitempty"`
	UserAgent text          `json:"user_agent,omitempty"`
	Head      []byte        `json:"head,omitempty"`
	Body      []byte        `json:"body,omitempty"`
	Truncated bool          `json:"truncated,omitempty"`
	Fault     capture.Fault `json:"fault,omitempty"`
	Unrouted  bool          `json:"unrouted,omitempty"`

	Status    int    `json:"status,omitempty"`
	ReplyHead []byte `json:"reply_head,omitempty"`
	ReplyBody []byte `json:"reply_body,omitempty"`

	Endpoint     capture.Endpoint  `json:"endpoint,omitempty"`
	Findings     []capture.Finding `json:"findings,omitempty"`
	Payloads     []payload         `json:"payloads,omitempty"`
	Credentials  []credential      `json:"credentials,omitempty"`
	TokensIssued []string          `json:"tokens_issued,omitempty"`
	TokensUsed   []string          `json:"tokens_used,omitempty"`
	MadeWith     map[string]string `json:"made_with,omitempty"`
	Files        []file            `json:"files,omitempty"`
	Gaps         []gap             `json:"gaps,omitempty"`
	Run          capture.Run       `json:"run,omitzero"`
}

type payload struct {
	Field text         `json:"field"`
	Hash  capture.Hash `json:"sha256"`
	Text  text         `json:"text"`
}

type credential struct {
	Kind     text `json:"kind"`
	Username text `json:"username,omitempty"`
	Secret   text `json:"secret"`
}

type file struct {
	Path text         `json:"path"`
	Hash capture.Hash `json:"sha256"`
	Data []byte       `json:"data,omitempty"`
}

type gap struct {
	Kind string `json:"kind"`
	Name text   `json:"name"`
}

func eventOf(e *capture.Event) *event {
	w := &event{
		Version: Version, ID: e.ID, Time: e.Time.UTC(), Persona: e.Persona,
		Source: e.Source, Local: e.Local, Claimed: e.Claimed, JA4: e.JA4,
		Method: text(e.Method), Target: text(e.Target), UserAgent: text(e.UserAgent),
		Head: e.Head, Body: e.Body, Truncated: e.Truncated, Fault: e.Fault, Unrouted: e.Unrouted,
		Status: e.Status, ReplyHead: e.ReplyHead, ReplyBody: e.ReplyBody,
		Endpoint: e.Endpoint, Findings: e.Findings, TokensIssued: e.TokensIssued, TokensUsed: e.TokensUsed,
		MadeWith: e.MadeWith,
	}
	if e.Peer != e.Source {
		w.Peer = e.Peer
	}
	// An odd GeoIP file must not cost the event.
	if checkLocation(e.Geo) == nil {
		w.Geo = e.Geo
	}
	for _, c := range e.Credentials {
		w.Credentials = append(w.Credentials, credential{text(c.Kind), text(c.Username), text(c.Secret)})
	}
	for _, g := range e.Gaps[:min(len(e.Gaps), maxGaps)] {
		if len(g.Name) <= maxGapName { // as a store does
			w.Gaps = append(w.Gaps, gap{g.Kind, text(g.Name)})
		}
	}
	w.addEvidence(e)
	// What a run came to arrives even if its details are past a bound.
	if w.Run = e.Run; checkRun(w.Run) != nil {
		w.Run, w.Truncated = capture.Run{Severity: e.Run.Severity, Intents: knownIntents(e.Run.Intents)}, true
	}
	return w
}

// addEvidence adds payloads and files. Capture does not bound their sums, so what
// would pass a bound is left out, and the request that it came from still arrives.
func (w *event) addEvidence(e *capture.Event) {
	room := maxPayloadBytes
	for _, s := range e.Submissions {
		if t := s.Payload.Text; len(t) <= room {
			room -= len(t)
			w.Payloads = append(w.Payloads, payload{text(s.Field), capture.HashOf(t), text(t)})
		}
	}
	room = maxFileBytes
	for _, f := range e.Files {
		if size := len(f.Path) + len(f.Data); size <= room && len(w.Files) < maxFiles {
			room -= size
			w.Files = append(w.Files, file{text(f.Path), sha256.Sum256(f.Data), f.Data})
		}
	}
	w.Truncated = w.Truncated || len(w.Payloads) < len(e.Submissions) || len(w.Files) < len(e.Files)
}

func decodeEvent(sensor string, data []byte, endpoints []capture.Endpoint) (*capture.Event, error) {
	var w event
	err := unmarshal(data, MaxEventSize, &w, &w.Version)
	if err == nil {
		err = cmp.Or(w.check(), w.checkHashes(), w.checkEndpoint(endpoints))
	}
	if err != nil {
		return nil, fmt.Errorf("event: %w", err)
	}
	e := &capture.Event{
		ID: w.ID, Time: w.Time.UTC().Truncate(time.Microsecond), Sensor: sensor, Persona: w.Persona,
		Source: w.Source, Peer: cmp.Or(w.Peer, w.Source), Local: w.Local, Claimed: w.Claimed, Geo: w.Geo, JA4: w.JA4,
		Method: string(w.Method), Target: string(w.Target), UserAgent: string(w.UserAgent),
		Head: w.Head, Body: w.Body, Truncated: w.Truncated, Fault: w.Fault, Unrouted: w.Unrouted,
		Status: w.Status, ReplyHead: w.ReplyHead, ReplyBody: w.ReplyBody,
		Endpoint: w.Endpoint, Findings: w.Findings, TokensIssued: w.TokensIssued, TokensUsed: w.TokensUsed,
		MadeWith: w.MadeWith,
	}
	e.Run = w.Run
	e.Run.Intents = knownIntents(w.Run.Intents)
	for _, p := range w.Payloads {
		e.Submissions = append(e.Submissions, capture.Submission{Field: string(p.Field), Payload: &capture.Payload{Hash: p.Hash, Text: string(p.Text)}})
	}
	for _, c := range w.Credentials {
		e.Credentials = append(e.Credentials, capture.Credential{Kind: string(c.Kind), Username: string(c.Username), Secret: string(c.Secret)})
	}
	for _, f := range w.Files {
		if f.Data == nil {
			f.Data = []byte{} // a store would take nil for NULL
		}
		e.Files = append(e.Files, capture.File{Path: string(f.Path), Hash: f.Hash, Data: f.Data})
	}
	for _, g := range w.Gaps {
		e.Gaps = append(e.Gaps, capture.Gap{Kind: g.Kind, Name: string(g.Name)})
	}
	return e, nil
}

// knownIntents leaves out those of a later release, and any that a sensor made up to fill the collector's tables.
func knownIntents(intents []string) (known []string) {
	for _, intent := range taxonomy.Intents {
		if slices.Contains(intents, intent.ID) {
			known = append(known, intent.ID)
		}
	}
	slices.Sort(known)
	return known
}
