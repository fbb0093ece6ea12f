// Package config gathers the settings. Each comes from its flag, else its
// ANTLION_* variable, else the TOML file, else its default.
//
// Call [Schema.AddFlags] before the command line is parsed and [Schema.Load] after. A new
// setting is a field of [Settings] and a row of the table in this file; a test
// then asks for its lines in the manual and the example file.
package config

import (
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"antlion/capture"
)

// DefaultData is the data folder unless a setting names another.
const DefaultData = "./antlion-data"

// Settings is everything an operator can choose.
type Settings struct {
	Data     string
	Bind     string
	Personas []Persona
	Decoys   Decoys
	TLS      DecoyTLS
	Console  Console
	// Confine gives up programs and other files once the ports are open.
	Confine bool
	// Baits is the folder of bait files.
	Baits string
	// Signatures are the operator's files and folders of them.
	Signatures     []string
	GeoIP          []string
	TrustedProxies []netip.Prefix
	Name           string
	ReadTimeout    time.Duration
	Limits         capture.Limits
	// Honeytokens are the operator's own, by the variable that holds each.
	Honeytokens map[string]string
	Slack       Slack
	Alerts      Alerts
	Webhook     Webhook
	Feeds       Feeds
	Disk        Disk
	Log         Log
	Fleet       Fleet
	Stream      Stream
}

// Decoys says how the personas look. An empty list leaves a persona its own.
type Decoys struct {
	Pace               bool
	Models, Apps, Keys []string
	AnyKey             bool
}

// Slack says where alerts go: to Webhook, or with Token to Channel.
type Slack struct {
	Webhook string
	Token   string
	Channel string
	APIURL  string
}

// Alerts says what deserves an alert, and how often.
type Alerts struct {
	MinSeverity    capture.Severity
	Ignore         []netip.Prefix
	DigestInterval time.Duration
	SensorSilence  time.Duration
	MaxPerHour     int
	// ConsoleURL is where alerts link to, or empty for the console's own address.
	ConsoleURL string
	// DailySummary is the time after midnight UTC at which one is sent, or nil.
	DailySummary *time.Duration
}

// Log says how a running sensor reports on itself.
type Log struct {
	JSON  bool
	Level slog.Level
}

// A setting is one row of the table.
type setting struct {
	key string // the flag and the TOML key
	// fallback is the default, written as an operator would write it.
	fallback string
	value    value
	help     string
	// A secret has no flag, which other users could read in the process list,
	// and its value appears in no error.
	secret bool
	// mayHoldSecret keeps the value of a setting that has a flag out of errors too.
	mayHoldSecret bool
}

// table lists the settings, each bound to its field of s.
func (s *Settings) table() []setting {
	return slices.Concat([]setting{
		{key: "data", fallback: DefaultData, value: one("DIR", &s.Data, parsePath),
			help: "folder for the database and GeoIP files"},
		{key: "bind", fallback: "127.0.0.1", value: one("HOST", &s.Bind, parseHost),
			help: "address the decoys listen on; :: opens them to the network, and 0.0.0.0 to IPv4 only"},
	}, s.portSettings(), []setting{
		{key: "console", fallback: "127.0.0.1:9190", value: one("ADDR", &s.Console.Addr, orOff(parseListenAddr)),
			help: "address of the console and its API, or off; port 0 picks a free one"},
		{key: "console-host", value: distinct("HOST", &s.Console.Hosts, parseHost),
			help: "host names that the console answers to, besides localhost"},
		{key: "console-cert", value: one("FILE", &s.Console.Cert, parsePath),
			help: "PEM certificate chain, to serve the console over TLS"},
		{key: "console-key", value: one("FILE", &s.Console.Key, parsePath),
			help: "PEM private key of the console's certificate"},
		{key: "console-insecure", fallback: "false", value: onOff(&s.Console.Insecure),
			help: "allow the console beyond loopback without TLS"},
		{key: "pace", fallback: "true", value: onOff(&s.Decoys.Pace),
			help: "take about as long to answer as the real products; --pace=false answers at once"},
		{key: "model-name", value: distinct("NAME", &s.Decoys.Models, parseName),
			help: "language models that the decoys offer, instead of their own"},
		{key: "app-name", value: distinct("NAME", &s.Decoys.Apps, parseName),
			help: "applications that the Agenta decoy holds, instead of its own"},
		{key: "accept-key", value: distinct("KEY", &s.Decoys.Keys, parseToken),
			help: "API keys that the decoys accept, instead of LiteLLM's example key sk-1234"},
		{key: "accept-any-key", fallback: "false", value: onOff(&s.Decoys.AnyKey),
			help: "accept every API key, which yields more payloads and is easier to spot"},
		{key: "baits", value: one("DIR", &s.Baits, parsePath),
			help: "folder of bait files (default: baits in the data folder)"},
		{key: "signatures", value: distinct("PATH", &s.Signatures, parsePath),
			help: "signature files, nuclei templates or folders of either, to add to the shipped signatures"},
		{key: "geoip", value: list("FILE", &s.GeoIP, parsePath),
			help: "GeoIP files to use instead of searching the data and system folders"},
		{key: "trusted-proxy", value: list("CIDR", &s.TrustedProxies, parseNetwork),
			help: "proxies whose PROXY and X-Forwarded-For headers are believed"},
		{key: "name", value: one("SENSOR", &s.Name, parseName),
			help: "name of this sensor in events and alerts (default: the host name)"},
		{key: "read-timeout", fallback: "30s", value: one("DURATION", &s.ReadTimeout, parseDuration),
			help: "time a visitor has to send a request"},
		{key: "honeytoken", secret: true, value: plantedTokens(&s.Honeytokens)},
		{key: "slack-webhook", secret: true, value: one("URL", &s.Slack.Webhook, parseURL)},
		{key: "slack-token", secret: true, value: one("TOKEN", &s.Slack.Token, parseToken)},
		{key: "slack-channel", value: one("CHANNEL", &s.Slack.Channel, parseName),
			help: "channel that ANTLION_SLACK_TOKEN posts to"},
		{key: "slack-api-url", fallback: "https://slack.com/api/", value: one("URL", &s.Slack.APIURL, parseBaseURL),
			help: "base address of Slack's Web API"},
		{key: "alert-min-severity", fallback: "low", value: one("SEVERITY", &s.Alerts.MinSeverity, parseSeverity),
			help: "least severity that alerts: low, medium, high or critical"},
		{key: "alert-ignore", value: list("CIDR", &s.Alerts.Ignore, parseNetwork),
			help: "sources that are recorded but never alert"},
		{key: "alert-digest-interval", fallback: "1h", value: one("DURATION", &s.Alerts.DigestInterval, parseInterval),
			help: "time between digests of repeated exploits"},
		{key: "alert-sensor-silence", fallback: "10m", value: one("DURATION", &s.Alerts.SensorSilence, parseInterval),
			help: "how long a collector lets a sensor go unheard before it alerts"},
		{key: "alert-max-per-hour", fallback: "30", value: one("N", &s.Alerts.MaxPerHour,
			parseCount(1, maxHourlyLimit)),
			help: "most alerts for new exploits in any hour"},
		{key: "console-url", value: one("URL", &s.Alerts.ConsoleURL, parseURL),
			help: "address of the console in the links of alerts, if not its own"},
		{key: "webhook-url", secret: true, value: one("URL", &s.Webhook.URL, parseURL)},
		{key: "webhook-secret", secret: true, value: one("SECRET", &s.Webhook.Secret, parseToken)},
		{key: "feeds", fallback: "off", value: one("ADDR", &s.Feeds.Addr, orOff(parseListenAddr)),
			help: "address of a listener that serves only the feeds, or off"},
		{key: "feeds-cert", value: one("FILE", &s.Feeds.Cert, parsePath),
			help: "PEM certificate chain, to serve the feeds' listener over TLS"},
		{key: "feeds-key", value: one("FILE", &s.Feeds.Key, parsePath),
			help: "PEM private key of the feeds' certificate"},
		{key: "feeds-insecure", fallback: "false", value: onOff(&s.Feeds.Insecure),
			help: "allow the feeds' listener beyond loopback without TLS"},
		{key: "feed-name", value: one("NAME", &s.Feeds.Name, parseName),
			help: "publisher that the feeds name, instead of Antlion"},
		{key: "feed-tlp", value: one("LEVEL", &s.Feeds.TLP, parseTLP),
			help: "marking of the feeds: clear, green, amber, amber+strict or red; green if unset"},
		{key: "feed-expiry", value: one("DURATION", &s.Feeds.Expiry, parseInterval),
			help: "time that a source stays listed after its last exploit; 7d if unset"},
		{key: "feed-allow", value: list("HOST", &s.Feeds.Allow, parseNameOrNetwork),
			help: "addresses, networks and domains that are never listed"},
		{key: "feed-shared-host", value: distinct("DOMAIN", &s.Feeds.SharedHosts, parseDomain),
			help: "further domains on which only a full URL is listed"},
		{key: "public-address", value: list("HOST", &s.Feeds.Public, parseNameOrNetwork),
			help: "addresses and names by which visitors reach this sensor, kept out of what is published"},
		{key: "include-private", fallback: "false", value: onOff(&s.Feeds.IncludePrivate),
			help: "list private and reserved addresses too, for a lab"},
		{key: "block-named-hosts", fallback: "false", value: onOff(&s.Feeds.BlockNamedHosts),
			help: "put the addresses that payloads name in the blocklist, although visitors choose them"},
		{key: "log-format", fallback: "text", value: one("FORMAT", &s.Log.JSON, parseLogFormat),
			help: "form of everything that a sensor prints: text or json"},
		{key: "log-level", fallback: "info", value: one("LEVEL", &s.Log.Level, parseLogLevel),
			help: "least level that is logged: debug, info, warn or error"},
		{key: "daily-summary", fallback: "off", value: one("HH:MM", &s.Alerts.DailySummary, orOff(parseTimeOfDay)),
			help: "time in UTC at which a summary of the day goes to Slack and the webhook, or off"},
		{key: "source-rate", fallback: "200", value: one("N", &s.Limits.SourceRate, parseCount(0, maxCount)),
			help: "requests a second that one source is slowed to, after a burst of twice as many; 0 is unlimited"},
		{key: "max-connections", fallback: "2048", value: one("N", &s.Limits.Connections, parseCount(1, maxCount)),
			help: "most open connections to the decoys; a stalled one makes room for a new one"},
		{key: "max-source-connections", fallback: "256",
			value: one("N", &s.Limits.SourceConnections, parseCount(1, maxCount)),
			help:  "most open connections from one source that is not a trusted proxy"},
		{key: "tls-port", value: ports(&s.TLS.Ports),
			help: "those of the decoy ports that speak TLS, with commas between, or off"},
		{key: "tls-cert", value: one("FILE", &s.TLS.Cert, parsePath),
			help: "PEM certificate chain for the decoys' TLS ports, instead of a generated one"},
		{key: "tls-key", value: one("FILE", &s.TLS.Key, parsePath),
			help: "PEM private key of the decoys' certificate"},
		{key: "confine", fallback: "true", value: onOff(&s.Confine),
			help: "once listening, give up running programs and using other files, on Linux"},
		{key: "max-disk", fallback: "5GiB", value: one("SIZE", &s.Disk.Budget, parseBudget),
			help: "most disk that the database and its log take; the least valuable events make room"},
		{key: "max-age", fallback: "off", value: one("DURATION", &s.Disk.MaxAge, orOff(parseInterval)),
			help: "age at which events are removed unless annotated, such as 365d, or off"},
		{key: "max-noise-age", fallback: "off", value: one("DURATION", &s.Disk.MaxNoiseAge, orOff(parseInterval)),
			help: "age at which harmless requests are removed, such as 30d, or off"},
		{key: "nats", mayHoldSecret: true, value: one("URL", &s.Fleet.URL, parseServers),
			help: "NATS servers of a fleet, with commas between"},
		{key: "nats-password", secret: true, value: one("PASSWORD", &s.Fleet.Password, parseToken)},
		{key: "nats-creds", value: one("FILE", &s.Fleet.Creds, parsePath),
			help: "NATS credentials file"},
		{key: "nats-nkey", value: one("FILE", &s.Fleet.NKey, parsePath),
			help: "file with a NATS user's seed"},
		{key: "nats-cert", value: one("FILE", &s.Fleet.Cert, parsePath),
			help: "PEM client certificate for NATS"},
		{key: "nats-key", value: one("FILE", &s.Fleet.Key, parsePath),
			help: "PEM private key of the client certificate for NATS"},
		{key: "nats-ca", value: one("FILE", &s.Fleet.CA, parsePath),
			help: "PEM certificate that signs the NATS server's, instead of the system's roots"},
		{key: "nats-insecure", fallback: "false", value: onOff(&s.Fleet.Insecure),
			help: "allow NATS beyond loopback without TLS"},
		{key: "resend", value: one("LABEL", &s.Fleet.Resend, parseName),
			help: "send every stored event to the fleet again, once for each new label"},
		{key: "stream-replicas", fallback: "auto", value: one("N", &s.Stream.Replicas, parseReplicas),
			help: "copies of the stream that a collector creates; auto is 3 on a cluster of three or more, else 1"},
		{key: "stream-max-size", fallback: "1GiB", value: one("SIZE", &s.Stream.MaxBytes, parseBudget),
			help: "size of the stream that a collector creates; when it is full, sensors keep their events until there is room"},
		{key: "stream-max-age", fallback: "off", value: one("DURATION", &s.Stream.MaxAge, orOff(parseInterval)),
			help: "age at which the fleet's stream drops messages, collected or not, or off"},
	})
}

// A Schema is the settings of a program that has these personas.
type Schema []Persona

func (c Schema) blank() *Settings { return &Settings{Personas: slices.Clone(c)} }

// Keys lists the names of the settings.
func (c Schema) Keys() []string {
	var keys []string
	for _, row := range c.blank().table() {
		keys = append(keys, row.key)
	}
	return keys
}

func variableFor(key string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
}
