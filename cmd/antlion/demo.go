package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"antlion/internal/ops/demo"
	"antlion/internal/personas"
	"antlion/internal/sensor"
)

func newDemoCommand() *cobra.Command {
	var console string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the console on a few weeks of made-up traffic",
		Long: `Start a sensor on a temporary folder, send it three weeks of made-up traffic,
and print a link to its console. It reads no settings, sends no alerts, and
removes the folder when you stop it.`,
		Example: `  antlion demo
  antlion demo --console 127.0.0.1:9191`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), cmd.ErrOrStderr(), console) },
	}
	cmd.Flags().StringVar(&console, "console", "127.0.0.1:0", "serve the console at this `address`; port 0 picks a free one")
	return cmd
}

func runDemo(ctx context.Context, messages io.Writer, console string) error {
	dir, err := os.MkdirTemp("", "antlion-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	// These stand in for the environment, so nothing of a real sensor's can apply.
	flags := pflag.NewFlagSet("demo", pflag.ContinueOnError)
	personas.Schema().AddFlags(flags, personas.Schema().Keys()...)
	environ := []string{
		"ANTLION_DATA=" + dir, "ANTLION_CONSOLE=" + console, "ANTLION_NAME=demo", "ANTLION_PACE=false", "ANTLION_TRUSTED_PROXY=127.0.0.1",
		"ANTLION_INCLUDE_PRIVATE=true", "ANTLION_FEED_NAME=Antlion demo (made-up data)", // its addresses are reserved ones
	}
	for _, p := range personas.Schema() {
		environ = append(environ, p.PortVariable()+"=0")
	}
	settings, err := personas.Schema().Load(flags, environ)
	if err != nil {
		return err
	}
	traffic := personas.Demo()
	s, err := sensor.Open(ctx, sensor.Config{
		Settings: settings, Exploits: io.Discard, Now: traffic.Now, Locate: demo.Locate,
		Logger: slog.New(slog.NewTextHandler(messages, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Notice: "Demo: all of this traffic, and every address and place, is made up.",
	})
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- s.Run(running) }()

	urls := map[string]string{}
	for _, l := range s.Listeners() {
		urls[l.Persona] = l.URL()
	}
	fmt.Fprintln(messages, "Sending three weeks of made-up traffic to a temporary sensor…")
	if err = traffic.Send(ctx, urls); err == nil {
		fmt.Fprintf(messages, "\nOpen the console:\n  %s\n\nOr try:\n  antlion payloads --data %s\n\nPress Ctrl-C to stop and remove it all.\n", s.ConsoleLink(), dir)
	} else if stop(); ctx.Err() != nil {
		err = nil // interrupted, which is no failure
	}
	return errors.Join(err, <-stopped, s.Close())
}
