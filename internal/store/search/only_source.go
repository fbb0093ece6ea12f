package search

import (
	"context"
	"fmt"
	"net/netip"

	"antlion/internal/store/db"
)

// OnlySource looks at the latest onlySourceWindow events, and needs onlySourceLeast from beyond loopback.
const (
	onlySourceWindow = 100
	onlySourceLeast  = 20
)

// carrierNAT is not private by name, but tunnels and clusters use it so.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// OnlySource returns the private address that all recent requests came from, the
// usual sign of Docker or a proxy hiding the visitors. Otherwise it returns the zero address.
func (s *Store) OnlySource(ctx context.Context) (netip.Addr, error) {
	type tally struct {
		addr   netip.Addr
		events int
	}
	tallies, err := db.Rows(ctx, s.db, "the latest sources", func(t *tally) []any {
		return []any{db.Addr(&t.addr), &t.events}
	}, `SELECT s.ip, count(*) FROM (SELECT source FROM events ORDER BY seq DESC LIMIT ?) e
		CROSS JOIN sources s ON s.id = e.source GROUP BY s.ip`, onlySourceWindow)
	if err != nil {
		return netip.Addr{}, fmt.Errorf("look for hidden sources: %w", err)
	}
	var only tally
	for _, t := range tallies {
		if t.addr.IsLoopback() {
			continue
		}
		if only.events > 0 {
			return netip.Addr{}, nil
		}
		only = t
	}
	if a := only.addr; only.events >= onlySourceLeast && (a.IsPrivate() || a.IsLinkLocalUnicast() ||
		carrierNAT.Contains(a)) {
		return a, nil
	}
	return netip.Addr{}, nil
}
