package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/feeds/export"
	"antlion/internal/feeds/format"
	"antlion/internal/ops/backup"
	"antlion/internal/personas"
	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/storage"
)

type exportCommand struct {
	export.Job
	search  searchFlags
	explain string
	asJSON  bool
}

func newExportCommand() *cobra.Command {
	var x exportCommand
	var list strings.Builder
	for _, f := range format.All() {
		fmt.Fprintf(&list, "\n  %-10s %s", f.Name, f.Summary)
	}
	cmd := &cobra.Command{
		Use:   "export FORMAT [QUERY]",
		Short: "Write indicators, events or payloads for another tool",
		Long: "Write an export to standard output, or with --out to a file. The formats:\n" + list.String() + `

The policy is the one that the folder's sensor last ran with; the flags here add
to it. For the query language, see 'antlion events --help'.`,
		Example: `  antlion export blocklist
  antlion export stix severity:critical --out bundle.json
  antlion export misp --out /srv/feeds/antlion
  antlion export report ip:203.0.113.7 --out evidence.zip
  antlion export ecs --follow --cursor ecs.cursor --out events.ndjson
  antlion export --explain 203.0.113.7`,
		Args: x.parse,
		RunE: x.run,
	}
	addSettingFlags(cmd, config.ExportKeys()...)
	flags := cmd.Flags()
	flags.StringVarP(&x.Out, "out", "o", "", "replace this `FILE` once the export is whole; for misp, a folder")
	flags.BoolVarP(&x.Follow, "follow", "f", false, "ecs: go on with new events as they arrive")
	flags.StringVar(&x.Cursor, "cursor", "", "ecs: resume from the place kept in this `FILE`, and append to --out")
	flags.StringVar(&x.explain, "explain", "", "say why this address, URL, domain or hash `VALUE` is or is not listed")
	flags.BoolVar(&x.asJSON, "json", false, "print the answer of --explain as JSON")
	cmd.SetFlagErrorFunc(explainLeadingMinus)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return completeQuery(cmd, args, word)
		}
		return formatNames(), cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func formatNames() (names []string) {
	for _, f := range format.All() {
		names = append(names, f.Name)
	}
	return names
}

// parse checks the arguments before anything is opened.
func (x *exportCommand) parse(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"out", "cursor", "explain"} {
		if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	known, choices := false, strings.Join(formatNames(), ", ")
	if len(args) > 0 {
		x.Format, known = format.Named(strings.ToLower(args[0]))
	}
	switch {
	case len(args) > 0 && !known:
		return fmt.Errorf("unknown format %q: use one of %s", args[0], choices)
	case x.explain != "" && (len(args) > 1 || x.Out != "" || x.Streams()):
		return errors.New("--explain exports nothing, so it takes no query, --out, --follow or --cursor")
	case x.explain != "":
		return nil
	case !known:
		return fmt.Errorf("give a format, one of %s", choices)
	case x.asJSON:
		return errors.New("--json goes with --explain; an export is written in its format")
	case x.Streams() && x.Format.Resume == nil:
		return fmt.Errorf("--follow and --cursor go with ecs, not with %s", x.Format.Name)
	case x.Format.Write == nil && (x.Out == "" || x.Out == "-"):
		return fmt.Errorf("%s is a folder of files: give it --out DIR", x.Format.Name)
	}
	return x.search.parse(cmd, args[1:])
}

func (x *exportCommand) run(cmd *cobra.Command, _ []string) error {
	settings, err := personas.Schema().LoadOnly(cmd.Flags(), os.Environ(), config.ExportKeys())
	if err != nil {
		return err
	}
	if err := x.CheckPaths(settings.Data); err != nil {
		return err
	}
	ctx, dir := cmd.Context(), settings.Data
	if backup.IsReadOnly(dir) {
		if x.Follow {
			return fmt.Errorf("%s is read-only, so its new events cannot be followed: run this as the sensor's user", dir)
		}
		if dir, err = scratchCopy(cmd, dir); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	store, err := storage.OpenForUpkeep(ctx, dir)
	if err != nil {
		return err
	}
	defer store.Close()
	signal.Ignore(syscall.SIGPIPE)
	feed, err := feeds.Open(ctx, store, settings, personas.Redaction())
	if err == nil && x.Format.Payloads {
		err = startWorkers(ctx, store, 1)
	}
	if err == nil {
		err = x.publish(cmd, feed)
	}
	if errors.Is(err, syscall.EPIPE) || x.Follow && errors.Is(err, context.Canceled) {
		return nil
	}
	return ifInterrupted(cmd, store.Explain(err), "interrupted")
}

func (x *exportCommand) publish(cmd *cobra.Command, feed *feeds.Feed) error {
	ctx, messages := cmd.Context(), view.NewScreen(cmd.ErrOrStderr())
	if x.explain != "" {
		return x.printExplanation(cmd, feed)
	}
	if x.Format.Indicators {
		bar := view.NewProgress(messages, "Reading events", 0)
		_, err := feed.Refresh(ctx, bar.Set)
		if bar.Clear(); err != nil {
			return err
		}
	}

	e := format.Export{Feed: feed, Query: x.search.query, Search: x.search.text, Progress: func() {}}
	// A count would tangle with lines that go to the same screen.
	if (x.Out != "" || !view.NewScreen(cmd.OutOrStdout()).Terminal) && !x.Follow {
		count := view.NewCounter(messages, "Records written:")
		defer count.Clear()
		e.Progress = func() { count.Add(1) }
	}
	x.Stdout = cmd.OutOrStdout()
	return x.Run(ctx, e)
}

func (x *exportCommand) printExplanation(cmd *cobra.Command, feed *feeds.Feed) error {
	explanation, err := feed.Explain(cmd.Context(), x.explain)
	if err != nil {
		return err
	}
	if x.asJSON {
		return view.WriteJSON(cmd.OutOrStdout(), explanation)
	}
	screen, state := view.NewScreen(cmd.OutOrStdout()), "not listed"
	if explanation.Listed {
		state = "listed"
	}
	fmt.Fprintf(screen, "%s is %s.\n", inert.Line(explanation.Value), state)
	for _, reason := range explanation.Reasons {
		fmt.Fprintf(screen, "  %s\n", inert.Line(reason))
	}
	return screen.Flush()
}
