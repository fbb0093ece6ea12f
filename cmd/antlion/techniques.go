package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sensor"
	"antlion/internal/view"
)

// maxTypo is how many letters a mistyped id may be from the one suggested.
const maxTypo = 3

func newTechniquesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "techniques [ID]",
		Short: "List the escape techniques that the classifier knows",
		Long:  "List the catalogue of techniques, or explain one, with its CVEs and its MITRE ATT&CK and ATLAS ids.",
		Example: `  antlion techniques
  antlion techniques frame-walk
  antlion techniques --json | jq -r .id`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: sensor.QueryLanguage().Techniques,
		RunE: func(cmd *cobra.Command, args []string) error {
			screen := view.NewScreen(cmd.OutOrStdout())
			techniques, err := chooseTechniques(args)
			if err != nil {
				return err
			}
			if len(args) == 1 && !asJSON {
				screen.Technique(techniques[0])
				return screen.Flush()
			}
			return view.WriteAll(chooseRows(asJSON, screen, view.NewTechnique, view.NewTechniqueTable), techniques)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

// chooseTechniques returns the one that is named, or else all.
func chooseTechniques(args []string) ([]taxonomy.Technique, error) {
	all := taxonomy.Techniques
	if len(args) == 0 {
		return all, nil
	}
	id := strings.ToLower(strings.TrimSpace(args[0]))
	distance := func(t taxonomy.Technique) int { return levenshtein.ComputeDistance(id, t.ID) }
	nearest := slices.MinFunc(all, func(a, b taxonomy.Technique) int { return cmp.Compare(distance(a), distance(b)) })
	switch {
	case nearest.ID == id:
		return []taxonomy.Technique{nearest}, nil
	case distance(nearest) <= maxTypo:
		return nil, fmt.Errorf("unknown technique %q: did you mean %q?", args[0], nearest.ID)
	}
	return nil, fmt.Errorf("unknown technique %q; 'antlion techniques' lists them", args[0])
}
