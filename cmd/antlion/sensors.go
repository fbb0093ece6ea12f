package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

func newSensorsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "sensors",
		Short: "List a fleet's sensors: last contact, lag, version and clock skew",
		Long: `List the sensors that a data folder has heard from or has events of. Lag is what
waits at the sensor. How far the collector itself is behind goes to stderr.`,
		Example: `  antlion sensors
  antlion sensors --json | jq -r 'select(.state == "silent").name'
  antlion sensors forget north`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return listSensors(cmd, asJSON) },
	}
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.AddCommand(newSensorsForgetCommand())
	return cmd
}

func listSensors(cmd *cobra.Command, asJSON bool) error {
	return readStore(cmd, func(store *storage.Store, screen *view.Screen) error {
		fleet, err := fetch.Fleet(cmd.Context(), store.Parts().Sensors)
		if err != nil {
			return err
		}
		out := chooseRows(asJSON, screen, asIs, view.NewSensorTable)
		for _, s := range fleet.Sensors {
			if err := out.Add(&s); err != nil {
				return err
			}
			if s.NotHidden > 0 {
				cmd.PrintErrf("The feeds do not hide %d of the secrets of %s: they are too common or too wide.\n", s.NotHidden, inert.Line(s.Name))
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
		if len(fleet.Sensors) == 0 {
			cmd.PrintErrln("No sensors yet. One appears when 'antlion serve --nats URL' reaches the collector.")
		}
		if fleet.Collector != nil {
			cmd.PrintErrln(fleet.Collector.Summary())
		}
		return nil
	})
}

func newSensorsForgetCommand() *cobra.Command {
	var dropSecrets bool
	cmd := &cobra.Command{
		Use:   "forget NAME",
		Short: "Retire a sensor, so that its silence is no alarm",
		Long: `Retire a sensor. Its events stay, and the feeds go on hiding its names and
addresses. It comes back if it is heard again, so stop it or revoke it first.`,
		Example: `  antlion sensors forget north
  antlion sensors forget --drop-secrets north`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return changeStore(cmd, func(store *storage.Store) error {
				err := store.Parts().Sensors.Retire(cmd.Context(), args[0], dropSecrets)
				if errors.Is(err, storage.ErrNotFound) {
					return fmt.Errorf("there is no sensor %q: 'antlion sensors' lists them", args[0])
				} else if err == nil {
					cmd.PrintErrf("Retired %s. Its events stay.\n", inert.Line(args[0]))
				}
				return err
			})
		},
	}
	addDataFlag(cmd)
	cmd.Flags().BoolVar(&dropSecrets, "drop-secrets", false, "also stop hiding what it asked the feeds to hide, for a sensor that was taken")
	return cmd
}
