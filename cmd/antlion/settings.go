package main

import (
	"os"

	"github.com/spf13/cobra"

	"antlion/internal/config"
	"antlion/internal/personas"
)

// addDataFlag gives a command --data, and --config, whose file may name the folder.
func addDataFlag(cmd *cobra.Command) { addSettingFlags(cmd, "data") }

// dataDir is the data folder of a command that has been through addDataFlag.
func dataDir(cmd *cobra.Command) (string, error) {
	return personas.Schema().DataDir(cmd.Flags(), os.Environ())
}

// loadSettings combines the command's flags, the environment and the file.
func loadSettings(cmd *cobra.Command) (config.Settings, error) {
	settings, err := personas.Schema().Load(cmd.Flags(), os.Environ())
	if slack := alertsConfig(settings); err == nil && slack.Enabled() {
		err = slack.Validate()
	}
	return settings, err
}

func addSettingFlags(cmd *cobra.Command, keys ...string) {
	personas.Schema().AddFlags(cmd.Flags(), keys...)
	// These steer shell completion, and fail only on a command without the flag.
	_ = cmd.MarkFlagDirname("data")
	_ = cmd.MarkFlagDirname("baits")
	_ = cmd.MarkFlagFilename("config", "toml")
	for _, name := range []string{"console-cert", "console-key", "feeds-cert", "feeds-key"} {
		_ = cmd.MarkFlagFilename(name)
	}
	_ = cmd.MarkFlagFilename("geoip", "mmdb")
}
