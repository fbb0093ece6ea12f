package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"

	"antlion/capture"
	"antlion/internal/store"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

// maxSendersShown also bounds the writes of a file and the users of a honeytoken.
const maxSendersShown = 20

const whereListed = "'antlion events', 'payloads', 'files' and 'visits' list them"

type showOptions struct{ asJSON, raw, visit, file bool }

func newShowCommand() *cobra.Command {
	var o showOptions
	cmd := &cobra.Command{
		Use:   "show ID-OR-HASH-PREFIX | VISIT | ADDRESS",
		Short: "Show one event, payload, file or visit in full",
		Long: `Show an event, given the start of its id: who sent it, its payloads with the
evidence marked, the request and the reply. Or show a payload, given the start
of its SHA-256: its analysis, its source and who sent it. A written file's
SHA-256 shows its content and who wrote it.

A visit's id, or an address for its latest visit, shows a timeline: what each
request tried and what it was told.`,
		Example: `  antlion show 019b53c2-7a10-7c3e
  antlion show 5f1d0c9a --json
  antlion show 5f1d0c9a --raw > payload.txt
  antlion show v12
  antlion show --visit 019b53c2-7a10-7c3e
  antlion show 203.0.113.7`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one event id, hash, visit id or address; " + whereListed)
			}
			if o.asJSON && o.raw {
				return errors.New("--json and --raw cannot be combined")
			}
			if o.visit && o.file {
				return errors.New("--visit and --file cannot be combined")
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
	cmd.Flags().BoolVar(&o.raw, "raw", false, "print the exact bytes of the request, payload or file; escaped on a terminal")
	cmd.Flags().BoolVar(&o.visit, "visit", false, "show the visit that the event belongs to")
	cmd.Flags().BoolVar(&o.file, "file", false, "show the written file, if a payload has the same hash")
	return cmd
}

func (o showOptions) show(ctx context.Context, store *storage.Store, screen *view.Screen, name string) error {
	parts := store.Parts()
	if id, ok := capture.ParseVisitID(name); ok {
		v, err := parts.Search.Visit(ctx, id)
		if err != nil {
			return ifMissing(err, "there is no visit %q", name)
		}
		return o.showVisit(ctx, parts, screen, v)
	}
	if addr, ok := parseVisitor(name); ok {
		v, err := parts.Search.LatestVisit(ctx, addr)
		if err != nil {
			return ifMissing(err, "there is no visit from %q", name)
		}
		return o.showVisit(ctx, parts, screen, v)
	}
	switch {
	case o.visit:
		return ifMissing(o.showEvent(ctx, parts, screen, name), "no event id starts with %q", name)
	case o.file:
		return ifMissing(o.showFile(ctx, parts, screen, name), "no file's hash starts with %q", name)
	}
	found, err := store.Resolve(ctx, name)
	switch {
	case err != nil:
		return ifMissing(err, "no event id or payload hash starts with %q, nor does a file's", name)
	case found.Kind == storage.KindEvent:
		return o.showEvent(ctx, parts, screen, found.Full)
	case found.Kind == storage.KindFile:
		return o.showFile(ctx, parts, screen, found.Full)
	}
	return o.showPayload(ctx, parts, screen, found.Full)
}

func ifMissing(err error, format, name string) error {
	if errors.Is(err, storage.ErrNotFound) {
		return fmt.Errorf(format+"; "+whereListed, name)
	}
	return err
}

// parseVisitor reads an address, or an IPv6 visitor as lists print it.
func parseVisitor(text string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(strings.Trim(strings.TrimSuffix(text, "/64"), "[]"))
	return addr, err == nil
}

func (o showOptions) showEvent(ctx context.Context, parts *store.Parts, screen *view.Screen, id string) error {
	e, err := parts.Records.Event(ctx, id)
	switch {
	case err != nil:
		return err
	case o.visit:
		v, err := parts.Search.Visit(ctx, e.Visit)
		if err != nil {
			return err
		}
		return o.showVisit(ctx, parts, screen, v)
	case o.raw:
		return writeRaw(screen, string(e.Head)+string(e.Body))
	}
	uses, err := parts.Search.TokenUses(ctx, e, maxSendersShown)
	if err != nil {
		return err
	}
	detail, err := fetch.NewOverrides(parts.Triage).EventDetail(ctx, e, uses...)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return view.WriteJSON(screen, detail)
	}
	screen.Event(e, detail.Override, uses...)
	return nil
}

func (o showOptions) showVisit(ctx context.Context, parts *store.Parts, screen *view.Screen, v *search.Visit) error {
	if o.raw {
		return errors.New("a visit has no bytes of its own: use --raw with one of its events")
	}
	steps, err := parts.Search.Timeline(ctx, v)
	if err != nil {
		return err
	}
	detail, err := fetch.NewOverrides(parts.Triage).VisitDetail(ctx, v, steps)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return view.WriteJSON(screen, detail)
	}
	screen.Visit(v, steps)
	return nil
}

func (o showOptions) showFile(ctx context.Context, parts *store.Parts, screen *view.Screen, hash string) error {
	f, err := parts.Search.File(ctx, hash)
	if err != nil {
		return err
	}
	if o.raw {
		return writeRaw(screen, string(f.Data))
	}
	writes, err := parts.Search.FileWrites(ctx, f.Hash, maxSendersShown)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return view.WriteJSON(screen, view.NewFileDetail(f, writes))
	}
	return screen.File(f, writes)
}

func (o showOptions) showPayload(ctx context.Context, parts *store.Parts, screen *view.Screen, hash string) error {
	p, err := parts.Records.Payload(ctx, hash)
	if err != nil {
		return err
	}
	if o.raw {
		return writeRaw(screen, p.Text)
	}
	triage, err := parts.Triage.Of(ctx, triage.AboutPayload, hash)
	if err != nil {
		return err
	}
	shape, err := fetch.NewOverrides(parts.Triage).Payload(ctx, p)
	if err != nil {
		return err
	}
	senders, total, err := parts.Search.Senders(ctx, p.Hash, maxSendersShown)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return view.WriteJSON(screen, view.TriagedPayload{PayloadDetail: view.NewPayloadDetail(shape, senders, total), Triage: triage})
	}
	if err := screen.Payload(p, senders, total); err != nil {
		return err
	}
	screen.Triage(triage)
	return nil
}

func writeRaw(screen *view.Screen, data string) error {
	if screen.Terminal {
		data = strings.TrimSuffix(inert.Text(data), "\n") + "\n"
	}
	_, err := screen.WriteString(data)
	return err
}
