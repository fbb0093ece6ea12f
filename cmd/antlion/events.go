package main

import (
	"context"

	"github.com/spf13/cobra"

	"antlion/internal/store/search"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

func newEventsCommand() *cobra.Command {
	var s searchFlags
	var follow bool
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
				find := shaped((*search.Store).Events, (*fetch.Overrides).Event)
				return listing(&s, asIs, view.NewEventTable, find)(cmd, args)
			}
			return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
				out := chooseRows(s.asJSON, screen, asIs, view.NewEventTable)
				if screen.Terminal {
					cmd.PrintErrln("Following new events; Ctrl-C stops.")
				}
				err := followEvents(cmd.Context(), store, &s, out, screen)
				if cmd.Context().Err() != nil {
					return out.Flush()
				}
				return err
			})
		},
	}
	s.addFlags(cmd)
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "list oldest first, then wait for new events")
	return cmd
}

// followEvents goes by sequence number rather than by time, so it misses
// nothing: a slow request is stored after quicker ones that began later.
func followEvents(
	ctx context.Context, store *storage.Store, s *searchFlags, out rowWriter[*view.Event], screen *view.Screen,
) error {
	last, err := store.LastSeq(ctx)
	var after int64
	if err == nil && s.limit > 0 {
		after, err = store.Parts().Search.SeqBefore(ctx, s.query, last, s.limit)
	}
	if err != nil {
		return err
	}
	return screen.Follow(ctx, func() error {
		last, err := store.LastSeq(ctx)
		if err != nil {
			return err
		}
		overrides := fetch.NewOverrides(store.Parts().Triage)
		for e, err := range store.EventsBetween(ctx, s.query, after, last) {
			var row view.Event
			if err == nil {
				row, err = overrides.Event(ctx, &e)
			}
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
