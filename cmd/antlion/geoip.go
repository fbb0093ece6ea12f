package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"antlion/capture/geo"
	"antlion/internal/view"
)

const megabyte = 1e6

func newGeoIPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "geoip",
		Short:   "Manage the files that locate visitors",
		Example: "  antlion geoip update",
	}
	cmd.AddCommand(newGeoIPUpdateCommand())
	return cmd
}

func newGeoIPUpdateCommand() *cobra.Command {
	var mirror string
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Download the free DB-IP Lite city and ASN files",
		Long: `Download the DB-IP Lite city and ASN files into the data folder. They need no
account and are renewed monthly. A running sensor picks them up by itself and
locates its earlier events.

` + geo.DBIPCredit + ".",
		Example: `  antlion geoip update
  antlion geoip update --data /var/lib/antlion --url https://mirror.example.com/dbip`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := dataDir(cmd)
			if err != nil {
				return err
			}
			return updateGeoIP(cmd, geo.Downloader{URL: mirror, Dir: dir})
		},
	}
	addDataFlag(cmd)
	cmd.Flags().StringVar(&mirror, "url", geo.DBIPURL, "`URL` of the folder that holds DB-IP's monthly files")
	return cmd
}

func updateGeoIP(cmd *cobra.Command, downloader geo.Downloader) error {
	screen := view.NewScreen(cmd.ErrOrStderr())
	for i, edition := range []geo.Edition{geo.CityEdition, geo.ASNEdition} {
		downloader.Progress = func(received, total int64) {
			screen.Status("Downloading the " + string(edition) + " file: " + downloadState(received, total))
		}
		download, err := downloader.Fetch(cmd.Context(), edition)
		screen.Status("")
		if err != nil {
			return err
		}
		// Credit is due from the first file on, even if the second fails.
		if i == 0 {
			cmd.PrintErrf("%s.\nKeep this credit with any locations you publish.\n", geo.DBIPCredit)
		}
		cmd.PrintErrf("Installed %s (%s, %.1f MB)\n", download.Path, download.Month, float64(download.Size)/megabyte)
	}
	return nil
}

func downloadState(received, total int64) string {
	switch {
	case received == total:
		return "checking"
	case total > 0:
		return fmt.Sprintf("%d%% of %.1f MB", 100*received/total, float64(total)/megabyte)
	}
	return fmt.Sprintf("%.1f MB", float64(received)/megabyte)
}
