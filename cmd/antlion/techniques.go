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
			id := func(t taxonomy.Technique) string { return t.ID }
			techniques, err := chooseNamed("technique", taxonomy.Techniques, id, args)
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

// chooseNamed returns the items that the argument names, or all if there is none.
func chooseNamed[T any](kind string, all []T, name func(T) string, args []string) ([]T, error) {
	if len(args) == 0 {
		return all, nil
	}
	want := strings.ToLower(strings.TrimSpace(args[0]))
	distance := func(item T) int { return levenshtein.ComputeDistance(want, strings.ToLower(name(item))) }
	nearest := slices.MinFunc(all, func(a, b T) int { return cmp.Compare(distance(a), distance(b)) })
	switch {
	case distance(nearest) == 0:
		return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return distance(item) > 0 }), nil
	case distance(nearest) <= maxTypo:
		return nil, fmt.Errorf("unknown %s %q: did you mean %q?", kind, args[0], name(nearest))
	}
	return nil, fmt.Errorf("unknown %s %q; 'antlion %[1]ss' lists them", kind, args[0])
}
