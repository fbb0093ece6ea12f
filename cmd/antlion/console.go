package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"antlion/capture/geo"
	"antlion/internal/config"
	"antlion/internal/console"
	"antlion/internal/sensor"
	"antlion/storage"
)

func newConsoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the console alone, over a data folder or a copy of one",
		Long: `Serve the console and its API without any decoy. It works beside a running
sensor, on another port. Sign-ins and triage are written to the folder.`,
		Example: `  antlion console --data ./copy-of-fra-1
  antlion console --console 127.0.0.1:9191`,
		Args: cobra.NoArgs,
		RunE: serveConsole,
	}
	addSettingFlags(cmd, config.ConsoleKeys()...)
	return cmd
}

func serveConsole(cmd *cobra.Command, _ []string) error {
	ctx, logger := cmd.Context(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	settings, err := config.LoadConsole(cmd.Flags(), os.Environ())
	if err != nil {
		return err
	}
	if settings.Console.Addr == "" {
		return errors.New("the console is set to off: give it an address, such as --console 127.0.0.1:9190")
	}
	server, err := console.Listen(ctx, settings.Console)
	if err != nil {
		return err
	}
	defer server.Close()
	store, err := storage.OpenForUpkeep(ctx, settings.Data)
	if err != nil {
		return err
	}
	defer store.Close()
	places, err := geo.Open(geo.Config{Files: settings.GeoIP, DataDir: settings.Data, Logger: logger})
	if err != nil {
		return err
	}
	defer places.Close()
	err = server.Prepare(ctx, console.Config{
		Store: store, DataDir: settings.Data, Language: sensor.QueryLanguage, GeoIPBuilt: places.Built, Logger: logger,
	})
	if err != nil {
		return err
	}
	cmd.PrintErrf("Antlion %s is serving its console. No decoy is running.\n\n  %-11s %s\n  %-11s %s\n\n%s",
		version(), "console", server.URL(), "data", settings.Data, signInAdvice(server, settings.Data))
	return server.Serve(ctx)
}

func signInAdvice(server *console.Server, data string) string {
	if link := server.LoginLink(); link != "" {
		return fmt.Sprintf("Sign in to the console with this link. Keep it: it holds the admin token, and is shown only now.\n  %s\n", link)
	}
	return fmt.Sprintf("For a new console token, run: antlion token create NAME --role admin --data %q\n", data)
}
