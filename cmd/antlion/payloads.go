package main

import (
	"github.com/spf13/cobra"

	"antlion/internal/store/search"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
)

func newPayloadsCommand() *cobra.Command {
	var s searchFlags
	return s.command(&cobra.Command{
		Use:   "payloads [QUERY]",
		Short: "List the distinct pieces of code and chat messages received",
		Long: `List each distinct piece of code or chat message once, the most recently seen
first. Terms about requests, such as country: and since:, must all hold for one
request that carried the payload.

` + queryHelp(),
		Example: `  antlion payloads is:exploit since:24h
  antlion payloads technique:frame-walk country:SE NOT persona:agenta
  antlion payloads 'severity:>=high "import os"'
  antlion payloads --json --limit 0 has:indicator | jq -r '.indicators[]'`,
		Args: s.parse,
		RunE: listing(&s, (*search.Store).Payloads, (*fetch.Overrides).Payload, asIs, view.NewPayloadTable),
	})
}
