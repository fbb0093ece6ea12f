package main

import (
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"antlion/internal/config"
	"antlion/internal/feeds/web"
	"antlion/internal/ops/confine"
	"antlion/internal/ops/logs"
	"antlion/internal/personas"
	"antlion/internal/sensor"
)

// errLogged only sets the exit status, for an error that is already in the log.
var errLogged = errors.New("see the log")

// startLogging also takes over what libraries print through the log package.
func startLogging(cmd *cobra.Command, settings config.Log) *slog.Logger {
	logger := logs.New(cmd.ErrOrStderr(), settings.JSON, settings.Level)
	slog.SetDefault(logger)
	return logger
}

// loggingErrors writes a command's final error as JSON, if its log is JSON.
func loggingErrors(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if err == nil || !personas.Schema().LogsAsJSON(cmd.Flags(), os.Environ()) {
			return err
		}
		logs.New(cmd.ErrOrStderr(), true, slog.LevelError).Error("cannot run", "error", err)
		return errLogged
	}
}

func logWelcome(w io.Writer, s *sensor.Sensor, data string) {
	decoys := map[string][]string{}
	for _, l := range s.Listeners() {
		decoys[l.Persona] = append(decoys[l.Persona], l.URL())
	}
	logListening(w, s.Outlets(), data, s.ConsoleLink(), "decoys", decoys, "geoip", s.Locates(), "fleet", s.Fleet())
}

// logListening ignores the log level, since the first login link is shown only once.
func logListening(w io.Writer, outlets *sensor.Outlets, data, loginLink string, more ...any) {
	facts := append([]any{"version", version(), "data", data, "confinement", confine.Current().String()}, more...)
	if outlets.Console != nil {
		facts = append(facts, "console", outlets.Console.URL())
	}
	if outlets.Feeds != nil {
		facts = append(facts, "feeds", outlets.Feeds.URL()+web.FilesRoot)
	}
	if loginLink != "" {
		facts = append(facts, "login_link", loginLink)
	}
	logs.New(w, true, slog.LevelInfo).Info("listening", facts...)
}
