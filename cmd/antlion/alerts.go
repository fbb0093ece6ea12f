package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"antlion/alerts"
	"antlion/internal/config"
)

func newAlertsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "alerts",
		Short:   "Check the Slack alerts",
		Example: "  antlion alerts test",
	}
	cmd.AddCommand(newAlertsTestCommand())
	return cmd
}

func newAlertsTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Send a test message to Slack",
		Long: `Send one message with the settings that "antlion serve" would use:
ANTLION_SLACK_WEBHOOK, or ANTLION_SLACK_TOKEN with ANTLION_SLACK_CHANNEL, or
their keys in the configuration file.`,
		Example: `  ANTLION_SLACK_WEBHOOK=https://hooks.slack.com/services/... antlion alerts test
  antlion alerts test --config /etc/antlion.toml`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			if err := alerts.SendTest(cmd.Context(), alertsConfig(settings)); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "Slack accepted the test message.")
			return nil
		},
	}
	addSettingFlags(cmd, "name", "slack-channel", "slack-api-url")
	return cmd
}

// alertsConfig leaves the Logger for the caller to set.
func alertsConfig(s config.Settings) alerts.Config {
	return alerts.Config{
		Webhook:        s.Slack.Webhook,
		Token:          s.Slack.Token,
		Channel:        s.Slack.Channel,
		APIURL:         s.Slack.APIURL,
		MinSeverity:    s.Alerts.MinSeverity,
		Ignore:         s.Alerts.Ignore,
		DigestInterval: s.Alerts.DigestInterval,
		MaxPerHour:     s.Alerts.MaxPerHour,
		ConsoleURL:     s.Alerts.ConsoleURL,
		Sensor:         s.Name,
	}
}
