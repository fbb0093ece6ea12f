package alerts

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/store/sensors"
)

// Defaults for the fields of [Config] that are left zero.
const (
	DefaultAPIURL         = "https://slack.com/api/"
	DefaultMinSeverity    = capture.SeverityLow
	DefaultDigestInterval = time.Hour
	DefaultMaxPerHour     = 30
)

const (
	minDigestInterval = time.Second
	maxMaxPerHour     = int(time.Hour / sendInterval)
)

// Config says where alerts go and which are wanted.
type Config struct {
	// Webhook is the URL of a Slack incoming webhook. The alternative is a bot's
	// Token with a Channel, which also puts repeats into threads.
	Webhook        string
	Token, Channel string
	// APIURL replaces Slack's address when a token is used.
	APIURL string

	// SignedWebhook is a second channel, with or without Slack. It needs a Guard.
	SignedWebhook SignedWebhook
	Guard         Guard

	MinSeverity capture.Severity
	// Ignore lists the sources that never alert.
	Ignore []netip.Prefix
	// DigestInterval is how long repeats gather before they are reported.
	DigestInterval time.Duration
	// MaxPerHour bounds the alerts for first sightings in any hour.
	MaxPerHour int
	// SensorSilence is how long one of a fleet's sensors may go unheard.
	SensorSilence time.Duration
	// DailySummary, if set, is the time after midnight UTC at which the day is summed up.
	DailySummary *time.Duration

	// ConsoleURL is the address of the console, to which alerts then link.
	ConsoleURL string
	// Sensor names the sender of messages that are not about one event.
	Sensor string
	// Collector says that the sender is a fleet's collector.
	Collector bool
	Logger    *slog.Logger
}

// Enabled reports whether any destination was given, even in part.
func (c Config) Enabled() bool { return c.SlackEnabled() || c.SignedWebhook != SignedWebhook{} }

// SlackEnabled reports whether a destination in Slack was given, even in part.
func (c Config) SlackEnabled() bool { return strings.TrimSpace(c.Webhook+c.Token+c.Channel) != "" }

// Validate returns the error that [New] would give for these settings. No error
// repeats a setting that may be a secret.
func (c Config) Validate() error {
	_, err := c.resolve()
	return err
}

// resolve fills in the defaults and checks the result.
func (c Config) resolve() (Config, error) {
	c.Webhook, c.Token, c.Channel = strings.TrimSpace(c.Webhook), strings.TrimSpace(c.Token), strings.TrimSpace(c.Channel)
	c.APIURL = strings.TrimSuffix(cmp.Or(strings.TrimSpace(c.APIURL), DefaultAPIURL), "/") + "/"
	c.ConsoleURL = strings.TrimRight(strings.TrimSpace(c.ConsoleURL), "/")
	c.SignedWebhook = SignedWebhook{strings.TrimSpace(c.SignedWebhook.URL), strings.TrimSpace(c.SignedWebhook.Secret)}
	c.MinSeverity = cmp.Or(c.MinSeverity, DefaultMinSeverity)
	c.DigestInterval = cmp.Or(c.DigestInterval, DefaultDigestInterval)
	c.SensorSilence = cmp.Or(c.SensorSilence, sensors.DefaultSensorSilence)
	c.MaxPerHour = cmp.Or(c.MaxPerHour, DefaultMaxPerHour)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c, cmp.Or(c.checkDestination(), c.SignedWebhook.check(), c.checkLimits(), c.checkConsoleURL())
}

// checkConsoleURL also keeps a login link's token, or a password, out of the channel.
func (c Config) checkConsoleURL() error {
	if c.ConsoleURL != "" && (!isWebURL(c.ConsoleURL) || strings.ContainsAny(c.ConsoleURL, "?#@")) {
		return errors.New("console-url should look like https://console.example:9190, with no user name, query or fragment")
	}
	return nil
}

func (c Config) checkDestination() error {
	switch {
	case !c.Enabled():
		return errors.New("no destination for alerts: set ANTLION_SLACK_WEBHOOK, or ANTLION_SLACK_TOKEN with ANTLION_SLACK_CHANNEL, " +
			"or ANTLION_WEBHOOK_URL with ANTLION_WEBHOOK_SECRET")
	case !c.SlackEnabled():
		return nil
	case c.Webhook != "" && c.Token != "":
		return errors.New("both ANTLION_SLACK_WEBHOOK and ANTLION_SLACK_TOKEN are set: keep one")
	case c.Webhook != "" && !isWebURL(c.Webhook):
		return errors.New("ANTLION_SLACK_WEBHOOK is not a URL: it should look like https://hooks.slack.com/services/…, without quotes")
	case c.Webhook != "" && c.Channel != "":
		return errors.New("ANTLION_SLACK_CHANNEL goes with ANTLION_SLACK_TOKEN: a webhook has its own channel, so unset it")
	case c.Webhook != "":
		return nil
	case c.Token == "":
		return errors.New("ANTLION_SLACK_CHANNEL is set without ANTLION_SLACK_TOKEN")
	case c.Channel == "":
		return errors.New("ANTLION_SLACK_TOKEN is set without ANTLION_SLACK_CHANNEL")
	case isWebURL(c.Token):
		return errors.New("ANTLION_SLACK_TOKEN holds a URL: a webhook belongs in ANTLION_SLACK_WEBHOOK")
	case strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }):
		return errors.New("ANTLION_SLACK_TOKEN is not a token: it should look like xoxb-…, without quotes or spaces")
	case strings.HasPrefix(c.Channel, "xoxb-"):
		return errors.New("ANTLION_SLACK_CHANNEL holds a token: it takes a channel's id or name")
	case !isWebURL(c.APIURL):
		return errors.New("the Slack API address is not a URL: it should look like " + DefaultAPIURL)
	}
	return nil
}

func (c Config) checkLimits() error {
	switch {
	case c.MinSeverity < capture.SeverityLow || c.MinSeverity > capture.SeverityCritical:
		return fmt.Errorf("the minimum severity for alerts is %v: use low, medium, high or critical", c.MinSeverity)
	case c.DigestInterval < minDigestInterval:
		return fmt.Errorf("the digest interval is %v: it must be at least %v", c.DigestInterval, minDigestInterval)
	case c.SensorSilence < 0:
		return fmt.Errorf("the silence allowed to a sensor is %v: it must be positive", c.SensorSilence)
	case c.MaxPerHour < 1 || c.MaxPerHour > maxMaxPerHour:
		return fmt.Errorf("the limit of alerts an hour is %d: it must be from 1 to %d", c.MaxPerHour, maxMaxPerHour)
	case c.DailySummary != nil && (*c.DailySummary < 0 || *c.DailySummary >= day):
		return fmt.Errorf("the daily summary is set to %v after midnight: it must be within the day", *c.DailySummary)
	case slices.ContainsFunc(c.Ignore, func(p netip.Prefix) bool { return !p.IsValid() }):
		return errors.New("an ignored source is not a valid network")
	}
	return nil
}

func isWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" && !strings.ContainsAny(s, ` "`)
}

func (c Config) ignores(source netip.Addr) bool {
	mapped := netip.AddrFrom16(source.As16())
	return slices.ContainsFunc(c.Ignore, func(p netip.Prefix) bool {
		return p.Contains(source.Unmap()) || p.Addr().Is4In6() && p.Contains(mapped)
	})
}
