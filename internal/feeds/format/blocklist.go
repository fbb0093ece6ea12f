package format

import (
	"context"
	"io"
	"net/netip"

	"antlion/internal/feeds"
)

// writeBlocklist writes no comments, since CrowdSec would take them for addresses.
func writeBlocklist(ctx context.Context, e Export, w io.Writer) error {
	now := e.Feed.Now()
	// An address can be both a source and a named host. Only the named ones need
	// remembering, and none of those is blockable unless the operator asks for it.
	written := map[netip.Addr]bool{}
	for _, role := range []feeds.Role{feeds.Named, feeds.Source} {
		for i, err := range e.Feed.Indicators(ctx, feeds.Selection{Query: e.Query}) {
			if err != nil {
				return err
			}
			if i.Role != role || !i.Blockable || !i.Current(now) {
				continue
			}
			addr, err := netip.ParseAddr(i.Value)
			if err != nil {
				return err
			}
			if written[addr] {
				continue
			}
			if role == feeds.Named {
				written[addr] = true
			}
			if _, err := io.WriteString(w, addr.String()+"\n"); err != nil {
				return err
			}
			e.Progress()
		}
	}
	return nil
}
