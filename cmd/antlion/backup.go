package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"antlion/internal/ops/backup"
	"antlion/internal/text/inert"
)

func newBackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup DEST",
		Short: "Copy the data folder, even while a sensor runs",
		Long: `Copy the database as it is at one instant, with the install secret and the other
files of the data folder, to the new folder DEST. The copy is checked, and only
you can read it. To restore it, run "antlion serve --data DEST".`,
		Example: `  antlion backup /var/backups/antlion/monday --data /var/lib/antlion`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one new folder for the backup; see 'antlion backup --help'")
			}
			return nil
		},
		RunE: runBackup,
	}
	addDataFlag(cmd)
	return cmd
}

func runBackup(cmd *cobra.Command, args []string) error {
	data, err := dataDir(cmd)
	if err != nil {
		return err
	}
	seldom := rate.Sometimes{Interval: 2 * time.Second}
	job := backup.Job{
		Data: data, Database: data, Dest: args[0],
		Skipped: func(path, why string) { cmd.PrintErrf("Left out %s: %s.\n", inert.Text(path), why) },
		Progress: func(done, total int64) {
			const mib = 1 << 20
			if done == total {
				cmd.PrintErrf("Copied %.1f MiB. Checking the copy…\n", float64(total)/mib)
				return
			}
			seldom.Do(func() { cmd.PrintErrf("Copied %d of %d MiB…\n", done/mib, total/mib) })
		},
	}
	if backup.IsReadOnly(data) {
		if job.Database, err = scratchCopy(cmd, data); err != nil {
			return err
		}
		defer os.RemoveAll(job.Database)
	}
	result, err := job.Run(cmd.Context())
	if err != nil {
		return ifInterrupted(cmd, err, "interrupted, so no backup was made")
	}
	cmd.PrintErrf("Backed up to %s (events: %d, other files: %d). Keep it private: it holds the install secret.\n", job.Dest, result.Events, result.Files)
	return nil
}
