package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"antlion/capture/geo"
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
	stderr := cmd.ErrOrStderr()
	for i, edition := range []geo.Edition{geo.CityEdition, geo.ASNEdition} {
		line := progressLine{w: stderr, label: "Downloading the " + string(edition) + " file"}
		if f, ok := stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
			downloader.Progress = line.update
		}
		download, err := downloader.Fetch(cmd.Context(), edition)
		line.erase()
		if err != nil {
			return err
		}
		// Credit is due from the first file on, even if the second fails.
		if i == 0 {
			fmt.Fprintf(stderr, "%s.\nKeep this credit with any locations you publish.\n", geo.DBIPCredit)
		}
		fmt.Fprintf(stderr, "Installed %s (%s, %.1f MB)\n", download.Path, download.Month, float64(download.Size)/megabyte)
	}
	return nil
}

// A progressLine is a line of a terminal that is redrawn in place.
type progressLine struct {
	w     io.Writer
	label string
	shown string
}

func (p *progressLine) update(received, total int64) {
	switch {
	case received == total:
		p.show(p.label + ": checking")
	case total > 0:
		p.show(fmt.Sprintf("%s: %d%% of %.1f MB", p.label, 100*received/total, float64(total)/megabyte))
	default:
		p.show(fmt.Sprintf("%s: %.1f MB", p.label, float64(received)/megabyte))
	}
}

func (p *progressLine) erase() { p.show("") }

func (p *progressLine) show(text string) {
	if text != p.shown {
		fmt.Fprint(p.w, "\r\x1b[K", text)
		p.shown = text
	}
}
