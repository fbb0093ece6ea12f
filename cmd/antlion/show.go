package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"antlion/internal/inert"
	"antlion/internal/view"
	"antlion/storage"
)

const maxSendersShown = 20

type showOptions struct{ asJSON, raw bool }

func newShowCommand() *cobra.Command {
	var o showOptions
	cmd := &cobra.Command{
		Use:   "show ID-OR-HASH-PREFIX",
		Short: "Show one event or payload in full",
		Long: `Show an event, given the start of its id: who sent it, its payloads with the
evidence marked, the request and the reply. Or show a payload, given the start
of its SHA-256: its analysis, its source and who sent it.`,
		Example: `  antlion show 019b53c2-7a10-7c3e
  antlion show 5f1d0c9a --json
  antlion show 5f1d0c9a --raw > payload.txt`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one event id or payload hash, or the start of one; 'antlion events' and 'antlion payloads' list them")
			}
			if o.asJSON && o.raw {
				return errors.New("--json and --raw cannot be combined")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
				return o.show(cmd.Context(), store, screen, strings.TrimSpace(args[0]))
			})
		},
	}
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&o.raw, "raw", false, "print the exact bytes of the request or payload; escaped on a terminal")
	return cmd
}

func (o showOptions) show(ctx context.Context, store *storage.Store, screen *view.Screen, prefix string) error {
	name, err := store.Resolve(ctx, prefix)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return fmt.Errorf("no event id or payload hash starts with %q; 'antlion events' and 'antlion payloads' list them", prefix)
	case err != nil:
		return err
	case name.Kind == storage.KindEvent:
		return o.showEvent(ctx, store, screen, name.Full)
	}
	return o.showPayload(ctx, store, screen, name.Full)
}

func (o showOptions) showEvent(ctx context.Context, store *storage.Store, screen *view.Screen, id string) error {
	e, err := store.Event(ctx, id)
	switch {
	case err != nil:
		return err
	case o.raw:
		return writeRaw(screen, string(e.Head)+string(e.Body))
	case o.asJSON:
		return view.WriteJSON(screen, view.NewEventDetail(e))
	}
	screen.Event(e)
	return nil
}

func (o showOptions) showPayload(ctx context.Context, store *storage.Store, screen *view.Screen, hash string) error {
	p, err := store.Payload(ctx, hash)
	if err != nil {
		return err
	}
	if o.raw {
		return writeRaw(screen, p.Text)
	}
	senders, total, err := store.Senders(ctx, p.Hash, maxSendersShown)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return view.WriteJSON(screen, view.NewPayloadDetail(p, senders, total))
	}
	return screen.Payload(p, senders, total)
}

func writeRaw(screen *view.Screen, data string) error {
	if screen.Terminal {
		data = strings.TrimSuffix(inert.Text(data), "\n") + "\n"
	}
	_, err := screen.WriteString(data)
	return err
}
