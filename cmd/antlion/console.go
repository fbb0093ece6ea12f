package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"antlion/capture/geo"
	"antlion/internal/config"
	"antlion/internal/console"
	"antlion/internal/feeds/web"
	"antlion/internal/ops/backup"
	"antlion/internal/ops/confine"
	"antlion/internal/personas"
	"antlion/internal/sensor"
	"antlion/internal/store/access"
	"antlion/storage"
)

func newConsoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the console alone, over a data folder or a copy of one",
		Long: `Serve the console, its API and the feeds without any decoy. It works beside a
running sensor, on another port. Sign-ins and triage are written to the folder.
A read-only folder is served from a temporary copy, without triage.`,
		Example: `  antlion console --data ./copy-of-fra-1
  antlion console --console 127.0.0.1:9191`,
		Args: cobra.NoArgs,
		RunE: loggingErrors(serveConsole),
	}
	addSettingFlags(cmd, config.ConsoleKeys()...)
	return cmd
}

func serveConsole(cmd *cobra.Command, _ []string) error {
	settings, err := personas.Schema().LoadOnly(cmd.Flags(), os.Environ(), config.ConsoleKeys())
	if err != nil {
		return err
	}
	if settings.Console.Addr == "" {
		return errors.New("the console is set to off: give it an address, such as --console 127.0.0.1:9190")
	}
	ctx, logger := cmd.Context(), startLogging(cmd, settings.Log)
	outlets, err := sensor.ListenOutlets(ctx, settings, logger)
	if err != nil {
		return err
	}
	defer outlets.Close()
	scratch, notice, readOnly := "", "", backup.IsReadOnly(settings.Data)
	if readOnly {
		if scratch, err = backup.ScratchCopy(settings.Data); err != nil {
			return err
		}
		logger.Info("the data folder is read-only, so this reads a temporary copy of its database", "data", settings.Data)
		defer os.RemoveAll(scratch)
		notice = "The data folder is read-only. This is how it was when the console started, and triage is off."
	}
	store, err := storage.OpenForUpkeep(ctx, cmp.Or(scratch, settings.Data))
	if err != nil {
		return err
	}
	defer store.Close()
	var reader string
	if readOnly {
		if reader, err = leaveOneReader(ctx, store.Parts().Access); err != nil {
			return err
		}
	}
	places, err := geo.Open(geo.Config{Files: settings.GeoIP, DataDir: settings.Data, Logger: logger})
	if err != nil {
		return err
	}
	defer places.Close()
	err = outlets.Prepare(ctx, sensor.OutletConfig{Store: store, GeoIPBuilt: places.Built, Notice: notice, Version: version()})
	if err != nil {
		return err
	}
	sensor.Confine(ctx, settings, scratch, logger)
	server := outlets.Console
	link, advice := server.LoginLink(), signInAdvice(server, settings.Data)
	if readOnly {
		link = server.LinkWith(reader)
		advice = fmt.Sprintf("Sign in with this link, which works until the console stops.\n  %s\n", link)
	}
	if settings.Log.JSON {
		logListening(cmd.ErrOrStderr(), outlets, settings.Data, link, "geoip", !places.Empty())
	} else {
		cmd.PrintErrf("Antlion %s is serving its console. No decoy is running.\n\n%s%s",
			version(), outletLines(outlets)+closingLines(settings.Data), advice)
	}
	return outlets.Serve(ctx)
}

// factLine is one line of the table that a command prints once it listens.
func factLine(name, value string) string { return fmt.Sprintf("  %-11s %s\n", name, value) }

// outletLines says where the console and the feeds are.
func outletLines(o *sensor.Outlets) (lines string) {
	site := ""
	if o.Console != nil {
		site = o.Console.URL()
		lines = factLine("console", site)
	}
	if o.Feeds != nil {
		site = o.Feeds.URL()
	}
	if site != "" {
		lines += factLine("feeds", site+web.FilesRoot)
	}
	return lines
}

// closingLines end that table.
func closingLines(data string) string {
	return factLine("confinement", confine.Current().String()) + factLine("data", data) + "\n"
}

// leaveOneReader replaces the tokens of a temporary copy with one that can only
// read, so that nobody writes notes that would be thrown away.
func leaveOneReader(ctx context.Context, store *access.Store) (string, error) {
	tokens, err := store.Tokens(ctx)
	for _, token := range tokens {
		err = errors.Join(err, store.RevokeToken(ctx, token.Name))
	}
	if err != nil {
		return "", err
	}
	return store.CreateToken(ctx, "reader", access.RoleRead)
}

func signInAdvice(server *console.Server, data string) string {
	if link := server.LoginLink(); link != "" {
		return fmt.Sprintf("Sign in to the console with this link. Keep it: it holds the admin token, and is shown only now.\n  %s\n", link)
	}
	return fmt.Sprintf("For a new console token, run: antlion token create NAME --role admin --data %q\n", data)
}
