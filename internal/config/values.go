package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"antlion/capture"
	"antlion/internal/text/addrlist"
)

const (
	maxNameLength  = 255       // that of a fully qualified host name
	maxCount       = 1_000_000 // past anything that one machine can serve
	maxHourlyLimit = 3600      // Slack takes one message a second
)

// A value turns texts into one field of Settings.
type value struct {
	placeholder string // what --help shows after the flag
	isList      bool
	isPorts     bool // the file may give an array of numbers
	isSwitch    bool // the flag alone means true
	// add sets the field, or appends to it. Its error never repeats the text.
	add func(text string) error
}

func one[T any](placeholder string, field *T, parse func(string) (T, error)) value {
	return value{placeholder: placeholder, add: func(text string) (err error) {
		*field, err = parse(text)
		return err
	}}
}

func list[T any](placeholder string, field *[]T, parse func(string) (T, error)) value {
	return value{placeholder: placeholder + "...", isList: true, add: func(text string) error {
		item, err := parse(text)
		*field = append(*field, item)
		return err
	}}
}

// distinct is a [list] that drops repeats.
func distinct(placeholder string, field *[]string, parse func(string) (string, error)) value {
	v := list(placeholder, field, parse)
	add := v.add
	v.add = func(text string) error {
		if slices.Contains(*field, text) {
			return nil
		}
		return add(text)
	}
	return v
}

// onOff has pflag's name for the type, by which --help knows to show no placeholder.
func onOff(field *bool) value {
	v := one("bool", field, parseSwitch)
	v.isSwitch = true
	return v
}

// oneOf takes the keys of choices, in any case. want names them in the error.
func oneOf[T any](want string, choices map[string]T) func(string) (T, error) {
	return func(text string) (T, error) {
		choice, ok := choices[strings.ToLower(text)]
		if !ok {
			return choice, errors.New("want " + want)
		}
		return choice, nil
	}
}

var (
	parseSwitch = oneOf("true or false", map[string]bool{
		"true": true, "on": true, "yes": true, "1": true, "false": false, "off": false, "no": false, "0": false,
	})
	parseLogFormat = oneOf("text or json", map[string]bool{"text": false, "json": true})
	parseLogLevel  = oneOf("debug, info, warn or error", map[string]slog.Level{
		"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "warning": slog.LevelWarn,
		"error": slog.LevelError,
	})
)

// orOff also takes "off", as the zero value.
func orOff[T any](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (off T, err error) {
		if strings.EqualFold(text, "off") {
			return off, nil
		}
		return parse(text)
	}
}

// parsePath expands "~/", which no shell has done in a file or after "--data=".
func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("want a path")
	}
	if text != "~" && !strings.HasPrefix(text, "~/") {
		return text, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand ~: %w", err)
	}
	return filepath.Join(home, text[1:]), nil
}

var hostName = regexp.MustCompile(`^([\w-]+\.)*[A-Za-z][\w-]*\.?$`)

func parseHost(text string) (string, error) {
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return addr.String(), nil
	}
	if !hostName.MatchString(text) {
		return "", errors.New("want an IP address or host name without a port, such as 0.0.0.0 or ::")
	}
	return text, nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	network, ok := addrlist.Network(text)
	if !ok || strings.Trim(text, "[]") != text {
		return netip.Prefix{}, errors.New("want an IP address or a network, such as 192.0.2.0/24")
	}
	return network, nil
}

func parseName(text string) (string, error) {
	if text == "" || len(text) > maxNameLength || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "", fmt.Errorf("want 1 to %d bytes of printable text", maxNameLength)
	}
	return text, nil
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || d <= 0 {
		return 0, errors.New("want a positive time with its unit, such as 30s, 15m, 24h or 7d")
	}
	return d, nil
}

func parseInterval(text string) (time.Duration, error) {
	d, err := parseDuration(text)
	if err == nil && d < time.Second {
		return 0, errors.New("want at least 1s")
	}
	return d, err
}

// parseTimeOfDay returns the time since midnight.
func parseTimeOfDay(text string) (*time.Duration, error) {
	for _, layout := range []string{"15:04", "15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return new(t.Sub(t.Truncate(24 * time.Hour))), nil
		}
	}
	return nil, errors.New(`want a time of day in UTC, such as 08:00, or "off"`)
}

func parseCount(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

func parseURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" {
		return "", errors.New("want a URL that starts with https:// or http://")
	}
	return text, nil
}

// parseBaseURL ends the URL with the slash that method names are appended to.
func parseBaseURL(text string) (string, error) {
	return parseURL(strings.TrimRight(text, "/") + "/")
}

func parseToken(text string) (string, error) {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }) {
		return "", errors.New("want the token alone, without spaces or quotes")
	}
	return text, nil
}

func parseSeverity(text string) (capture.Severity, error) {
	var severity capture.Severity
	if severity.UnmarshalText([]byte(text)) != nil || severity == capture.SeverityNone {
		return 0, errors.New("want low, medium, high or critical")
	}
	return severity, nil
}
