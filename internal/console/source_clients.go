package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/storage"
)

// maxFingerprints is how many user agents, and how many header orders, a source shows.
const maxFingerprints = 10

type fingerprints struct {
	// Requests is how many of the source's latest requests were looked at.
	Requests     int           `json:"requests"`
	UserAgents   []agentTally  `json:"user_agents"`
	HeaderOrders []headerOrder `json:"header_orders"`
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

func newFingerprints(heads []storage.SentHead) (f fingerprints) {
	for _, h := range heads {
		f.Requests += h.Count
	}
	f.UserAgents = shapeAll(commonestHeads(heads, func(h storage.SentHead) string { return h.UserAgent }),
		func(h *storage.SentHead) agentTally { return agentTally{h.UserAgent, h.Count, h.LastSeen} })
	f.HeaderOrders = shapeAll(commonestHeads(heads, func(h storage.SentHead) string { return orderHash(headerNames(h.Head)) }),
		func(h *storage.SentHead) headerOrder {
			names := headerNames(h.Head)
			return headerOrder{orderHash(names), names, h.Count, h.LastSeen}
		})
	return f
}

// commonestHeads adds the counts of the heads with one key to the first of them.
func commonestHeads(heads []storage.SentHead, key func(storage.SentHead) string) (groups []storage.SentHead) {
	places := map[string]int{}
	for _, h := range heads {
		k := key(h)
		if i, ok := places[k]; ok {
			groups[i].Count += h.Count
		} else {
			places[k], groups = len(groups), append(groups, h)
		}
	}
	slices.SortStableFunc(groups, func(a, b storage.SentHead) int { return cmp.Compare(b.Count, a.Count) })
	return groups[:min(len(groups), maxFingerprints)]
}

// headerNames keeps the order and the case in which they were sent.
func headerNames(head string) []string {
	names := []string{}
	_, fields, _ := strings.Cut(strings.TrimLeft(head, "\r\n"), "\n")
	for line := range strings.Lines(fields) {
		if name, _, ok := strings.Cut(line, ":"); ok && line[0] != ' ' && line[0] != '\t' {
			names = append(names, name)
		}
	}
	return names
}

func orderHash(names []string) string {
	const digits = 12
	return capture.HashOf(strings.Join(names, ",")).String()[:digits]
}
