package query

import (
	"slices"
	"strings"

	"antlion/capture"
)

// A Field is what a [Term] tests.
type Field string

// The fields. Words and phrases on their own test Text.
const (
	Text       Field = "text"
	Technique  Field = "technique"
	Intent     Field = "intent"
	CVE        Field = "cve"
	Verdict    Field = "verdict"
	Severity   Field = "severity"
	Activity   Field = "activity"
	Signature  Field = "signature"
	Model      Field = "model"
	Family     Field = "family"
	Indicator  Field = "indicator"
	Hash       Field = "hash"
	Persona    Field = "persona"
	Sensor     Field = "sensor"
	Country    Field = "country"
	City       Field = "city"
	ASN        Field = "asn"
	Org        Field = "org"
	IP         Field = "ip"
	Port       Field = "port"
	SourcePort Field = "source_port"
	Method     Field = "method"
	Path       Field = "path"
	Status     Field = "status"
	Agent      Field = "agent"
	Header     Field = "header"
	Body       Field = "body"
	Credential Field = "credential"
	Honeytoken Field = "honeytoken"
	File       Field = "file"
	Gap        Field = "gap"
	Visit      Field = "visit"
	Fault      Field = "fault"
	Tag        Field = "tag"
	Label      Field = "label"
	Since      Field = "since"
	Until      Field = "until"
	Is         Field = "is"
	Has        Field = "has"

	JA4         Field = "ja4"
	HeaderOrder Field = "header_order"
)

// A shape says what a field's values look like.
type shape int

const (
	token  shape = iota // one of few; a comma separates alternatives
	number              // a token that can follow >, >=, < or <=
	word                // may hold a comma, but hardly a space
	prose               // may hold both
)

// A FieldSpec describes a field.
type FieldSpec struct {
	Field Field
	shape shape
	parse func(value string) (Term, error)
	// choices are the only values allowed if parse is nil, and hints otherwise.
	choices []string
	Help    string
}

// Activities are the values of activity:, the weightiest first.
var Activities = []string{
	string(capture.ActivityCodeExecution), string(capture.ActivityProductFlaw), string(capture.ActivityKeyAbuse),
	string(capture.ActivityWebExploit), string(capture.ActivityProbe), string(capture.ActivityUse),
	string(capture.ActivityUnknown),
}

var (
	verdicts   = []string{string(capture.Exploit), string(capture.Mention), string(capture.Benign)}
	severities = []string{"none", "low", "medium", "high", "critical"}
	states     = slices.Concat(verdicts, []string{"novel", "partial", "truncated", "proxied", "unrouted", "unanalysed", "harmless"})
	parts      = []string{
		"payload", "cve", "indicator", "credential", "honeytoken", "file", "gap", "fault", "location", "tag", "label",
		"override", "ja4", "signature", "model", "effect",
	}
	faults = []string{
		string(capture.FaultMalformed), string(capture.FaultHeadTooLarge), string(capture.FaultBodyTooLarge),
		string(capture.FaultIncomplete), string(capture.FaultTimeout), string(capture.FaultInternal), string(capture.FaultAfterClose),
		string(capture.FaultHandshake), string(capture.FaultSilent), string(capture.FaultShed),
		string(capture.FaultWorkerCrash), string(capture.FaultWorkerTimeout),
	}
	ages = []string{"1h", "24h", "7d", "30d"}
)

// fields is the language. Each row has a counterpart in package search.
func (l Language) fields() []FieldSpec {
	return []FieldSpec{
		{Technique, token, nil, l.Techniques, "escape technique"},
		{Intent, token, nil, l.Intents, "what a payload or its run is after"},
		{CVE, token, parseCVE, nil, "CVE id"},
		{Verdict, token, nil, verdicts, "exploit, mention or benign"},
		{Severity, number, ranged(severityBounds), severities, "none to critical, as in severity:>=high"},
		{Activity, token, nil, Activities, "code-execution, key-abuse, probe, unknown and others"},
		{Signature, word, parsePart, nil, "part of the name of a known probe or web exploit"},
		{Model, word, parsePart, nil, "part of the name of the model asked for"},
		{Family, token, parseName, nil, "start of a family's name"},
		{Indicator, word, parsePart, nil, "part of a URL, domain or address in a payload or its run"},
		{Hash, token, parseHash, nil, "start of a payload's SHA-256"},
		{Text, prose, parseText, nil, "same as a word or phrase alone"},
		{Persona, token, nil, l.Personas, "decoy"},
		{Sensor, token, parseName, nil, "sensor's name"},
		{IP, token, parseNetwork, nil, "source address or CIDR network"},
		{Country, token, parseCountry, nil, "two-letter country code"},
		{City, prose, parsePart, nil, "part of the city's name"},
		{ASN, number, ranged(asnBounds), nil, "autonomous system number"},
		{Org, prose, parsePart, nil, "part of the network owner's name"},
		{Port, number, ranged(portBounds), nil, "port that the request came to"},
		{SourcePort, number, ranged(portBounds), nil, "port that the request came from"},
		{Method, token, parseName, []string{"GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS"}, "HTTP method"},
		{Path, word, parsePart, nil, "part of the path"},
		{Status, number, ranged(statusBounds), []string{"2xx", "4xx", "5xx"}, "reply's status, as in 401 or 4xx"},
		{Agent, prose, parsePart, nil, "part of the User-Agent"},
		{Header, prose, parseText, nil, "part of the request's header lines"},
		{HeaderOrder, token, parseHeaderOrder, nil, "start of the fingerprint of the header names' order"},
		{JA4, token, parsePart, nil, "part of the TLS client's JA4 fingerprint"},
		{Body, prose, parseText, nil, "part of the request's body"},
		{Credential, prose, parsePart, nil, "part of a user name, key or password"},
		{Honeytoken, word, parsePart, nil, "part of a honeytoken given or used"},
		{File, word, parsePart, nil, "part of a written file's path, or start of its SHA-256"},
		{Gap, word, parsePart, nil, "part of a name that the simulation lacked"},
		{Visit, token, parseVisit, nil, "visit's id"},
		{Fault, token, nil, faults, "why the request was not served"},
		{Tag, token, parseName, nil, "tag of a payload, its family or a source"},
		{Label, token, parseName, nil, "address list that holds the source"},
		{Since, token, l.parseSince, ages, "24h, 7d, a date or an RFC 3339 time"},
		{Until, token, l.parseUntil, ages, "likewise; a date includes that day"},
		{Is, token, nil, states, "a verdict, novel, partial, truncated and others"},
		{Has, token, nil, parts, "payload, cve, credential, file and others"},
	}
}

func (l Language) field(name string) (FieldSpec, bool) {
	for _, spec := range l.fields() {
		if strings.EqualFold(name, string(spec.Field)) {
			return spec, true
		}
	}
	return FieldSpec{}, false
}

// term parses one value of a field.
func (spec FieldSpec) term(value string) (Term, error) {
	parse := spec.parse
	if parse == nil {
		parse = func(value string) (Term, error) { return parseChoice(spec.Field, value, spec.choices) }
	}
	t, err := parse(value)
	t.Field = spec.Field
	if t.Field == Is && slices.Contains(verdicts, t.Text) {
		t.Field = Verdict
	}
	return t, err
}

// Fields lists the fields.
func Fields() []FieldSpec { return Language{}.fields() }
