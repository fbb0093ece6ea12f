package config

import (
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// Log says how a running sensor reports on itself.
type Log struct {
	JSON  bool
	Level slog.Level
}

// LogsAsJSON reads that one setting, so that a mistake in another can be reported in the right form.
func (c Schema) LogsAsJSON(flags *pflag.FlagSet, environ []string) bool {
	s, err := c.load(flags, environ, []string{"log-format"})
	return err == nil && s.Log.JSON
}

func parseLogFormat(text string) (isJSON bool, err error) {
	if text = strings.ToLower(text); text != "text" && text != "json" {
		return false, errors.New("want text or json")
	}
	return text == "json", nil
}

func parseLogLevel(text string) (slog.Level, error) {
	switch strings.ToLower(text) {
	case "debug":
		return slog.LevelDebug, nil
	case "info":
		return slog.LevelInfo, nil
	case "warn", "warning":
		return slog.LevelWarn, nil
	case "error":
		return slog.LevelError, nil
	}
	return 0, errors.New("want debug, info, warn or error")
}

// parseTimeOfDay returns the time since midnight, or nil for "off".
func parseTimeOfDay(text string) (*time.Duration, error) {
	if strings.EqualFold(text, "off") {
		return nil, nil
	}
	for _, layout := range []string{"15:04", "15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return new(t.Sub(t.Truncate(24 * time.Hour))), nil
		}
	}
	return nil, errors.New(`want a time of day in UTC, such as 08:00, or "off"`)
}
