package main

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"antlion/capture"
	"antlion/emulators/bait"
	"antlion/internal/personas"
	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/storage"
)

func newBaitCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bait", Short: "Work with bait files, which add a route without a rebuild"}
	cmd.AddCommand(newBaitTestCommand())
	return cmd
}

func newBaitTestCommand() *cobra.Command {
	var s searchFlags
	cmd := &cobra.Command{
		Use:   "test FILE [QUERY]",
		Short: "Check a bait file and try it on stored requests",
		Long: `Check a bait file, then try it on the stored requests, newest first. For each one
that matches, show the field found and the reply that the bait would give.
Nothing is stored or sent. A query, as for "antlion events", narrows the requests.`,
		Example: `  antlion bait test deploy/baits/langflow.toml
  antlion bait test new.toml since:24h --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a bait file; see 'antlion bait test --help'")
			}
			return s.parse(cmd, args[1:])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := bait.Load(args[0], personas.Names())
			if err != nil {
				return err
			}
			cmd.PrintErrf("%s is a valid bait, named %s.\n", inert.Line(args[0]), b.Name())
			if dir, err := dataDir(cmd); err == nil && holdsNoFile(dir) {
				cmd.PrintErrf("There are no stored requests in %s to try it on; name a sensor's folder with --data.\n", inert.Line(dir))
				return nil
			}
			return readStore(cmd, func(store *storage.Store, screen *view.Screen) error { return tryBait(cmd, &s, b, store, screen) })
		},
	}
	s.command(cmd)
	cmd.ValidArgsFunction = cobra.FixedCompletions([]cobra.Completion{"toml"}, cobra.ShellCompDirectiveFilterFileExt)
	return cmd
}

// holdsNoFile spots a data folder that no sensor has used, which is no reason to fail a good bait.
func holdsNoFile(dir string) bool {
	entries, err := os.ReadDir(dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() })
}

func tryBait(cmd *cobra.Command, s *searchFlags, b *bait.Bait, store *storage.Store, screen *view.Screen) error {
	ctx := cmd.Context()
	if err := startWorkers(ctx, store, 1); err != nil { // or else every reply would be that for a timeout
		return err
	}
	trial := bait.NewTrial(b, store.Secret(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	tried, matched := 0, 0
	for listed, err := range store.Events(ctx, s.query, 0) {
		if err != nil {
			return err
		}
		if matched == s.limit && s.limit > 0 {
			cmd.PrintErrln("Older requests were not tried; --limit 0 tries all.")
			break
		}
		if tried++; !trial.Concerns(&listed) {
			continue
		}
		e, err := store.Event(ctx, listed.ID.String())
		if err != nil {
			return err
		}
		answer, err := trial.Try(ctx, e)
		if err == nil && answer != nil {
			matched++
			err = printBaitMatch(screen, e, answer, s.asJSON)
		}
		if err != nil {
			return err
		}
	}
	cmd.PrintErrf("It matches %d of %d stored requests.\n", matched, tried)
	return nil
}

func printBaitMatch(screen *view.Screen, e *capture.Event, a *bait.Answer, asJSON bool) error {
	m := view.BaitMatch{
		ID: e.ID.String(), Time: e.Time, Persona: e.Persona, SourceIP: e.Source.Addr().String(),
		Method: e.Method, Target: e.Target, Field: a.Field, Text: a.Text, Flagged: a.Flagged, Headers: []string{},
	}
	if a.Reply != nil {
		m.Status, m.Reply = a.Reply.Status, string(a.Reply.Body)
		for _, f := range a.Reply.Header {
			m.Headers = append(m.Headers, f.Name+": "+f.Value)
		}
	}
	if asJSON {
		return errors.Join(view.WriteJSON(screen, m), screen.Flush())
	}
	screen.BaitMatch(m)
	return screen.Flush()
}
