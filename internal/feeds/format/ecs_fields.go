package format

import (
	"net/netip"

	"github.com/google/uuid"

	"antlion/capture"
)

const ecsVersion = "9.0.0"

// An ecsLine has fields of the Elastic Common Schema, and the rest under "antlion".
// The exception is tls.client.ja4, which stands beside the schema's tls.client.ja3.
type ecsLine struct {
	Timestamp string `json:"@timestamp"`
	Message   string `json:"message"`
	ECS       struct {
		Version string `json:"version"`
	} `json:"ecs"`
	Event    ecsEvent `json:"event"`
	Observer struct {
		Type    string `json:"type"`
		Product string `json:"product"`
		Name    string `json:"name,omitempty"`
	} `json:"observer"`
	Source      ecsEndpoint `json:"source,omitzero"`
	Destination ecsEndpoint `json:"destination,omitzero"`
	HTTP        struct {
		Request struct {
			Method string `json:"method,omitempty"`
			Body   struct {
				Content string `json:"content,omitempty"`
				Bytes   int    `json:"bytes"`
			} `json:"body,omitzero"`
		} `json:"request,omitzero"`
		Response struct {
			Status int `json:"status_code"`
		} `json:"response,omitzero"`
	} `json:"http,omitzero"`
	URL struct {
		Original string `json:"original"`
		Path     string `json:"path,omitempty"`
		Query    string `json:"query,omitempty"`
	} `json:"url,omitzero"`
	UserAgent struct {
		Original string `json:"original"`
	} `json:"user_agent,omitzero"`
	TLS struct {
		Client struct {
			JA4 string `json:"ja4"`
		} `json:"client"`
	} `json:"tls,omitzero"`
	Threat struct {
		Framework string `json:"framework"`
		Technique struct {
			IDs []string `json:"id"`
			Sub struct {
				IDs []string `json:"id"`
			} `json:"subtechnique,omitzero"`
		} `json:"technique"`
	} `json:"threat,omitzero"`
	Vulnerability struct {
		IDs         []string `json:"id"`
		Enumeration string   `json:"enumeration"`
	} `json:"vulnerability,omitzero"`
	Related struct {
		IPs    []netip.Addr   `json:"ip,omitempty"`
		Hashes []capture.Hash `json:"hash,omitempty"`
	} `json:"related,omitzero"`
	Own ecsOwn `json:"antlion"`
}

type ecsEvent struct {
	ID       uuid.UUID `json:"id"`
	Sequence int64     `json:"sequence"`
	Kind     string    `json:"kind"`
	Category []string  `json:"category"`
	Type     []string  `json:"type"`
	Action   string    `json:"action"`
	Module   string    `json:"module"`
	Dataset  string    `json:"dataset"`
	Severity int       `json:"severity"`
}

type ecsEndpoint struct {
	IP   netip.Addr `json:"ip,omitzero"`
	Port uint16     `json:"port,omitzero"`
	Geo  struct {
		Country  string `json:"country_iso_code,omitempty"`
		City     string `json:"city_name,omitempty"`
		Location struct {
			Lat float64 `json:"lat"`
			Lon float64 `json:"lon"`
		} `json:"location,omitzero"`
	} `json:"geo,omitzero"`
	AS struct {
		Number       uint32 `json:"number,omitzero"`
		Organization struct {
			Name string `json:"name"`
		} `json:"organization,omitzero"`
	} `json:"as,omitzero"`
}

type ecsOwn struct {
	Persona string `json:"persona"`
	// Verdict and Severity are the classifier's, and Override what people's rulings make of the event.
	Verdict  capture.Verdict  `json:"verdict"`
	Severity capture.Severity `json:"severity"`
	Override string           `json:"override,omitempty"`

	Activity   capture.Activity `json:"activity,omitempty"`
	Signatures []string         `json:"signatures,omitempty"`
	Model      string           `json:"model,omitempty"`
	Run        capture.Run      `json:"run,omitzero"`

	Head        string `json:"head,omitempty"`
	HeaderOrder string `json:"header_order,omitempty"`
	// Truncated says that the sensor did not get all of the request, and Clipped that this line has less still.
	Truncated bool          `json:"truncated,omitempty"`
	Clipped   bool          `json:"clipped,omitempty"`
	Fault     capture.Fault `json:"fault,omitempty"`
	Proxy     netip.Addr    `json:"proxy_ip,omitzero"`
	Claimed   netip.Addr    `json:"claimed_ip,omitzero"`

	Findings     []capture.Finding    `json:"findings,omitempty"`
	Payloads     []ecsPayload         `json:"payloads,omitempty"`
	ATLAS        []string             `json:"atlas,omitempty"`
	Credentials  []capture.Credential `json:"credentials,omitempty"`
	TokensUsed   []string             `json:"honeytokens_used,omitempty"`
	TokensIssued []string             `json:"honeytokens_issued,omitempty"`
	Files        []ecsFile            `json:"files,omitempty"`
}

type ecsPayload struct {
	Hash       capture.Hash     `json:"sha256"`
	Field      string           `json:"field"`
	Verdict    capture.Verdict  `json:"verdict"`
	Severity   capture.Severity `json:"severity"`
	Override   string           `json:"override,omitempty"`
	Family     string           `json:"family,omitempty"`
	Novel      bool             `json:"novel,omitempty"`
	Techniques []string         `json:"techniques,omitempty"`
	Intents    []string         `json:"intents,omitempty"`
	Commands   []string         `json:"commands,omitempty"`
	Indicators []string         `json:"indicators,omitempty"`
}

type ecsFile struct {
	Path string       `json:"path"`
	Hash capture.Hash `json:"sha256"`
}
