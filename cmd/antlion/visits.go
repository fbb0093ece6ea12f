package main

import (
	"github.com/spf13/cobra"

	"antlion/internal/store/search"
	"antlion/internal/view"
)

func newVisitsCommand() *cobra.Command {
	var s searchFlags
	return s.command(&cobra.Command{
		Use:   "visits [QUERY]",
		Short: "List visits: a visitor's requests with no pause over 30 minutes",
		Long: `List visits, the most recently active first. A visit is the requests of one address
(for IPv6, one /64) to any decoy, with no pause over 30 minutes. The query must
hold for one of its requests.

` + queryHelp(),
		Example: `  antlion visits is:exploit since:24h
  antlion visits has:honeytoken
  antlion show v12`,
		Args: s.parse,
		RunE: listing(&s, (*search.Store).Visits, asFound, view.NewVisit, view.NewVisitTable),
	})
}
