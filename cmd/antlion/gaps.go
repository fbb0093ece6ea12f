package main

import (
	"github.com/spf13/cobra"

	"antlion/internal/store/search"
	"antlion/internal/view"
)

func newGapsCommand() *cobra.Command {
	s := searchFlags{order: "top", hint: "They appear when a visitor's code needs something that is not simulated."}
	return s.command(&cobra.Command{
		Use:   "gaps [QUERY]",
		Short: "Rank the Python names and shell commands that the simulation lacked",
		Long: `Rank what visitors needed and the simulation lacks, by distinct visitors and then
by requests. Only the requests that match the query are counted.

` + queryHelp(),
		Example: `  antlion gaps since:7d
  antlion gaps --json persona:litellm`,
		Args: s.parse,
		RunE: listing(&s, (*search.Store).Gaps, asFound, view.NewGap, view.NewGapTable),
	})
}
