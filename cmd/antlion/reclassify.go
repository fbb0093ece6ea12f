package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/view"
	"antlion/internal/worker"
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
			store, err := openForUpkeep(cmd)
			if err != nil {
				return err
			}
			err = store.Explain(reclassify(cmd, store, asJSON))
			if err != nil && cmd.Context().Err() != nil {
				err = errors.New(`interrupted: what was done is kept, and "antlion reclassify" goes on from there`)
			}
			return errors.Join(err, store.Close())
		},
	}
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the summary as a JSON object")
	return cmd
}

// reclassify prints its summary even if it fails part-way.
func reclassify(cmd *cobra.Command, store *storage.Store, asJSON bool) error {
	ctx, bars := cmd.Context(), view.NewScreen(cmd.ErrOrStderr())
	backlog, err := store.Backlog(ctx, classify.Version)
	if err != nil {
		return err
	}
	if backlog.Newer > 0 {
		cmd.PrintErrf("Leaving %s that a newer release has analysed.\n", view.Count(backlog.Newer, "payload"))
	}
	changes := view.NewChanges(classify.Version)
	if backlog.Outdated > 0 {
		err = reanalyse(cmd, store, view.NewProgress(bars, "Payloads", backlog.Outdated), changes)
	}
	if err == nil {
		err = refreshEvents(ctx, store, bars, changes)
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

// reanalyse stops at the first payload that gets no analysis of this version.
func reanalyse(cmd *cobra.Command, store *storage.Store, bar *view.Progress, changes *view.Changes) error {
	defer bar.Clear()
	ctx, stop := context.WithCancelCause(cmd.Context())
	defer stop(nil)
	if err := startWorkers(ctx, store, 1); err != nil {
		return err
	}
	client := worker.For(ctx, "reclassify")
	err := store.Reclassify(ctx, classify.Version, func(text string) capture.Analysis {
		a, err := client.Analyze(text)
		if a.Version == classify.Version && worker.Blamed(err) {
			changes.Killers++
			a, err = noMilder(ctx, store, text, a)
		}
		if err != nil {
			stop(err) // which keeps the batch from being saved
		}
		return a
	}, func(before, after capture.Analysis) {
		changes.Add(before, after)
		bar.Add(1)
	})
	return cmp.Or(context.Cause(ctx), err)
}

// noMilder keeps what an earlier classifier found in an exploit that only the scan can now read.
func noMilder(ctx context.Context, store *storage.Store, text string, scan capture.Analysis) (capture.Analysis, error) {
	p := &capture.Payload{Hash: capture.HashOf(text)}
	err := store.RecallAnalyses(ctx, []*capture.Payload{p})
	if p.Analysis.Verdict != capture.Exploit || p.Analysis.Severity < scan.Severity {
		return scan, err
	}
	p.Analysis.Version, p.Analysis.Partial = scan.Version, true
	return p.Analysis, err
}

func refreshEvents(ctx context.Context, store *storage.Store, bars *view.Screen, changes *view.Changes) error {
	backlog, err := store.Backlog(ctx, classify.Version)
	if err != nil {
		return err
	}
	bar := view.NewProgress(bars, "Events", backlog.Stale)
	defer bar.Clear()
	return store.RefreshEvents(ctx, taxonomy.Attribute, func(seen, changed int) {
		changes.Events += changed
		bar.Add(seen)
	})
}
