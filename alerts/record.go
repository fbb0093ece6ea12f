package alerts

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/inert"
)

// recordVersion rises when a field is removed or changes its meaning.
const recordVersion = 1

// Limits on visitors' text in a record, in characters and in items.
const (
	maxRecordText  = 4000
	maxRecordField = 500
	maxRecordItems = 20
)

// A record is an alert as a program reads it. docs/alerts.md describes each field.
type record struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Version   int       `json:"version"`
	Timestamp time.Time `json:"timestamp"`
	Data      any       `json:"data"` // one of the types below, as Type says
}

type recordable interface{ record(Guard) record }

type eventRecord struct {
	ID       uuid.UUID `json:"id"`
	Persona  string    `json:"persona"`
	SourceIP string    `json:"source_ip"`
	Country  string    `json:"country,omitempty"`
	ASN      uint32    `json:"asn,omitempty"`
	Org      string    `json:"org,omitempty"`
	Method   string    `json:"method,omitempty"`
	Target   string    `json:"target,omitempty"`

	Activity capture.Activity `json:"activity,omitempty"`
}

// event also returns what may be told of e's payloads. Texts are clipped only after
// redaction, which would not find half a secret.
func (g Guard) event(e *capture.Event) (eventRecord, []capture.Payload) {
	head, payloads := g.Request(e)
	line, _, _ := strings.Cut(head, "\n")
	method, target, _ := strings.Cut(strings.TrimSpace(line), " ")
	target, _, _ = strings.Cut(target, " ")
	return eventRecord{
		ID: e.ID, Persona: e.Persona, SourceIP: g.Text(e.Source.Addr().Unmap().WithZone("").String()),
		Country: e.Geo.Country, ASN: e.Geo.ASN, Org: e.Geo.Org,
		Method: inert.Clip(method, maxName), Target: inert.Clip(target, maxRecordField), Activity: e.Activity,
	}, payloads
}

type exploitRecord struct {
	Event    eventRecord      `json:"event"`
	Severity capture.Severity `json:"severity"`
	Novel    bool             `json:"novel"`
	Changed  bool             `json:"changed"`
	Sensors  int              `json:"sensors,omitempty"`
	Findings []string         `json:"findings,omitempty"`
	CVEs     []string         `json:"cves,omitempty"`
	Payload  *payloadRecord   `json:"payload,omitempty"`
	Run      behaviourRecord  `json:"run,omitzero"`
}

type behaviourRecord struct {
	Intents    []string `json:"intents,omitempty"`
	Commands   []string `json:"commands,omitempty"`
	Indicators []string `json:"indicators,omitempty"`
}

type payloadRecord struct {
	SHA256     capture.Hash `json:"sha256"`
	Family     string       `json:"family,omitempty"`
	Techniques []string     `json:"techniques,omitempty"`
	Withheld   bool         `json:"withheld"`
	Text       string       `json:"text,omitempty"`
	behaviourRecord
}

func (x exploit) record(g Guard) record {
	event, payloads := g.event(x.event)
	r := exploitRecord{Event: event, Novel: x.novel(), Changed: len(x.news) > 0, Sensors: x.sensors, CVEs: x.event.CVEs}
	r.Findings, r.Severity = x.findings()
	r.Run = g.run(x.event)
	for _, p := range payloads {
		if x.payload != nil && p.Hash == x.payload.Hash {
			r.Payload = g.payload(p)
		}
	}
	return record{Type: "exploit.seen", Timestamp: x.event.Time, Data: r}
}

// payload describes p, which is already redacted.
func (g Guard) payload(p capture.Payload) *payloadRecord {
	a := p.Analysis
	return &payloadRecord{
		SHA256: p.Hash, Family: a.Family, Techniques: a.Techniques, Withheld: p.Text == "",
		Text: inert.Clip(p.Text, maxRecordText), behaviourRecord: g.behaviour(a.Intents, a.Commands, a.Indicators),
	}
}

// run describes e's run, without the commands and indicators that may hold a secret.
func (g Guard) run(e *capture.Event) behaviourRecord {
	run := taxonomy.Shareable(e.Run)
	safe := func(texts []string) []string {
		first := slices.Clone(texts[:min(len(texts), maxRecordItems)])
		return slices.DeleteFunc(first, func(text string) bool { return !g.passes(e, text) })
	}
	return g.behaviour(run.Intents, safe(run.Commands), safe(run.Indicators))
}

func (g Guard) behaviour(intents, commands, indicators []string) behaviourRecord {
	r := behaviourRecord{Intents: intents}
	for _, command := range commands[:min(len(commands), maxRecordItems)] {
		r.Commands = append(r.Commands, inert.Clip(command, maxRecordField))
	}
	for _, value := range indicators {
		fetchable := indicator.Kind(value) != indicator.URL || g.Fetchable(value)
		if len(r.Indicators) < maxRecordItems && len(value) <= maxRecordField && fetchable {
			r.Indicators = append(r.Indicators, value)
		}
	}
	return r
}

type urlRecord struct {
	URL      string           `json:"url"`
	Event    eventRecord      `json:"event"`
	SHA256   capture.Hash     `json:"payload_sha256"`
	Family   string           `json:"family,omitempty"`
	Severity capture.Severity `json:"severity"`
}

func (u stagingURL) record(g Guard) record {
	event, _ := g.event(u.event)
	r := urlRecord{URL: u.url, Event: event, Severity: u.event.Severity}
	if u.payload != nil {
		r.SHA256, r.Family, r.Severity = u.payload.Hash, u.payload.Family, payloadSubject(u.payload).severity
	} else if len(u.event.Submissions) > 0 {
		ran := u.event.Submissions[0].Payload
		r.SHA256, r.Family = ran.Hash, ran.Analysis.Family
	}
	return record{Type: "staging_url.seen", Timestamp: u.event.Time, Data: r}
}

type tokenUseRecord struct {
	Event  eventRecord  `json:"event"`
	Tokens int          `json:"tokens"`
	Leaks  []leakRecord `json:"leaks,omitempty"`
}

type leakRecord struct {
	Event      uuid.UUID `json:"event_id"`
	Time       time.Time `json:"time"`
	Persona    string    `json:"persona"`
	SourceIP   string    `json:"source_ip"`
	Planted    bool      `json:"planted"`
	Recipients int       `json:"recipients"`
	// Derived says that what was used is a key made with the one that leaked.
	Derived bool `json:"derived,omitempty"`
}

func (u tokenUse) record(g Guard) record {
	event, _ := g.event(u.event)
	r := tokenUseRecord{Event: event, Tokens: len(u.tokens)}
	for _, token := range u.tokens {
		if l := leakOf(u.event, token); l != nil && len(r.Leaks) < maxRecordItems {
			leak := leakRecord{l.Event, l.Time.UTC(), l.Persona, g.Text(l.Source.String()), l.Planted, l.Recipients,
				l.MadeWith != ""}
			if !slices.Contains(r.Leaks, leak) {
				r.Leaks = append(r.Leaks, leak)
			}
		}
	}
	return record{Type: "honeytoken.used", Timestamp: u.event.Time, Data: r}
}

type digestRecord struct {
	Since     time.Time        `json:"since"`
	Repeats   int              `json:"repeats"`
	Held      int              `json:"held"`
	HeldNovel int              `json:"held_novel"`
	HeldURLs  int              `json:"held_urls"`
	Worst     capture.Severity `json:"worst_held,omitzero"`
	HeldFrom  map[string]int   `json:"held_from,omitempty"`
	Repeated  []repeatRecord   `json:"repeated,omitempty"`

	WebExploits noiseCount `json:"web_exploits,omitzero"`
	KeyAbuse    noiseCount `json:"key_abuse,omitzero"`
}

type repeatRecord struct {
	Label      string           `json:"label"`
	Reference  string           `json:"reference"`
	Severity   capture.Severity `json:"severity"`
	Repeats    int              `json:"repeats"`
	Personas   map[string]int   `json:"personas"`
	LastSource string           `json:"last_source_ip"`
	Sensors    int              `json:"sensors,omitempty"`
}

func (d digest) record(g Guard) record {
	r := digestRecord{
		Since: d.Since.UTC(), Repeats: d.Repeats, Held: d.Held, HeldNovel: d.HeldNovel, HeldURLs: d.HeldURLs,
		Worst: d.Worst, HeldFrom: renamed(d.HeldFrom, g.Text),
		WebExploits: d.WebExploits.redacted(g), KeyAbuse: d.KeyAbuse.redacted(g),
	}
	for _, s := range d.listed {
		r.Repeated = append(r.Repeated, repeatRecord{s.Label, s.Reference, s.Severity, s.Repeats, s.Personas, g.Text(s.LastSource), d.sensors[s.Key]})
	}
	return record{Type: "digest.made", Timestamp: d.until, Data: r}
}

type noticeRecord struct {
	Kind    NoticeKind `json:"kind"`
	Title   string     `json:"title"`
	Text    string     `json:"text"`
	Detail  string     `json:"detail,omitempty"`
	Sensors int        `json:"sensors,omitempty"`
}

func (n datedNotice) record(g Guard) record {
	r := noticeRecord{Kind: n.Kind, Title: n.Title, Text: n.Text}
	if n.Detail != "" { // a test has neither a detail nor a guard
		r.Detail = inert.Clip(g.Text(n.Detail), maxRecordField)
	}
	return record{Type: "sensor.notice", Timestamp: n.time, Data: r}
}
