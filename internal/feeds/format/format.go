// Package format writes the exports. A new format is a file, and a row in the table here.
package format

import (
	"context"
	"io"
	"slices"
	"strings"

	"antlion/internal/feeds"
	"antlion/internal/feeds/stix"
	"antlion/internal/query"
)

// A Format is one way to export. It has Write, or else Files.
type Format struct {
	Name, Summary string
	// File names it in URLs and downloads, such as "blocklist.txt".
	File, ContentType string
	// Indicators says that it reads the ledger, so the feed is refreshed first.
	Indicators bool
	// Payloads says that it has the redacted texts of payloads, which takes workers.
	Payloads bool
	// Private says that it is for the operator alone, and never for a feed token.
	Private bool

	// Write streams the export in constant memory.
	Write func(ctx context.Context, e Export, w io.Writer) error
	// Files writes an export of several files, the index last. Each is
	// complete when the next is created.
	Files func(ctx context.Context, e Export, create func(name string) (io.Writer, error)) error
	// Wrote goes with Files. It recognises a file of an earlier export, which may be removed.
	Wrote func(path string) bool
	// Resume, if the format can be followed, writes what was stored after a sequence number.
	// It returns the number to go on from, even with an error.
	Resume func(ctx context.Context, e Export, w io.Writer, after int64) (last int64, err error)
}

// An Export is what a format is asked for.
type Export struct {
	Feed *feeds.Feed
	// Query is nil for everything. Search is how it was written.
	Query  query.Node
	Search string
	// Progress is called with each record written. It is never nil.
	Progress func()
}

// formats is in the order of their names.
var formats = []Format{
	{
		Name: "blocklist", Summary: "addresses for a firewall, one a line",
		File: "blocklist.txt", ContentType: "text/plain; charset=utf-8", Indicators: true, Write: writeBlocklist,
	},
	{
		Name: "corpus", Summary: "payloads and their analyses as JSON lines, for researchers",
		File: "corpus.jsonl", ContentType: "application/x-ndjson", Payloads: true, Write: writeCorpus,
	},
	{
		Name: "csv", Summary: "current indicators and their figures, safe in a spreadsheet",
		File: "indicators.csv", ContentType: "text/csv; charset=utf-8", Indicators: true, Write: writeCSV,
	},
	{
		Name: "ecs", Summary: "every event as ECS JSON lines, unredacted, for your own SIEM",
		File: "events.ndjson", ContentType: "application/x-ndjson", Private: true, Write: writeECS, Resume: Events,
	},
	{
		Name: "misp", Summary: "a MISP feed: manifest, events and hashes",
		File: MISPManifest, ContentType: "application/json", Indicators: true, Files: writeMISP, Wrote: isMISPEvent,
	},
	{
		Name: "report", Summary: "an evidence pack for a CERT or an abuse desk, as a zip; needs a query",
		File: "report.zip", ContentType: "application/zip", Payloads: true, Write: writeReport,
		Private: true, // redacted, but for the operator to read and send
	},
	{
		Name: "stix", Summary: "a STIX 2.1 bundle of indicators, sightings and attack patterns",
		File: "stix.json", ContentType: stix.MediaType, Indicators: true, Write: writeSTIX,
	},
}

// All returns the formats, by name.
func All() []Format { return slices.Clone(formats) }

// Named returns the format with this name.
func Named(name string) (Format, bool) {
	i := slices.IndexFunc(formats, func(f Format) bool { return f.Name == name })
	if i < 0 {
		return Format{}, false
	}
	return formats[i], true
}

// IsArchive reports whether the format is a zip file rather than text.
func (f Format) IsArchive() bool { return strings.HasSuffix(f.File, ".zip") }

// AsOneFile turns a format of several files into a zip of them.
func (f Format) AsOneFile() Format {
	if f.Write != nil {
		return f
	}
	f.File, f.ContentType = f.Name+".zip", "application/zip"
	f.Write = func(ctx context.Context, e Export, w io.Writer) error {
		archive := newPack(w, e.Feed.Now())
		if err := f.Files(ctx, e, archive.create); err != nil {
			return err
		}
		return archive.zip.Close()
	}
	return f
}

func writeSTIX(ctx context.Context, e Export, w io.Writer) error {
	return stix.WriteBundle(ctx, e.Feed, feeds.Selection{Query: e.Query}, w, e.Progress)
}
