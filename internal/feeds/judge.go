package feeds

import (
	"cmp"
	"context"
	"encoding/hex"
	"maps"
	"math/bits"
	"net/netip"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/redact"
	"antlion/internal/store/ledger"
	"antlion/internal/store/triage"
)

// A judgement is what a policy makes of a subject.
type judgement struct {
	// Indicator lacks what the ledger gives it: the id and the times of changes.
	Indicator
	excluded string
	private  bool
	// The events that do not count, by the reason.
	excused, overruled, followed, harmless, unheeded, deleted int

	topics  map[Topic]bool
	sensors map[string]bool
}

func (j *judgement) listed() bool { return j.excluded == "" && j.Count > 0 }

// unproven reports whether the evidence is gone, which is no ground for a revocation.
func (j *judgement) unproven() bool {
	return j.excluded == "" && j.Count == 0 &&
		(j.deleted > 0 || j.Role != Named && j.excused+j.overruled+j.followed+j.harmless+j.unheeded == 0)
}

func indicatorFor(s ledger.FeedSubject) Indicator {
	switch role := Role(s.Role); role {
	case Source:
		addr, _ := netip.AddrFromSlice(s.Key)
		if addr = addr.Unmap(); addr.Is4() {
			return Indicator{Role: role, Type: indicator.IPv4, Value: addr.String()}
		}
		return Indicator{Role: role, Type: indicator.IPv6, Value: addr.String()}
	case Payload:
		return Indicator{Role: role, Type: indicator.SHA256, Value: hex.EncodeToString(s.Key)}
	default:
		return Indicator{Role: role, Type: indicator.Kind(string(s.Key)), Value: string(s.Key)}
	}
}

func (f *Feed) judge(ctx context.Context, p *policy, subjects []ledger.FeedSubject) ([]judgement, error) {
	all := make([]judgement, len(subjects))
	addrs := make([]netip.Addr, len(subjects))
	for i, subject := range subjects {
		j := judgement{Indicator: indicatorFor(subject), topics: map[Topic]bool{}, sensors: map[string]bool{}}
		j.excluded, j.private = p.exclusion(j.Indicator), j.Role != Payload && isPrivate(hostOf(j.Indicator))
		all[i] = j
		addrs[i], _ = netip.ParseAddr(hostOf(j.Indicator))
	}
	rulings, err := f.Triage.Rulings(ctx, slices.DeleteFunc(slices.Clone(addrs), func(a netip.Addr) bool {
		return !a.IsValid()
	}), nil)
	if err != nil {
		return nil, err
	}
	err = f.ledger.Evidence(ctx, subjects, func(i int, e ledger.FeedEvidence) { p.addEvidence(&all[i], e) })
	if err != nil {
		return nil, err
	}
	for i := range all {
		j := &all[i]
		if rulings.Sources[addrs[i]] == triage.RuledHarmless {
			j.excluded = cmp.Or(j.excluded, excludedHarmless)
		}
		if err := f.excludeOfferedKey(ctx, j, subjects[i]); err != nil {
			return nil, err
		}
		p.conclude(j)
		if j.Role == Source && j.listed() {
			if j.Geo, err = f.ledger.Location(ctx, addrs[i]); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// deliberateFindings take a stolen key or a crafted header, so they count in a
// bare GET too, and no payload's override excuses them.
var deliberateFindings = []string{capture.FindingStolenKey, "host-auth-bypass", "key-sql-injection", "forged-service-token"}

// addEvidence adds a row of evidence to a judgement.
func (p *policy) addEvidence(j *judgement, e ledger.FeedEvidence) {
	if e.Ruling == triage.RuledHarmless || len(p.Allow) > 0 && matchesHost(p.Allow, e.Source.String()) {
		j.excused += e.Count
		return
	}
	ran := e.Run.Severity > capture.SeverityNone
	var exploit, overruled, unheeded, deleted, followed bool
	for _, c := range e.Payloads {
		switch {
		case c.Ruling == triage.RuledHarmless:
			overruled = true
		case e.Shown && c.Ruling == "" && c.Verdict != "":
		case j.Role != Payload && !ran && c.Ruling == "" && taxonomy.ProseAlone(c.Techniques):
			unheeded = true
		case c.Ruling == triage.RuledExploit || c.Verdict == capture.Exploit:
			exploit = true
			j.Severity = max(j.Severity, capture.Severity(c.Severity))
			j.note(Technique, c.Techniques...)
			j.note(Intent, c.Intents...)
		case c.Verdict == "":
			deleted = true
		}
	}
	// A payload's hash stands on its own analysis.
	if ran && j.Role != Payload && (exploit || !overruled) {
		exploit, j.Severity = true, max(j.Severity, e.Run.Severity)
		j.note(Intent, e.Run.Intents...)
	}
	if j.Role == Source {
		for _, s := range e.Signatures {
			followed = followed || s.IsExploit()
			if s.IsExploit() && (exploit || !overruled && (!s.ByPath || !e.Link)) {
				exploit, j.Severity = true, max(j.Severity, s.Severity)
				j.note(Finding, s.Name)
			}
		}
		for _, f := range e.Findings {
			if exploit || !e.Link && !overruled || slices.Contains(deliberateFindings, f.Name) {
				exploit = true
				j.Severity = max(j.Severity, f.Severity)
				j.note(Finding, f.Name)
			}
		}
		exploit = exploit || e.Ruling == triage.RuledExploit
	}
	switch {
	case exploit:
		j.count(e)
	case overruled:
		j.overruled += e.Count
	case unheeded:
		j.unheeded += e.Count
	case deleted:
		j.deleted += e.Count
	case followed, j.Role == Source && len(e.Findings) > 0:
		j.followed += e.Count
	default:
		j.harmless += e.Count
	}
}

func (j *judgement) note(kind TopicKind, names ...string) {
	for _, name := range names {
		j.topics[Topic{kind, name}] = true
	}
}

func (j *judgement) count(e ledger.FeedEvidence) {
	if j.Count == 0 || e.First.Before(j.FirstSeen) {
		j.FirstSeen = e.First
	}
	if e.Last.After(j.LastSeen) {
		j.LastSeen = e.Last
	}
	j.Count += e.Count
	j.sensors[e.Sensor] = true
	j.note(CVE, e.CVEs...)
}

func (p *policy) conclude(j *judgement) {
	// A whole millisecond, which formats can hold and which is still after LastSeen.
	j.Expires = j.LastSeen.Add(p.lifetime(j.Role)).Truncate(time.Millisecond)
	j.Sensors, j.Severity = len(j.sensors), max(j.Severity, capture.SeverityLow)
	j.Topics = slices.SortedFunc(maps.Keys(j.topics), func(a, b Topic) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	j.Confidence = confidence(j.Indicator)
	j.Blockable = p.blockable(j.Indicator)
}

func (r rules) blockable(i Indicator) bool {
	return (i.Type == indicator.IPv4 || i.Type == indicator.IPv6) && (i.Role == Source || r.BlockNamedHosts)
}

// confidence is the formula in docs/feeds.md. Whatever is named stays below whatever was seen.
func confidence(i Indicator) int {
	const seen, named, step, honeytoken, maxSteps = 60, 20, 5, 10, 3
	doublings := bits.Len(uint(max(i.Count, 1))) - 1
	extra := step * (int(i.Severity-capture.SeverityLow) + min(doublings/2+min(doublings, 1), maxSteps) + min(max(i.Sensors-1, 0), maxSteps))
	if slices.Contains(i.Topics, Topic{Finding, capture.FindingStolenKey}) {
		extra += honeytoken
	}
	if i.Role == Named {
		return named + extra*2/3
	}
	return min(seen+extra, 100)
}

// excludeOfferedKey excludes a URL that holds a key which came with it, and may be a real one. Only the
// first request to name the URL counts, or any visitor could take someone else's out of the feeds.
func (f *Feed) excludeOfferedKey(ctx context.Context, j *judgement, subject ledger.FeedSubject) error {
	if j.Type != indicator.URL || !j.listed() {
		return nil
	}
	keys, err := f.ledger.OfferedKeys(ctx, subject)
	if _, afterHost, _ := strings.Cut(j.Value, hostOf(j.Indicator)); redact.HoldsKey(afterHost, keys) {
		j.excluded = excludedSecret
	}
	return err
}
