package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"antlion/internal/fleet/intake"
	"antlion/internal/ops/backup"
	"antlion/internal/ops/doctor"
	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/storage"
)

// importNoteInterval is the time between lines of progress where there is no terminal for a bar.
const importNoteInterval = 5 * time.Second

func newImportCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import DIR",
		Short: "Merge the events of another sensor's data folder or backup",
		Long: `Add the events in DIR to the data folder, under their own sensors' names. DIR is
only read, and may be in use. This works beside a running collector or sensor.
An event that is already there is left as it is, so an import can be repeated,
and goes on after an interruption. Access tokens and triage are not merged.

Exit status 1 means that some events were invalid, and were skipped.`,
		Example: `  antlion import /mnt/usb/lisbon --data /var/lib/antlion`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one data folder or backup to import; see 'antlion import --help'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			err := runImport(cmd, args[0], asJSON)
			return ifInterrupted(cmd, err, "interrupted: what was added is kept, and the same command adds the rest")
		},
	}
	addSettingFlags(cmd, "data", "signatures")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the summary as a JSON object")
	return cmd
}

// runImport opens the source first, so that a mistake there leaves no new data folder.
func runImport(cmd *cobra.Command, from string, asJSON bool) error {
	ctx := cmd.Context()
	data, err := dataDir(cmd)
	if err != nil {
		return err
	}
	if err := backup.CheckImportable(from, data); err != nil {
		return err
	}
	if note, err := doctor.ReadNote(data); err == nil && note.Forwarding != nil {
		return fmt.Errorf("the sensor in %s would send these events to its fleet as its own: import them into the collector's folder", data)
	}
	catalogue, err := loadSignatures(cmd)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "antlion-import-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := backup.Snapshot(ctx, scratch, from); err != nil {
		return fmt.Errorf("make a temporary copy of %s: %w", from, err)
	}
	source, err := storage.OpenForeignCopy(ctx, scratch)
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), scratch, filepath.Clean(from)))
	}
	defer source.Close()
	store, err := storage.OpenForImport(ctx, data)
	if err != nil {
		return err
	}
	workers := min(runtime.GOMAXPROCS(0), intake.MaxParallel)
	if err := startWorkers(ctx, store, workers+1); err != nil { // a pool keeps one back from slow work
		return errors.Join(err, store.Close())
	}
	screen := view.NewScreen(cmd.ErrOrStderr())
	bar, noted := view.NewProgress(screen, "Events", 0), time.Now()
	folder := intake.Source{Secret: source.Secret(), Records: source.Parts().Records, Sensors: source.Parts().Sensors}
	in := intake.New(intake.Config{Store: store, Signatures: catalogue, Workers: workers})
	report, err := in.Import(ctx, folder, func(r intake.Report) {
		if bar.Set(r.Done(), r.Total); !screen.Terminal && time.Since(noted) >= importNoteInterval {
			cmd.PrintErrf("Read %d of %d events…\n", r.Done(), r.Total)
			noted = time.Now()
		}
	})
	bar.Clear()
	return cmp.Or(err, store.Close(), printImport(cmd, report, asJSON))
}

// printImport fails with errFinding if any event was skipped.
func printImport(cmd *cobra.Command, r intake.Report, asJSON bool) error {
	for _, reason := range r.Reasons {
		cmd.PrintErrf("Skipped %s\n", inert.Line(reason))
	}
	screen := view.NewScreen(cmd.OutOrStdout())
	var err error
	if asJSON {
		err = view.WriteJSON(screen, r)
	} else {
		fmt.Fprintf(screen, "%s: %d added, %d already present, %d skipped.\n", view.Count(r.Total, "event"), r.Added, r.Present, r.Skipped)
		if len(r.Sensors) > 0 {
			fmt.Fprintf(screen, "Sensors: %s\n", strings.Join(r.Sensors, ", "))
		}
	}
	if err = cmp.Or(err, screen.Flush()); err == nil && r.Skipped > 0 {
		return errFinding
	}
	return err
}
