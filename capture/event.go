package capture

import (
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture/geo"
)

// An Event is one request, or one attempt at a request, and the reply it got.
type Event struct {
	ID      uuid.UUID // version 7: unique across sensors and ordered by time
	Seq     int64     // set by the store: local, rising and never reused
	Visit   VisitID   // set by the store
	Time    time.Time
	Sensor  string
	Persona string

	// Source is the visitor. It is Peer, unless Peer is a trusted proxy that
	// named someone else. X-Forwarded-For leaves its port zero, and a PROXY
	// header gives Local too.
	Source netip.AddrPort
	Peer   netip.AddrPort
	Local  netip.AddrPort
	// Claimed is the address given in X-Forwarded-For, believed or not.
	Claimed netip.Addr
	Geo     geo.Location
	// JA4 is the fingerprint of the TLS client, if there was one.
	JA4 string
	// HeaderOrder is set by a store that is read. See [HeaderOrder].
	HeaderOrder string

	Method    string
	Target    string
	UserAgent string
	// Head and Body are the bytes as they arrived, chunk framing included.
	Head, Body []byte
	// Truncated says that the request was cut short, by the visitor or by a limit.
	Truncated bool
	Fault     Fault
	// Unrouted says that the decoy has no route for the path, whatever status it answered with.
	Unrouted bool

	Status int // zero if there was no reply
	// ReplyHead is as sent. ReplyBody is without chunk framing.
	ReplyHead, ReplyBody []byte

	Endpoint    Endpoint
	Findings    []Finding
	Submissions []Submission
	Credentials []Credential
	// TokensIssued are the honeytokens that the reply gave away, and
	// TokensUsed those that the request brought back.
	TokensIssued, TokensUsed []string
	// MadeWith has those of them that are keys or accounts which a visitor made with a stolen
	// honeytoken, directly or through others so made, and gives that stolen one.
	MadeWith map[string]string
	// Leaks say where TokensUsed came from, as far as a store that is read knows.
	Leaks []Leak
	// Files, Gaps and Run are as in Trace.
	Files []File
	Gaps  []Gap

	Run Run

	// Signatures are the known probes and exploits that the request matches, the most severe first.
	Signatures []Signature
	// KeyAbuse says that it called a model or managed the service with a key, and Model is the model asked for.
	KeyAbuse bool
	Model    string

	// Activity, Verdict, Severity and CVEs sum up the rest. See [Event.Conclude].
	Activity Activity
	Verdict  Verdict
	Severity Severity
	CVEs     []string
}

// A Fault is the reason why a request was not served as usual.
type Fault string

// The faults. An event that has none holds the empty string.
const (
	FaultMalformed    Fault = "malformed"      // not valid HTTP/1
	FaultHeadTooLarge Fault = "head-too-large" // past MaxHead
	FaultBodyTooLarge Fault = "body-too-large" // past MaxBody
	FaultIncomplete   Fault = "incomplete"     // the visitor hung up part-way
	FaultTimeout      Fault = "timeout"        // the visitor stalled
	FaultSilent       Fault = "silent"         // the connection was closed without having sent a byte
	FaultShed         Fault = "shed"           // it was given up on while it waited its turn
	FaultAfterClose   Fault = "after-close"    // it followed the connection's last reply
	FaultHandshake    Fault = "handshake"      // TLS began, and no request came of it
	FaultInternal     Fault = "internal"       // the handler or the store failed

	FaultWorkerCrash   Fault = "worker-crash"   // the process that was interpreting its text died
	FaultWorkerTimeout Fault = "worker-timeout" // that process was killed for taking too long
)

// An Endpoint is the kind of route that a request was aimed at. The same
// technique is a different CVE at each.
type Endpoint string

// The endpoints that run code. Every other route has the empty string.
const (
	EndpointGuardrail Endpoint = "litellm-guardrail"
	EndpointEvaluator Endpoint = "agenta-evaluator"
	EndpointAgentChat Endpoint = "smolagents-chat"
	// EndpointProxyFlaw is any other flawed route of LiteLLM. Its CVE comes from a [Finding], not from the code.
	EndpointProxyFlaw Endpoint = "litellm-flaw"
)

// A Finding is an exploit that a persona knows by its route or its form alone,
// with or without code.
type Finding struct {
	Name     string   `json:"name"`
	CVE      string   `json:"cve,omitempty"`
	Severity Severity `json:"severity"`
}

// A Submission is a payload and the place in the request that held it.
type Submission struct {
	Field   string // such as "body.custom_code", "query.q" or "header.User-Agent"
	Payload *Payload
}

// A Credential is a key, token or password that a visitor offered.
type Credential struct {
	Kind     string `json:"kind"` // such as "bearer", "basic", "x-api-key" or "password"
	Username string `json:"username,omitempty"`
	Secret   string `json:"secret"`
}

// Visitor names the owner of whatever is created from addr: the address
// itself, or its /64 for IPv6, where one host commonly holds all of it.
func Visitor(addr netip.Addr) string {
	if addr = addr.Unmap(); addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}
