package console

import (
	"cmp"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/store/search"
)

// maxFingerprints is how many of each kind a source shows.
const maxFingerprints = 10

type fingerprints struct {
	// Requests is how many of the source's latest requests were looked at.
	Requests     int           `json:"requests"`
	UserAgents   []agentTally  `json:"user_agents"`
	HeaderOrders []headerOrder `json:"header_orders"`
	TLSClients   []tlsClient   `json:"ja4"`
}

type tlsClient struct {
	JA4      string    `json:"ja4"`
	Count    int       `json:"count"`
	LastSeen time.Time `json:"last_seen"`
}

type agentTally struct {
	UserAgent string    `json:"user_agent"`
	Count     int       `json:"count"`
	LastSeen  time.Time `json:"last_seen"`
}

// A headerOrder tells HTTP libraries apart, whatever user agent they claim.
type headerOrder struct {
	Hash     string    `json:"hash"`
	Headers  []string  `json:"headers"`
	Count    int       `json:"count"`
	LastSeen time.Time `json:"last_seen"`
}

func newFingerprints(heads []search.SentHead) (f fingerprints) {
	for _, h := range heads {
		f.Requests += h.Count
	}
	f.UserAgents = shapeAll(commonestHeads(heads, func(h search.SentHead) string { return h.UserAgent }),
		func(h *search.SentHead) agentTally { return agentTally{h.UserAgent, h.Count, h.LastSeen} })
	http := slices.DeleteFunc(slices.Clone(heads), func(h search.SentHead) bool { return h.HeaderOrder == "" })
	f.HeaderOrders = shapeAll(commonestHeads(http, func(h search.SentHead) string { return h.HeaderOrder }),
		func(h *search.SentHead) headerOrder {
			return headerOrder{h.HeaderOrder, capture.HeaderNames(h.Head), h.Count, h.LastSeen}
		})
	tls := slices.DeleteFunc(slices.Clone(heads), func(h search.SentHead) bool { return h.JA4 == "" })
	f.TLSClients = shapeAll(commonestHeads(tls, func(h search.SentHead) string { return h.JA4 }),
		func(h *search.SentHead) tlsClient { return tlsClient{h.JA4, h.Count, h.LastSeen} })
	return f
}

// commonestHeads adds the counts of the heads with one key to the first of them.
func commonestHeads(heads []search.SentHead, key func(search.SentHead) string) (groups []search.SentHead) {
	places := map[string]int{}
	for _, h := range heads {
		k := key(h)
		if i, ok := places[k]; ok {
			groups[i].Count += h.Count
		} else {
			places[k], groups = len(groups), append(groups, h)
		}
	}
	slices.SortStableFunc(groups, func(a, b search.SentHead) int { return cmp.Compare(b.Count, a.Count) })
	return groups[:min(len(groups), maxFingerprints)]
}
