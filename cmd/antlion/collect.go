package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"antlion/internal/fleet/wire"
	"antlion/internal/personas"
	"antlion/internal/sensor"
	"antlion/internal/view"
	"antlion/storage"
)

func newCollectCommand() *cobra.Command {
	var rejected, asJSON bool
	cmd := &cobra.Command{
		Use:   "collect",
		Short: "Gather a fleet's events from NATS, with one console, feed and set of alerts",
		Long: `Store the events that sensors forward with "antlion serve --nats", and run the
console, the feeds and the alerts for all of them. No decoy runs here.

The stream is created if it is missing, and is otherwise left as it is. A message
that is not valid is set aside; --rejected lists those.`,
		Example: `  antlion collect --nats tls://collector@nats.example.com:4222 --data /var/lib/antlion
  antlion collect --rejected --data /var/lib/antlion`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case rejected:
				return listRejected(cmd, asJSON)
			case asJSON:
				return errors.New("--json goes with --rejected; for a log in JSON, use --log-format json")
			}
			return loggingErrors(runCollector)(cmd, args)
		},
	}
	addSettingFlags(cmd, personas.Schema().CollectorKeys()...)
	cmd.Flags().BoolVar(&rejected, "rejected", false, "list the messages that were set aside, and exit")
	cmd.Flags().BoolVar(&asJSON, "json", false, "with --rejected, print one JSON object a line")
	return cmd
}

func runCollector(cmd *cobra.Command, _ []string) error {
	settings, err := personas.Schema().LoadCollector(cmd.Flags(), os.Environ())
	if err != nil {
		return err
	}
	// A collector outlives whoever was reading its output.
	signal.Ignore(syscall.SIGPIPE)

	config := sensor.Config{Settings: settings, Alerts: alertsConfig(settings), Version: version()}
	if config.Alerts.Enabled() {
		if err := config.Alerts.Validate(); err != nil {
			return err
		}
	}
	config.Logger = startLogging(cmd, settings.Log)
	c, err := sensor.OpenCollector(cmd.Context(), config)
	if err != nil {
		return err
	}
	sensor.Confine(cmd.Context(), settings, "", config.Logger)
	printCollectorWelcome(cmd.ErrOrStderr(), c, config)
	return errors.Join(c.Run(cmd.Context()), c.Close())
}

func printCollectorWelcome(w io.Writer, c *sensor.Collector, config sensor.Config) {
	data := config.Settings.Data
	if config.Settings.Log.JSON {
		logListening(w, c.Outlets(), data, c.ConsoleLink(), "stream", wire.Stream, "consumer", c.Consumer(), "geoip", c.Locates())
		return
	}
	advice := ""
	if server := c.Outlets().Console; server != nil {
		advice = signInAdvice(server, data) + "\n"
	}
	if !c.Locates() {
		advice += "No GeoIP database, so visitors are located only as their sensors say. To get one, run \"antlion geoip update\".\n"
	}
	facts := factLine("stream", wire.Stream+", as "+c.Consumer()) + outletLines(c.Outlets()) + closingLines(data)
	fmt.Fprintf(w, "Antlion %s is collecting. No decoy is running.\n\n%s%s%s\n%s\n\n",
		version(), facts, advice, alertAdvice(config.Alerts),
		`Start a sensor with "antlion serve --name NAME --nats URL", then run "antlion sensors".`)
}

func listRejected(cmd *cobra.Command, asJSON bool) error {
	return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
		all, err := store.Parts().Inbox.Rejections(cmd.Context())
		if err != nil {
			return err
		}
		if len(all) == 0 {
			cmd.PrintErrln("No message has been set aside.")
		}
		return view.WriteAll(chooseRows(asJSON, screen, view.NewRejection, view.NewRejectionTable), all)
	})
}
