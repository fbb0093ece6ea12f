package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"antlion/internal/classify"
	"antlion/internal/classify/signature"
	"antlion/internal/ops/reclassify"
	"antlion/internal/personas"
	"antlion/internal/store/revise"
	"antlion/internal/view"
	"antlion/storage"
)

func newReclassifyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "reclassify",
		Short: "Bring stored events up to this release's classifier and signatures",
		Long: `Analyse again each payload that an older classifier judged, and update the
verdict, severity and CVEs of its events. Then match the stored requests against
the signatures, and name their activity. It works beside a running sensor and
sends no alerts. If it is interrupted, run it again to go on.`,
		Example: `  antlion reclassify
  antlion reclassify --data /var/lib/antlion --json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := changeStore(cmd, func(store *storage.Store) error { return runReclassify(cmd, store, asJSON) })
			return ifInterrupted(cmd, err,
				`interrupted: what was done is kept, and "antlion reclassify" goes on from there`)
		},
	}
	addSettingFlags(cmd, "data", "signatures")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the summary as a JSON object")
	return cmd
}

// runReclassify prints its summary even if it fails part-way.
func runReclassify(cmd *cobra.Command, store *storage.Store, asJSON bool) error {
	ctx, parts, bars := cmd.Context(), store.Parts(), view.NewScreen(cmd.ErrOrStderr())
	catalogue, err := loadSignatures(cmd)
	if err != nil {
		return err
	}
	backlog, err := parts.Revise.Backlog(ctx, classify.Version)
	if err != nil {
		return err
	}
	if backlog.Newer > 0 {
		cmd.PrintErrf("Leaving %s that a newer release has analysed.\n", view.Count(backlog.Newer, "payload"))
	}
	changes := view.NewChanges(classify.Version)
	if backlog.Outdated > 0 {
		if err = startWorkers(ctx, store, 1); err == nil {
			bar := view.NewProgress(bars, "Payloads", backlog.Outdated)
			err = reclassify.Payloads(ctx, parts.Revise, parts.Records, bar, changes)
		}
	}
	if err == nil {
		err = reclassify.Events(ctx, parts.Revise, bars, changes)
	}
	if err == nil {
		recogniser := revise.Recogniser{
			Digest: catalogue.Digest(), Recognise: personas.Recogniser(catalogue),
			KeepOwn: catalogue == signature.Shipped(),
		}
		err = reclassify.Names(ctx, parts.Revise, recogniser, bars, changes)
	}
	screen := view.NewScreen(cmd.OutOrStdout())
	if asJSON {
		return cmp.Or(view.WriteJSON(screen, changes), screen.Flush(), err)
	}
	screen.Changes(changes)
	if err == nil && changes.Payloads+changes.Events+changes.Named == 0 {
		cmd.PrintErrln("Everything was up to date.")
	}
	return cmp.Or(screen.Flush(), err)
}
