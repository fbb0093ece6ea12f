package console

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/view"
)

const (
	visitsPerSourcePage = 10
	maxTiedSources      = 30
	maxTieReasons       = 5
)

type sourceList paged[seenSource]

type seenSource struct {
	IP         netip.Addr       `json:"ip"`
	Geo        geo.Location     `json:"geo"`
	Events     int              `json:"events"`
	FirstSeen  time.Time        `json:"first_seen"`
	LastSeen   time.Time        `json:"last_seen"`
	Severity   capture.Severity `json:"recent_severity"`
	Personas   []string         `json:"recent_personas"`
	Sensors    []string         `json:"sensors"`
	Activities []string         `json:"recent_activities"`
}

func listSources(r *request) (list sourceList, err error) {
	q, err := r.query()
	if err != nil {
		return list, err
	}
	return readPage(r, r.store.Search.SourcePage, q, func(s *search.SourceRecord) seenSource { return seenSource(*s) })
}

type sourceProfile struct {
	seenSource
	Fingerprints fingerprints `json:"fingerprints"`
	Visits       []view.Visit `json:"visits"`
	NextCursor   string       `json:"next_cursor"`
	// Conversation is the first of Visits.
	Conversation *conversation `json:"conversation"`
	Tied         []tiedSource  `json:"tied_sources"`
	TiedOmitted  int           `json:"tied_sources_omitted"`
	// Common is what it shares with too many sources for that to be a tie.
	Common []tieReason   `json:"common"`
	Triage triage.Triage `json:"triage"`
}

type tiedSource struct {
	IP      netip.Addr  `json:"ip"`
	Reasons []tieReason `json:"reasons"`
	// rank is where the kind of its best reason starts among the ties.
	rank int
}

type tieReason struct {
	Kind  search.TieKind `json:"kind"`
	Value string         `json:"value"`
}

func (s sourceProfile) Title() string { return s.IP.String() }

func showSource(r *request) (p sourceProfile, err error) {
	addr, err := netip.ParseAddr(r.PathValue("ip"))
	if err != nil {
		return p, refuse(http.StatusBadRequest, "%q is not an IP address. For a network, search the sources for ip:NETWORK.", r.PathValue("ip"))
	}
	source, err := r.store.Search.Source(r.Context(), addr)
	if err != nil {
		return p, ifMissing(err, "No request has come from %s.", addr)
	}
	p.seenSource = seenSource(*source)
	heads, err := r.store.Search.SentHeads(r.Context(), p.IP)
	if err != nil {
		return p, err
	}
	p.Fingerprints = newFingerprints(heads)
	ties, err := r.store.Search.Ties(r.Context(), p.IP)
	if err != nil {
		return p, err
	}
	p.setTies(ties)
	if p.Triage, err = r.triageOf("source", p.IP.String()); err != nil {
		return p, err
	}
	err = p.loadVisits(r)
	return p, err
}

func (s *sourceProfile) loadVisits(r *request) error {
	after, err := r.bookmark()
	if err != nil {
		return err
	}
	visits, next, err := r.store.Search.VisitPage(r.Context(), s.IP, after, visitsPerSourcePage)
	s.Visits, s.NextCursor = shapeAll(visits, view.NewVisit), bookmarkCursor(next)
	if err != nil || len(visits) == 0 {
		return err
	}
	latest, err := r.conversationOf(&visits[0])
	s.Conversation = &latest
	return err
}

// setTies gathers the reasons by source. Those with the strongest kind of reason come first, and then those with the most.
func (s *sourceProfile) setTies(ties []search.Tie) {
	s.Tied, s.Common = []tiedSource{}, []tieReason{}
	places := map[netip.Addr]int{}
	for _, tie := range ties {
		reason := tieReason{tie.Kind, tie.Value}
		if tie.Common {
			s.Common = append(s.Common, reason)
		}
		for _, other := range tie.Others {
			if _, ok := places[other]; !ok {
				places[other] = len(s.Tied)
				s.Tied = append(s.Tied, tiedSource{IP: other, rank: slices.IndexFunc(ties, func(t search.Tie) bool {
					return t.Kind == tie.Kind
				})})
			}
			tied := &s.Tied[places[other]]
			tied.Reasons = append(tied.Reasons, reason)
		}
	}
	slices.SortFunc(s.Tied, func(a, b tiedSource) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(len(b.Reasons), len(a.Reasons)), a.IP.Compare(b.IP))
	})
	s.TiedOmitted = max(0, len(s.Tied)-maxTiedSources)
	s.Tied = s.Tied[:len(s.Tied)-s.TiedOmitted]
	for i, tied := range s.Tied {
		s.Tied[i].Reasons = tied.Reasons[:min(len(tied.Reasons), maxTieReasons)]
	}
}
