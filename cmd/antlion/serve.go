package main

import (
	"errors"
	"fmt"
	"io"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"antlion/alerts"
	"antlion/emulators"
	"antlion/internal/config"
	"antlion/internal/personas"
	"antlion/internal/sensor"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the decoys and capture what they are sent",
		Long: `Run the LiteLLM, Agenta and smolagents decoys. Every request is stored before it
is answered, and each exploit is printed as one line. The console has a port of
its own, and the first start prints the link that signs in to it.

For Slack alerts set ANTLION_SLACK_WEBHOOK, or ANTLION_SLACK_TOKEN with
ANTLION_SLACK_CHANNEL. A flag overrides its ANTLION_* variable, which overrides
the configuration file.

With --nats, the sensor also forwards its events to a fleet's collector, which
sends the alerts. Capture never waits for the network.`,
		Example: `  antlion serve
  antlion serve --bind :: --data /var/lib/antlion --name fra-1
  antlion serve --trusted-proxy 10.0.0.0/8 --config antlion.toml
  antlion serve --name fra-1 --nats tls://fra-1@nats.example.com:4222`,
		Args: cobra.NoArgs,
		RunE: loggingErrors(serve),
	}
	addSettingFlags(cmd, personas.Schema().SensorKeys()...)
	return cmd
}

func serve(cmd *cobra.Command, _ []string) error {
	settings, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	// A sensor outlives whoever was reading its output.
	signal.Ignore(syscall.SIGPIPE)

	c := sensor.Config{
		Settings: settings,
		Alerts:   alertsConfig(settings),
		Logger:   startLogging(cmd, settings.Log),
		Version:  version(),
		Exploits: cmd.OutOrStdout(),
	}
	s, err := sensor.Open(cmd.Context(), c)
	if err != nil {
		return err
	}
	sensor.Confine(cmd.Context(), settings, "", c.Logger)
	printWelcome(cmd.ErrOrStderr(), s, c)
	return errors.Join(s.Run(cmd.Context()), s.Close())
}

func printWelcome(w io.Writer, s *sensor.Sensor, c sensor.Config) {
	if c.Settings.Log.JSON {
		logWelcome(w, s, c.Settings.Data)
		return
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Antlion %s is listening. Nothing it receives is executed.\n\n", version())
	for _, l := range s.Listeners() {
		b.WriteString(factLine(l.Persona, l.URL()))
	}
	b.WriteString(outletLines(s.Outlets()))
	if s.Fleet() != "" {
		b.WriteString(factLine("fleet", s.Fleet()+", as "+c.Settings.Name))
	}
	b.WriteString(closingLines(c.Settings.Data))
	if server := s.Outlets().Console; server != nil {
		b.WriteString(signInAdvice(server, c.Settings.Data) + "\n")
	}

	first := s.Listeners()[0]
	if first.Addr().IP.IsLoopback() {
		b.WriteString("Only this machine can reach the decoys. To open them to others, add --bind :: (or 0.0.0.0 for IPv4 only).\n")
	} else if c.Settings.Bind == "0.0.0.0" {
		b.WriteString("The decoys listen on IPv4 only. For IPv6 too, use --bind :: instead.\n")
	}
	if !s.Locates() {
		b.WriteString("No GeoIP database, so visitors are not located. To get one, run \"antlion geoip update\".\n")
	}
	if s.Fleet() == "" || c.Alerts.Enabled() { // in a fleet, alerts are the collector's
		b.WriteString(alertAdvice(c.Alerts))
	}
	command, request := "events", "/"
	if sample := personas.Named(first.Persona).Sample; sample != nil {
		command, request = "payloads", sample(emulators.Options(c.Settings.Decoys))
	}
	if c.Settings.Data != config.DefaultData {
		command += " --data " + c.Settings.Data
	}
	target := first.LocalURL()
	if first.TLS {
		target = "-k " + target
	}
	fmt.Fprintf(&b, "\nTry it, then run \"antlion %s\":\n  curl %s%s\n\n", command, target, request)
	fmt.Fprint(w, b.String())
}

func alertAdvice(c alerts.Config) (advice string) {
	if c.SignedWebhook.URL != "" {
		advice = "Webhook alerts are on. To check them, run \"antlion alerts test\".\n"
	}
	if c.SlackEnabled() {
		return advice + "Slack alerts are on. To check them, run \"antlion alerts test\".\n"
	}
	return advice + "Slack alerts are off. To turn them on, set ANTLION_SLACK_WEBHOOK.\n"
}
