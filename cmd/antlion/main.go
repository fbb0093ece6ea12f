// Antlion is a honeypot for Python sandbox escapes against LLM platforms.
//
// This package holds flags and wiring only, a file for each subcommand. Data
// goes to standard output and messages to standard error.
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

	"antlion/internal/personas"
	"antlion/internal/text/inert"
)

const (
	exitOK      = 0
	exitFinding = 1
	exitError   = 2
)

// errFinding reports a finding or a failed check. Returned bare it only sets
// the exit status; an error that wraps it is printed too.
var errFinding = errors.New("check failed")

func subcommands() []*cobra.Command {
	return []*cobra.Command{
		newAlertsCommand(),
		newBackupCommand(),
		newBaitCommand(),
		newGeoIPCommand(),
		newEventsCommand(),
		newPayloadsCommand(),
		newVisitsCommand(),
		newFilesCommand(),
		newGapsCommand(),
		newSensorsCommand(),
		newShowCommand(),
		newExportCommand(),
		newTriageCommand(),
		newLabelsCommand(),
		newClassifyCommand(),
		newTechniquesCommand(),
		newSignaturesCommand(),
		newReclassifyCommand(),
		newServeCommand(),
		newCollectCommand(),
		newImportCommand(),
		newConsoleCommand(),
		newDoctorCommand(),
		newHealthCommand(),
		newTokenCommand(),
		newDemoCommand(),
		newVersionCommand(),
	}
}

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	// The first signal asks the command to finish. With the handler gone, a second one kills.
	context.AfterFunc(ctx, stop)

	if len(args) > 0 && (args[0] == "serve" || args[0] == "collect" || args[0] == "console") {
		args = personas.Schema().SpreadLists(args)
	}
	root := newRootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitOK
	}
	if err != errFinding && err != errLogged { //nolint:errorlint // only the bare sentinels have nothing to say
		fmt.Fprintln(os.Stderr, "antlion:", inert.Text(err.Error()))
	}
	if errors.Is(err, errFinding) {
		return exitFinding
	}
	return exitError
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "antlion",
		Short: "A honeypot for Python sandbox escapes against LLM platforms",
		Long: `Antlion looks like a vulnerable LiteLLM, Agenta or smolagents server, keeps
everything visitors send, and names the escape technique of each payload.
Nothing it receives is executed.

Exit status: 0 for success, 1 for a finding or failed check, 2 for an error.`,
		Example: `  antlion serve
  antlion payloads 'verdict:exploit since:24h'
  antlion classify evaluator.py`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("antlion {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(subcommands()...)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	refuseUnknownCommands(root)
	return root
}

// refuseUnknownCommands makes a mistyped subcommand an error at every level.
// Below the root, and after "help", cobra would print help and exit with 0.
func refuseUnknownCommands(cmd *cobra.Command) {
	switch {
	case cmd.Name() == "help":
		cmd.Args = knownHelpTopic
	case cmd.HasSubCommands() && !cmd.Runnable():
		cmd.Args = noUnknownCommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, child := range cmd.Commands() {
		refuseUnknownCommands(child)
	}
}

func knownHelpTopic(help *cobra.Command, args []string) error {
	topic, rest, err := help.Root().Find(args)
	if err != nil {
		return err
	}
	return noUnknownCommand(topic, rest)
}

func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	hint := fmt.Sprintf("see '%s --help'", cmd.CommandPath())
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		hint = "did you mean " + strings.Join(near, " or ") + "?"
	}
	return fmt.Errorf("unknown command %q for %q; %s", args[0], cmd.CommandPath(), hint)
}
