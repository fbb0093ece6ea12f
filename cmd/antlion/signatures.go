package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"antlion/internal/classify/signature"
	"antlion/internal/personas"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

func newSignaturesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "signatures [NAME]",
		Short: "List the probes and web exploits that are known by name",
		Long: `List the shipped signatures and those that --signatures adds, or show what one
matches. A bad file is named and skipped, as when a sensor starts, and the exit
status is then 2.`,
		Example: `  antlion signatures
  antlion signatures log4shell
  antlion signatures --signatures ~/nuclei-templates/http --json | jq -r .name`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalogue, report, err := readSignatures(cmd)
			if err != nil {
				return err
			}
			name := func(s signature.Signature) string { return s.Name }
			chosen, err := chooseNamed("signature", catalogue.All(), name, args)
			if err != nil {
				return err
			}
			screen := view.NewScreen(cmd.OutOrStdout())
			if len(args) == 1 && !asJSON {
				screen.Signatures(chosen)
				err = screen.Flush()
			} else {
				err = view.WriteAll(chooseRows(asJSON, screen, view.NewSignature, view.NewSignatureTable), chosen)
			}
			if err == nil && report.Skipped != nil {
				return fmt.Errorf("skipped %s", view.Count(len(report.Skipped), "bad file"))
			}
			return err
		},
	}
	addSettingFlags(cmd, "signatures")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

// loadSignatures is for a command that has the flag of that setting. It says what came of the operator's files.
func loadSignatures(cmd *cobra.Command) (*signature.Catalogue, error) {
	catalogue, _, err := readSignatures(cmd)
	return catalogue, err
}

func readSignatures(cmd *cobra.Command) (*signature.Catalogue, signature.Report, error) {
	paths, err := personas.Schema().Signatures(cmd.Flags(), os.Environ())
	if err != nil {
		return nil, signature.Report{}, err
	}
	catalogue, report := signature.Load(paths)
	for _, err := range report.Skipped {
		cmd.PrintErrln("Skipped", inert.Line(err.Error()))
	}
	for _, name := range report.Replaced {
		cmd.PrintErrf("Replaced the earlier signature named %s.\n", name)
	}
	if len(paths) > 0 {
		cmd.PrintErrf("Added %s.\n", view.Count(report.Added, "signature"))
	}
	if report.PassedOver > 0 {
		cmd.PrintErrf("Passed over %s with no HTTP request to tell apart.\n", view.Count(report.PassedOver, "template"))
	}
	return catalogue, report, nil
}
