package capture

import (
	"fmt"
	"slices"
	"strings"
)

// An Analysis is what the classifier makes of a payload. It depends on the
// text alone, so it can be redone. Its lists are empty rather than nil.
type Analysis struct {
	Verdict  Verdict  `json:"verdict"`
	Severity Severity `json:"severity"`
	// Family is shared by payloads that are variants of one another.
	Family     string     `json:"family"`
	Techniques []string   `json:"techniques"`
	Intents    []string   `json:"intents"`
	Commands   []string   `json:"commands"`
	Indicators []string   `json:"indicators"`
	CVEs       []string   `json:"cves"`
	Evidence   []Evidence `json:"evidence"`
	// Layers are the texts that were hidden in the payload, outermost first.
	Layers []Layer `json:"layers"`
	// Effects are what it would have done, in order.
	Effects []Effect `json:"effects"`
	// Novel says that it reaches a command, file or socket by no catalogued technique.
	Novel bool `json:"novel"`
	// Partial says that a limit cut the analysis short, so there may be more to find.
	Partial bool `json:"partial"`
	// Everyday says that this exploit does only what ordinary programs do with their host.
	// Sent to a model, which does not run it, it is somebody's work.
	Everyday bool `json:"everyday"`
	// Version is the classifier's. It is zero until the payload is analysed.
	Version int `json:"classifier_version"`
}

// Evidence is the place in a payload that shows a technique.
type Evidence struct {
	Technique string `json:"technique"`
	// Start and End are byte offsets into the payload; Line counts from 1. For
	// a technique in a hidden layer they mark the code that unpacks it.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Line  int    `json:"line"`
	Text  string `json:"text"` // the span, shortened if it is long
	// Layer is where the technique was seen: 0 for the payload, 1 for Layers[0].
	Layer int `json:"layer"`
}

// A Layer is code, a command or data that a payload unpacks and uses.
type Layer struct {
	Kind string `json:"kind"` // python, shell, template, pickle, marshal, yaml or text
	// Via lists the steps that led to it, such as base64, zlib, exec.
	Via    []string `json:"via"`
	Parent int      `json:"parent"` // numbered as Evidence.Layer is
	Text   string   `json:"text"`   // shortened if it is long
}

// An Effect is something that a payload would have done to the world.
type Effect struct {
	Kind    string `json:"kind"`    // such as command, read-file or connect
	Subject string `json:"subject"` // the command, path or address
	Detail  string `json:"detail,omitempty"`
	Line    int    `json:"line"` // in the payload
	Layer   int    `json:"layer"`
}

// A Verdict says whether a payload attacks, talks about attacks, or neither.
type Verdict string

// The verdicts.
const (
	Benign  Verdict = "benign"
	Mention Verdict = "mention"
	Exploit Verdict = "exploit"
)

// Severity ranks how much harm an exploit would have done. Larger is worse.
type Severity int

// The severities. Whatever is not an exploit has SeverityNone.
const (
	SeverityNone Severity = iota
	SeverityLow
	SeverityMedium
	SeverityHigh
	SeverityCritical
)

var severityNames = []string{"none", "low", "medium", "high", "critical"}

func (s Severity) String() string {
	if s < SeverityNone || s > SeverityCritical {
		return fmt.Sprintf("severity(%d)", int(s))
	}
	return severityNames[s]
}

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name, in any letter case.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severityNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("unknown severity %q: use one of %s", text, strings.Join(severityNames, ", "))
	}
	*s = Severity(i)
	return nil
}
