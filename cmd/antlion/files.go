package main

import (
	"github.com/spf13/cobra"

	"antlion/internal/store/search"
	"antlion/internal/view"
)

func newFilesCommand() *cobra.Command {
	s := searchFlags{hint: "They appear when a visitor's code writes one."}
	return s.command(&cobra.Command{
		Use:   "files [QUERY]",
		Short: "List the distinct files that visitors wrote",
		Long: `List each distinct file that a request wrote on its make-believe machine, the
most recently written first. The query must hold for one request that wrote it.

` + queryHelp(),
		Example: `  antlion files since:24h
  antlion files file:authorized_keys
  antlion show 9c1e44d0 --raw > dropped.txt`,
		Args: s.parse,
		RunE: listing(&s, (*search.Store).Files, asFound, view.NewFile, view.NewFileTable),
	})
}
