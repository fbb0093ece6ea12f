package main

import (
	"context"

	"github.com/spf13/cobra"

	"antlion/internal/store"
	"antlion/internal/store/search"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

func newEventsCommand() *cobra.Command {
	var s searchFlags
	var follow bool
	list := listing(&s, (*search.Store).Events, (*fetch.Overrides).Event, asIs, view.NewEventTable)
	cmd := &cobra.Command{
		Use:   "events [QUERY]",
		Short: "List the requests that the decoys received",
		Long:  "List the requests that the decoys received, newest first.\n\n" + queryHelp(),
		Example: `  antlion events since:1h
  antlion events ip:203.0.113.0/24 NOT persona:agenta
  antlion events 'status:404 (path:.env OR agent:nuclei)'
  antlion events --follow --json is:exploit`,
		Args: s.parse,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !follow {
				return list(cmd, args)
			}
			return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
				out := chooseRows(s.asJSON, screen, asIs, view.NewEventTable)
				if screen.Terminal {
					cmd.PrintErrln("Following new events; Ctrl-C stops.")
				}
				err := followEvents(cmd.Context(), store.Parts(), &s, out, screen)
				if cmd.Context().Err() != nil {
					return out.Flush()
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "list oldest first, then wait for new events")
	return s.command(cmd)
}

// followEvents goes by sequence number rather than by time, so it misses
// nothing: a slow request is stored after quicker ones that began later.
func followEvents(
	ctx context.Context, parts *store.Parts, s *searchFlags, out view.Rows[*view.Event], screen *view.Screen,
) error {
	last, err := parts.Records.LastSeq(ctx)
	var after int64
	if err == nil && s.limit > 0 {
		after, err = parts.Search.SeqBefore(ctx, s.query, last, s.limit)
	}
	if err != nil {
		return err
	}
	return screen.Follow(ctx, func() error {
		last, err := parts.Records.LastSeq(ctx)
		if err != nil {
			return err
		}
		events := parts.Search.EventsBetween(ctx, s.query, after, last)
		for row, err := range withOverrides(ctx, parts.Triage, events, (*fetch.Overrides).Event) {
			if err == nil {
				err = out.Add(&row)
			}
			if err != nil {
				return err
			}
		}
		after = max(after, last)
		return out.Flush()
	})
}
