package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"antlion/internal/classify"
	"antlion/internal/ops/reclassify"
	"antlion/internal/view"
	"antlion/storage"
)

func newReclassifyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "reclassify",
		Short: "Bring stored payloads up to this release's classifier",
		Long: `Analyse again each payload that an older classifier judged, and update the
verdict, severity and CVEs of its events. It works beside a running sensor and
sends no alerts. If it is interrupted, run it again to go on.`,
		Example: `  antlion reclassify
  antlion reclassify --data /var/lib/antlion --json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := changeStore(cmd, func(store *storage.Store) error { return runReclassify(cmd, store, asJSON) })
			if err != nil && cmd.Context().Err() != nil {
				return errors.New(`interrupted: what was done is kept, and "antlion reclassify" goes on from there`)
			}
			return err
		},
	}
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the summary as a JSON object")
	return cmd
}

// runReclassify prints its summary even if it fails part-way.
func runReclassify(cmd *cobra.Command, store *storage.Store, asJSON bool) error {
	ctx, bars := cmd.Context(), view.NewScreen(cmd.ErrOrStderr())
	backlog, err := store.Parts().Revise.Backlog(ctx, classify.Version)
	if err != nil {
		return err
	}
	if backlog.Newer > 0 {
		cmd.PrintErrf("Leaving %s that a newer release has analysed.\n", view.Count(backlog.Newer, "payload"))
	}
	changes := view.NewChanges(classify.Version)
	if backlog.Outdated > 0 {
		if err = startWorkers(ctx, store, 1); err == nil {
			err = reclassify.Payloads(ctx, store, view.NewProgress(bars, "Payloads", backlog.Outdated), changes)
		}
	}
	if err == nil {
		err = reclassify.Events(ctx, store, bars, changes)
	}
	screen := view.NewScreen(cmd.OutOrStdout())
	if asJSON {
		return cmp.Or(view.WriteJSON(screen, changes), screen.Flush(), err)
	}
	screen.Changes(changes)
	if err == nil && changes.Payloads+changes.Events == 0 {
		cmd.PrintErrln("Everything was up to date.")
	}
	return cmp.Or(screen.Flush(), err)
}
