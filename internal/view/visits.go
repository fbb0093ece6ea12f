package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/lists"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/text/inert"
)

const (
	// A step shows maxStepItems of each kind, each of up to maxGist characters.
	maxStepItems = 8
	stepIndent   = "           "
)

// Visit is a visit in JSON.
type Visit struct {
	ID         capture.VisitID  `json:"id"`
	Visitor    string           `json:"visitor"`
	Geo        geo.Location     `json:"geo"`
	FirstSeen  time.Time        `json:"first_seen"`
	LastSeen   time.Time        `json:"last_seen"`
	Events     int              `json:"events"`
	Exploits   int              `json:"exploits"`
	Severity   capture.Severity `json:"severity"`
	Personas   []string         `json:"personas"`
	Sensors    []string         `json:"sensors"`
	Activities []string         `json:"activities"`
}

// NewVisit returns the JSON shape of v.
func NewVisit(v *search.Visit) Visit { return Visit(*v) }

// VisitDetail is a visit with its timeline.
type VisitDetail struct {
	Visit
	Steps []Step `json:"steps"`
}

// Step is the first event of a run of repeats, in JSON.
type Step struct {
	Event
	Offset        float64   `json:"offset_seconds"`
	Count         int       `json:"count"`
	LastSeen      time.Time `json:"last_seen"`
	OmittedBefore int       `json:"omitted_before"`
	Reply         string    `json:"reply"`
}

// NewVisitDetail returns the full JSON shape of v.
func NewVisitDetail(v *search.Visit, steps []search.Step, rulings triage.Rulings) VisitDetail {
	return VisitDetail{NewVisit(v), lists.Map(steps, func(step search.Step) Step {
		e := &step.Event
		return Step{
			Event: NewEvent(e, rulings), Offset: e.Time.Sub(v.FirstSeen).Seconds(), Count: step.Count,
			LastSeen: step.LastSeen, OmittedBefore: step.Omitted, Reply: gist(e.ReplyBody),
		}
	})}
}

// Did returns the first of what the step's run did, besides its commands.
func (s Step) Did() []capture.Effect {
	did := besideCommands(s.Effects)
	return did[:min(len(did), maxStepItems)]
}

func besideCommands(effects []capture.Effect) []capture.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e capture.Effect) bool { return e.Kind == "command" })
}

// NewVisitTable returns a table with a row for each visit.
func NewVisitTable(s *Screen) *Table[*search.Visit] {
	type visit = *search.Visit
	return (&Table[visit]{screen: s, columns: []column[visit]{
		{title: "ID", cell: func(v visit) string { return v.ID.String() }},
		{title: "START (UTC)", cell: func(v visit) string { return timestamp(v.FirstSeen) }},
		{title: "LENGTH", cell: func(v visit) string { return clock(v.LastSeen.Sub(v.FirstSeen)) }, spare: 2},
		{title: "VISITOR", cell: func(v visit) string { return v.Visitor }},
		{title: "CC", cell: func(v visit) string { return v.Geo.Country }, spare: 3},
		{title: "EVENTS", cell: func(v visit) string { return fmt.Sprintf("%6d", v.Events) }},
		{title: "EXPLOITS", cell: func(v visit) string { return fmt.Sprintf("%8d", v.Exploits) }},
		{title: "SEVERITY", cell: func(v visit) string { return v.Severity.String() }, spare: 1},
		{title: "ACTIVITIES", cell: func(v visit) string { return strings.Join(v.Activities, ",") }, elastic: true},
		{title: "PERSONAS", cell: func(v visit) string { return strings.Join(v.Personas, ",") },
			elastic: true, spare: 1},
	}}).withSensors("SENSORS", func(v visit) []string { return v.Sensors })
}

// clock writes a length of time as h:mm:ss.
func clock(d time.Duration) string {
	seconds := int(d / time.Second)
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// Visit prints a visit's timeline: what each request tried, and what it was told.
func (s *Screen) Visit(v *search.Visit, steps []search.Step) {
	s.field("Visit", v.ID.String())
	s.field("Visitor", v.Visitor)
	s.field("Location", place(v.Geo))
	s.field("Time", fmt.Sprintf("%s to %s UTC", timestamp(v.FirstSeen), timestamp(v.LastSeen)))
	s.field("Requests", fmt.Sprintf("%d to %s; %s", v.Events, strings.Join(v.Personas, ", "), Count(v.Exploits, "exploit")))
	s.field("Activities", strings.Join(v.Activities, ", "))
	s.sensorsField(v.Sensors)
	for _, step := range steps {
		if step.Omitted > 0 {
			fmt.Fprintf(s, "\n%s… %s left out: antlion events visit:%s\n", stepIndent, Count(step.Omitted, "request"), v.ID)
		}
		e := &step.Event
		fmt.Fprintf(s, "\n%-*s %s  %s  %s\n", len(stepIndent)-1, "+"+clock(e.Time.Sub(v.FirstSeen)),
			e.ID.String()[:shortID], inert.Line(e.Persona), inert.Line(inert.Clip(requestLine(e.Fault, e.Method, e.Target), widestText)))
		if step.Count > 1 {
			s.stepField("Repeated", fmt.Sprintf("%d times, until +%s", step.Count, clock(step.LastSeen.Sub(v.FirstSeen))))
		}
		s.attempt(e)
		if e.Status == 0 {
			s.stepField("Told", "nothing")
		} else {
			s.stepField("Told", joinFilled(" ", nonZero(e.Status), gist(e.ReplyBody)))
		}
		s.stepField("Token given", e.TokensIssued...)
	}
}

func (s *Screen) attempt(e *capture.Event) {
	s.stepField("Activity", Doing(e.Activity, SignatureNames(e), e.Model))
	if e.Verdict == capture.Exploit {
		s.stepField("Verdict", verdict(e.Verdict, e.Severity))
	}
	s.stepField("Tried", strings.Join(append(techniques(e), Names(e.Findings)...), ", "))
	s.stepField("Payload", lists.Map(e.Submissions, func(sub capture.Submission) string {
		return sub.Payload.Hash.String()[:shortHash] + " " + qualifiedVerdict(sub.Payload.Analysis)
	})...)
	s.stepField("Command", e.Behaviour().Commands...)
	s.stepField("Did", lists.Map(besideCommands(e.Run.Effects), func(did capture.Effect) string {
		return joinFilled(" ", did.Kind, did.Subject)
	})...)
	s.stepField("File", lists.Map(e.Files, fileLine)...)
	s.stepField("Credential", lists.Map(e.Credentials, credentialLine)...)
	s.stepField("Token used", lists.Map(e.TokensUsed, func(token string) string {
		return inert.Clip(token, widestText/2) + ", " + provenance(e, token)
	})...)
}

func (s *Screen) stepField(name string, values ...string) {
	for _, value := range values[:min(len(values), maxStepItems)] {
		if value != "" {
			fmt.Fprintf(s, "%s%-12s %s\n", stepIndent, name, inert.Line(inert.Clip(value, maxGist+len("200 …"))))
		}
	}
	if more := len(values) - maxStepItems; more > 0 {
		fmt.Fprintf(s, "%s%-12s and %d more\n", stepIndent, "", more)
	}
}
