package main

import (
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
matches. A bad file is named and skipped, as when a sensor starts.`,
		Example: `  antlion signatures
  antlion signatures log4shell
  antlion signatures --signatures ~/nuclei-templates/http --json | jq -r .name`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalogue, err := loadSignatures(cmd)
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
				return screen.Flush()
			}
			return view.WriteAll(chooseRows(asJSON, screen, view.NewSignature, view.NewSignatureTable), chosen)
		},
	}
	addSettingFlags(cmd, "signatures")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

// loadSignatures is for a command that has the flag of that setting. It says what came of the operator's files.
func loadSignatures(cmd *cobra.Command) (*signature.Catalogue, error) {
	paths, err := personas.Schema().Signatures(cmd.Flags(), os.Environ())
	if err != nil {
		return nil, err
	}
	catalogue, report := signature.Load(paths)
	for _, err := range report.Skipped {
		cmd.PrintErrln("Skipped", inert.Line(err.Error()))
	}
	if len(paths) > 0 {
		cmd.PrintErrf("Added %s.\n", view.Count(report.Added, "signature"))
	}
	if report.PassedOver > 0 {
		cmd.PrintErrf("Passed over %s with no HTTP request to tell apart.\n", view.Count(report.PassedOver, "template"))
	}
	return catalogue, nil
}
