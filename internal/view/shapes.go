package view

import (
	"net/netip"
	"slices"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/lists"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/storage"
)

// Event is an event in JSON. In all the shapes, a field whose name ends in
// _base64 is present only if its twin is not valid UTF-8, and holds the exact bytes.
type Event struct {
	ID                uuid.UUID         `json:"id"`
	Seq               int64             `json:"seq"`
	Visit             capture.VisitID   `json:"visit"`
	Time              time.Time         `json:"time"`
	Sensor            string            `json:"sensor"`
	Persona           string            `json:"persona"`
	SourceIP          netip.Addr        `json:"source_ip"`
	SourcePort        uint16            `json:"source_port"`
	PeerIP            netip.Addr        `json:"peer_ip"`
	PeerPort          uint16            `json:"peer_port"`
	ClaimedIP         netip.Addr        `json:"claimed_ip"`
	DestinationIP     netip.Addr        `json:"destination_ip"`
	DestinationPort   uint16            `json:"destination_port"`
	Geo               geo.Location      `json:"geo"`
	Method            string            `json:"method"`
	MethodBase64      []byte            `json:"method_base64,omitempty"`
	Target            string            `json:"target"`
	TargetBase64      []byte            `json:"target_base64,omitempty"`
	UserAgent         string            `json:"user_agent"`
	UserAgentBase64   []byte            `json:"user_agent_base64,omitempty"`
	HeaderOrder       string            `json:"header_order"`
	JA4               string            `json:"ja4"`
	Status            int               `json:"status"`
	Truncated         bool              `json:"truncated"`
	Unrouted          bool              `json:"unrouted"`
	Fault             capture.Fault     `json:"fault"`
	Endpoint          capture.Endpoint  `json:"endpoint"`
	Activity          capture.Activity  `json:"activity"`
	Signatures        []string          `json:"signatures"`
	Model             string            `json:"model"`
	Verdict           capture.Verdict   `json:"verdict"`
	Severity          capture.Severity  `json:"severity"`
	Override          string            `json:"override"`
	CVEs              []string          `json:"cves"`
	Techniques        []string          `json:"techniques"`
	Intents           []string          `json:"intents"`
	Commands          []string          `json:"commands"`
	Indicators        []string          `json:"indicators"`
	Effects           []capture.Effect  `json:"effects"`
	Findings          []capture.Finding `json:"findings"`
	Payloads          []capture.Hash    `json:"payloads"`
	Credentials       []Credential      `json:"credentials"`
	Honeytokens       []string          `json:"honeytokens"`
	HoneytokensIssued []string          `json:"honeytokens_issued"`
	Leaks             []Leak            `json:"leaks"`
	Files             []WrittenFile     `json:"files"`
	Gaps              []capture.Gap     `json:"gaps"`
}

// Credential is a credential in JSON.
type Credential struct {
	Kind           string `json:"kind"`
	Username       string `json:"username"`
	UsernameBase64 []byte `json:"username_base64,omitempty"`
	Secret         string `json:"secret"`
	SecretBase64   []byte `json:"secret_base64,omitempty"`
}

// NewCredential returns the JSON shape of c.
func NewCredential(c capture.Credential) Credential {
	return Credential{c.Kind, c.Username, exact(c.Username), c.Secret, exact(c.Secret)}
}

// NewEvent returns the JSON shape of e, given the rulings on its source and payloads.
func NewEvent(e *capture.Event, rulings triage.Rulings) Event {
	did := e.Behaviour()
	_, override := triage.Apply(e, rulings.Sources[e.Source.Addr()], rulings.Payloads)
	shape := Event{
		ID: e.ID, Seq: e.Seq, Visit: e.Visit, Time: e.Time.UTC(), Sensor: e.Sensor, Persona: e.Persona,
		SourceIP: e.Source.Addr(), SourcePort: e.Source.Port(),
		PeerIP: e.Peer.Addr(), PeerPort: e.Peer.Port(), ClaimedIP: e.Claimed,
		DestinationIP: e.Local.Addr(), DestinationPort: e.Local.Port(), Geo: e.Geo,
		Method: e.Method, MethodBase64: exact(e.Method),
		Target: e.Target, TargetBase64: exact(e.Target),
		UserAgent: e.UserAgent, UserAgentBase64: exact(e.UserAgent), HeaderOrder: e.HeaderOrder, JA4: e.JA4,
		Status: e.Status, Truncated: e.Truncated, Unrouted: e.Unrouted, Fault: e.Fault, Endpoint: e.Endpoint,
		Verdict: e.Verdict, Severity: e.Severity, Override: override, CVEs: list(e.CVEs),
		Activity: e.Activity, Model: e.Model, Signatures: SignatureNames(e),
		Intents: list(did.Intents), Commands: list(did.Commands), Indicators: list(did.Indicators),
		Effects: list(did.Effects), Techniques: list(techniques(e)), Findings: list(e.Findings),
		Payloads: []capture.Hash{}, Credentials: lists.Map(e.Credentials, NewCredential),
		Honeytokens: list(e.TokensUsed), HoneytokensIssued: list(e.TokensIssued),
		Leaks: lists.Map(e.Leaks, func(l capture.Leak) Leak { return Leak(l) }),
		Files: lists.Map(e.Files, newWrittenFile), Gaps: list(e.Gaps),
	}
	for _, s := range e.Submissions {
		if !slices.Contains(shape.Payloads, s.Payload.Hash) {
			shape.Payloads = append(shape.Payloads, s.Payload.Hash)
		}
	}
	return shape
}

// techniques gathers those of all the event's payloads.
func techniques(e *capture.Event) []string {
	var all []string
	for _, s := range e.Submissions {
		all = append(all, s.Payload.Analysis.Techniques...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// EventDetail is an event with its bytes and its payloads in full.
type EventDetail struct {
	Event
	Run         Run          `json:"run"`
	Request     Message      `json:"request"`
	Reply       Message      `json:"reply"`
	Submissions []Submission `json:"submissions"`
	TokenUses   []TokenUse   `json:"honeytoken_uses"`
}

// Message is a request or a reply in JSON.
type Message struct {
	Head       string `json:"head"`
	HeadBase64 []byte `json:"head_base64,omitempty"`
	Body       string `json:"body"`
	BodyBase64 []byte `json:"body_base64,omitempty"`
}

func newMessage(head, body string) Message { return Message{head, exact(head), body, exact(body)} }

// Submission is a payload and the place in the request that held it.
type Submission struct {
	Field string `json:"field"`
	Analysed
	Override string `json:"override"`
}

// NewEventDetail returns the full JSON shape of e, given the uses of the honeytokens that it gave away.
func NewEventDetail(e *capture.Event, rulings triage.Rulings, uses ...search.TokenUse) EventDetail {
	return EventDetail{
		Event:   NewEvent(e, rulings),
		Run:     newRun(e),
		Request: newMessage(string(e.Head), string(e.Body)),
		Reply:   newMessage(string(e.ReplyHead), string(e.ReplyBody)),
		Submissions: lists.Map(e.Submissions, func(s capture.Submission) Submission {
			return Submission{s.Field, NewAnalysed(s.Payload), rulings.Payloads[s.Payload.Hash]}
		}),
		TokenUses: lists.Map(uses, newTokenUse),
	}
}

// Analysed is a text and its analysis in JSON.
type Analysed struct {
	SHA256     capture.Hash `json:"sha256"`
	Text       string       `json:"text"`
	TextBase64 []byte       `json:"text_base64,omitempty"`
	Size       int          `json:"size"`
	capture.Analysis
}

// NewAnalysed returns the JSON shape of p.
func NewAnalysed(p *capture.Payload) Analysed {
	a := p.Analysis
	a.Techniques, a.Intents, a.Commands = list(a.Techniques), list(a.Intents), list(a.Commands)
	a.Indicators, a.CVEs, a.Evidence = list(a.Indicators), list(a.CVEs), list(a.Evidence)
	a.Layers, a.Effects = list(slices.Clone(a.Layers)), list(a.Effects)
	for i, layer := range a.Layers {
		a.Layers[i].Via = list(layer.Via)
	}
	return Analysed{p.Hash, p.Text, exact(p.Text), len(p.Text), a}
}

// Payload is a stored payload in JSON.
type Payload struct {
	Analysed
	Override  string    `json:"override"`
	Count     int64     `json:"count"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	Sensors   []string  `json:"sensors"`
}

// NewPayload returns the JSON shape of p.
func NewPayload(p *storage.PayloadRecord, rulings triage.Rulings) Payload {
	return Payload{NewAnalysed(&p.Payload), rulings.Payloads[p.Hash], p.Count, p.FirstSeen, p.LastSeen, list(p.Sensors)}
}

// PayloadDetail is a payload with its most recent senders.
type PayloadDetail struct {
	Payload
	SenderCount int      `json:"sender_count"`
	Senders     []Sender `json:"senders"`
}

// Sender is an address that submitted a payload, in JSON.
type Sender struct {
	IP        netip.Addr   `json:"source_ip"`
	Geo       geo.Location `json:"geo"`
	Personas  []string     `json:"personas"`
	Count     int64        `json:"count"`
	FirstSeen time.Time    `json:"first_seen"`
	LastSeen  time.Time    `json:"last_seen"`
	LastEvent string       `json:"last_event"`
}

// NewPayloadDetail returns the full JSON shape of p, given some of its total senders.
func NewPayloadDetail(p Payload, senders []search.Sender, total int) PayloadDetail {
	return PayloadDetail{p, total, lists.Map(senders, func(s search.Sender) Sender { return Sender(s) })}
}
