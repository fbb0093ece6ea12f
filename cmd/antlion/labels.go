package main

import (
	"fmt"
	"io"
	"net/netip"
	"os"

	"github.com/spf13/cobra"

	"antlion/internal/store/triage"
	"antlion/internal/text/addrlist"
	"antlion/internal/text/textfile"
)

func newLabelsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "labels",
		Short: "Keep labelled address lists, whose sources never alert",
		Long: `Keep lists of known sources, such as research scanners or your own testers.
Their requests are still recorded, label:NAME finds them, and they never alert.
"antlion triage undo" takes back a load or a removal.`,
		Example: "  antlion labels load scanners scanners.txt\n  antlion events label:scanners",
	}
	load := &cobra.Command{
		Use:   "load LABEL FILE",
		Short: "Load a list, in place of any with that label",
		Long: `Load a file of addresses and CIDR networks, one a line; - is standard input.
A comment starts with #, ; or //. If a line is bad, nothing changes.`,
		Example: `  antlion labels load testers testers.txt --reason "red team, March"`,
	}
	list := &cobra.Command{Use: "list", Short: "List the address lists", Example: "  antlion labels list"}
	remove := &cobra.Command{Use: "remove LABEL", Short: "Remove a list", Example: "  antlion labels remove testers"}
	cmd.AddCommand(
		asTriageChange(load, 2, func(store *triage.Store, args []string, by byline) (entry, error) {
			networks, err := readAddressList(args[1], load.InOrStdin())
			if err != nil {
				return entry{}, fmt.Errorf("%w; nothing was changed", err)
			}
			return store.LoadAddressList(load.Context(), args[0], networks, by.author, by.reason)
		}),
		asTriageList(list, func(store *triage.Store) ([]entry, error) {
			return store.AddressLists(list.Context())
		}),
		asTriageChange(remove, 1, func(store *triage.Store, args []string, by byline) (entry, error) {
			return store.RemoveAddressList(remove.Context(), args[0], by.author, by.reason)
		}))
	return cmd
}

func readAddressList(path string, stdin io.Reader) (networks []netip.Prefix, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name one file", path)
	}
	data, err := textfile.Read(path, stdin)
	if err == nil {
		networks, err = addrlist.Parse(string(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", textfile.Name(path), err)
	}
	return networks, nil
}
