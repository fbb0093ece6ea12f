package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"antlion/internal/ops/doctor"
	"antlion/internal/personas"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

func newDoctorCommand() *cobra.Command {
	var asJSON, testAlert bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check a running sensor end to end",
		Long: `Probe each decoy of the sensor that has the data folder, and check its storage,
GeoIP files, alerts, disk, confinement and network. The probes leave no events.
Run it as the sensor's user, on its machine or in its container.

Exit status: 0 if nothing failed, even with warnings; 1 for a failed check; 2 for an error.`,
		Example: `  antlion doctor --data /var/lib/antlion
  antlion doctor --test-alert --json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := dataDir(cmd)
			if err != nil {
				return err
			}
			signatureOf := func(name string) doctor.Signature { return doctor.Signature(personas.Named(name).Probe) }
			checks, err := doctor.Examine(cmd.Context(), dir, signatureOf, testAlert)
			if err != nil {
				return err
			}
			for _, check := range checks {
				if err := printCheck(cmd.OutOrStdout(), check, asJSON); err != nil {
					return err
				}
			}
			if slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Fail }) {
				return errFinding
			}
			return nil
		},
	}
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each check")
	cmd.Flags().BoolVar(&testAlert, "test-alert", false, "have the sensor send a real message to Slack and the webhook")
	return cmd
}

func printCheck(w io.Writer, c doctor.Check, asJSON bool) error {
	if asJSON {
		return view.WriteJSON(w, c)
	}
	text := fmt.Sprintf("%-4s  %-11s  %s\n", strings.ToUpper(string(c.Status)), inert.Line(c.Name), inert.Line(c.Detail))
	if c.Fix != "" {
		text += fmt.Sprintf("%19sFix: %s\n", "", inert.Line(c.Fix))
	}
	_, err := io.WriteString(w, text)
	return err
}
