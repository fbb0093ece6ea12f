// Package format writes the exports. Each format is a file that adds a row to the table here.
package format

import (
	"context"
	"io"
	"slices"
	"strings"

	"antlion/internal/feeds"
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

var formats []Format

func register(f Format) {
	formats = append(formats, f)
	slices.SortFunc(formats, func(a, b Format) int { return strings.Compare(a.Name, b.Name) })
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
