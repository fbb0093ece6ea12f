package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"antlion/internal/ops/doctor"
)

func newHealthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Ask a running sensor whether it can record",
		Long: `Ask /healthz of the sensor that has the data folder. The exit status is 0 if it
is running and its store can write, and otherwise 1, as a container's health
check expects. "antlion doctor" says more.`,
		Example:           "  antlion health --data /var/lib/antlion",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := dataDir(cmd)
			if err == nil {
				err = doctor.Health(cmd.Context(), dir)
			}
			if err != nil {
				return fmt.Errorf("%w: %w", errFinding, err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "ok")
			return err
		},
	}
	addDataFlag(cmd)
	return cmd
}
