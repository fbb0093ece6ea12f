package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"antlion/internal/sensor"
	"antlion/internal/store/triage"
	"antlion/internal/view"
	"antlion/storage"
)

func newTriageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "triage",
		Short: "Tag, annotate and override payloads, families and sources",
		Long: `Record what you know about a payload, a family or a source, and save searches.
Each entry has an author, a reason and an id by which it can be undone. Alerts
respect overrides at once, and reclassifying keeps every entry.

KIND is payload, family or source. SUBJECT is the start of the payload's hash or
of the family's name, or an address.`,
		Example: `  antlion triage tag payload 5f1d0c9a miner
  antlion triage override source 203.0.113.7 harmless --reason "our tester"
  antlion triage list`,
	}
	cmd.AddCommand(
		newRemarkCommand(triage.TriageTag, "TAG", "Add a tag, which tag:TAG then finds", "payload 5f1d0c9a miner"),
		newRemarkCommand(triage.TriageNote, "TEXT", "Add a note", `family 3fa9 "Same kit as last week's"`),
		newRemarkCommand(triage.TriageOverride, "harmless|exploit", "Overrule the classifier, for alerts",
			`payload 5f1d0c9a harmless --reason "our own test"`),
		newSaveSearchCommand(), newTriageListCommand(), newUndoCommand())
	return cmd
}

type entry = triage.TriageEntry

// A byline says who makes a change, and why.
type byline struct{ author, reason string }

// A triageChange makes one entry.
type triageChange func(store *triage.Store, args []string, by byline) (entry, error)

// asTriageChange makes cmd take n arguments, run change and print the entry.
func asTriageChange(cmd *cobra.Command, n int, change triageChange) *cobra.Command {
	addDataFlag(cmd)
	author := cmd.Flags().String("author", "", "who says so (default: your user name)")
	reason := cmd.Flags().String("reason", "", "why; an override needs one")
	asJSON := cmd.Flags().Bool("json", false, "print the entry as JSON")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("usage: %s; quote an argument that has spaces", cmd.UseLine())
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := cmp.Or(*author, userName())
		if name == "" {
			return errors.New("your user name is unknown: give --author")
		}
		return changeStore(cmd, func(store *storage.Store) error {
			made, err := change(store.Parts().Triage, args, byline{name, *reason})
			if err != nil {
				return err
			}
			return printTriage(view.NewScreen(cmd.OutOrStdout()), *asJSON, made)
		})
	}
	return cmd
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}

func printTriage(screen *view.Screen, asJSON bool, entries ...entry) error {
	return view.WriteAll(chooseRows(asJSON, screen, asIs, view.NewTriageTable), entries)
}

func newRemarkCommand(action, value, short, example string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     action + " KIND SUBJECT " + value,
		Short:   short,
		Example: "  antlion triage " + action + " " + example,
	}
	return asTriageChange(cmd, 3, func(store *triage.Store, args []string, by byline) (entry, error) {
		return store.Add(cmd.Context(), entry{
			Action: action, Kind: strings.ToLower(args[0]), Subject: args[1], Value: args[2],
			Author: by.author, Reason: by.reason,
		})
	})
}

func newSaveSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "save NAME QUERY",
		Short:   "Save a search, in place of any with that name",
		Example: `  antlion triage save "New today" 'is:novel since:24h'`,
	}
	return asTriageChange(cmd, 2, func(store *triage.Store, args []string, by byline) (entry, error) {
		if _, err := sensor.QueryLanguage().Parse(args[1]); err != nil {
			return entry{}, err
		}
		return store.Add(cmd.Context(), entry{
			Action: triage.TriageSearch, Subject: args[0], Value: args[1], Author: by.author, Reason: by.reason,
		})
	})
}

func newUndoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "undo ID",
		Short:   "Withdraw an entry, and bring back the one that it replaced",
		Example: `  antlion triage undo 12 --reason "wrong address"`,
	}
	return asTriageChange(cmd, 1, func(store *triage.Store, args []string, by byline) (entry, error) {
		id, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return entry{}, fmt.Errorf("%q is not an entry's id; 'antlion triage list' has them", args[0])
		}
		return store.Undo(cmd.Context(), id, by.author, by.reason)
	})
}

func newTriageListCommand() *cobra.Command {
	var searches bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the history of triage, newest first",
		Example: "  antlion triage list\n  antlion triage list --searches --json",
	}
	cmd.Flags().BoolVar(&searches, "searches", false, "list only the saved searches in force")
	return asTriageList(cmd, func(store *triage.Store) ([]entry, error) {
		if searches {
			return store.SavedSearches(cmd.Context())
		}
		return store.History(cmd.Context(), 0, 0)
	})
}

// asTriageList makes cmd print the entries that list returns.
func asTriageList(cmd *cobra.Command, list func(*triage.Store) ([]entry, error)) *cobra.Command {
	addDataFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.Args, cmd.ValidArgsFunction = cobra.NoArgs, cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
			entries, err := list(store.Parts().Triage)
			if err != nil {
				return err
			}
			if len(entries) == 0 {
				cmd.PrintErrln("There are none yet.")
			}
			return printTriage(screen, *asJSON, entries...)
		})
	}
	return cmd
}
