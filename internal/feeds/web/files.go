package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"antlion/internal/feeds/format"
)

// find returns what a path below FilesRoot asks for, as a format of one file.
func find(name string) (format.Format, bool) {
	if folder, file, _ := strings.Cut(name, "/"); folder == "misp" {
		return mispFile(strings.TrimLeft(file, "/")), true // a base URL may end in a slash
	}
	for _, f := range format.All() {
		if f = f.AsOneFile(); name == f.Name || name == f.File {
			return f, true
		}
	}
	return format.Format{}, false
}

func mispFile(name string) format.Format {
	if name == "" {
		name = format.MISPManifest
	}
	f := format.Format{Name: "misp", File: name, ContentType: "application/json", Indicators: true}
	if path.Ext(name) == ".csv" {
		f.ContentType = "text/csv; charset=utf-8"
	}
	f.Write = func(ctx context.Context, e format.Export, w io.Writer) error {
		err := format.MISPFile(ctx, e, name, w)
		if errors.Is(err, fs.ErrNotExist) {
			return refusal{http.StatusNotFound, "The MISP feed has no such file. Its manifest.json lists the events."}
		}
		return err
	}
	return f
}

func (s *Service) serveFile(w http.ResponseWriter, r *http.Request, operator bool) error {
	name := strings.TrimPrefix(r.URL.Path, FilesRoot)
	if name == "" || r.URL.Path+"/" == FilesRoot {
		listFiles(w, operator)
		return nil
	}
	f, ok := find(name)
	if !ok {
		return errNoSuchFeed
	}
	if f.Private && !operator {
		return refusal{http.StatusForbidden, "This export is not a feed. It takes a read or admin token, on the console's port."}
	}
	e, err := s.exportOf(r.URL.Query().Get("q"))
	if err != nil {
		return refusal{http.StatusBadRequest, err.Error()}
	}
	if err := checkPublic(e.Query); err != nil && !operator {
		return err
	}
	tag, err := s.etag(r.Context(), f, e)
	if err != nil {
		return err
	}
	w.Header().Set("ETag", "W/"+tag) // weak, since it may be compressed and may say when it was made
	w.Header().Set("Vary", "Accept-Encoding")
	if strings.Contains(strings.Join(r.Header.Values("If-None-Match"), ","), tag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	w.Header().Set("Content-Type", f.ContentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.File}))
	err = s.exports.take(r.Context(), func() error {
		return s.reply(w, r, func(body io.Writer) error { return f.Write(r.Context(), e, body) })
	})
	if errors.Is(err, format.ErrReportNeedsQuery) || errors.Is(err, format.ErrReportTooLarge) {
		return refusal{http.StatusBadRequest, err.Error()}
	}
	return err
}

func (s *Service) exportOf(search string) (format.Export, error) {
	node, err := s.language().Parse(search)
	return format.Export{Feed: s.Feed, Query: node, Search: search, Progress: func() {}}, err
}

func listFiles(w http.ResponseWriter, operator bool) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	for _, f := range format.All() {
		if operator || !f.Private {
			fmt.Fprintf(w, "%-24s %s\n", FilesRoot+f.AsOneFile().File, f.Summary)
		}
	}
	fmt.Fprintf(w, "%-24s %s\n%-24s %s\n", FilesRoot+"misp/", "The base URL for MISP", TAXIIRoot, "TAXII 2.1 discovery")
}

// etag refreshes the feed, and names the state that an export would now be made from.
func (s *Service) etag(ctx context.Context, f format.Format, e format.Export) (string, error) {
	state := sha256.New()
	// The parsed query has the moment that since:24h stands for.
	fmt.Fprintf(state, "%s %q %q %#v", s.epoch, f.Name, f.File, e.Query)
	if f.Indicators {
		version, err := s.Feed.Refresh(ctx, nil)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(state, version)
	}
	if !f.Indicators || e.Query != nil {
		last, seqErr := s.Feed.Store.LastSeq(ctx)
		triage, triageErr := s.Feed.Triage.History(ctx, 0, 1)
		if err := errors.Join(seqErr, triageErr); err != nil {
			return "", err
		}
		// Reclassifying and locating change stored events without a mark, so the tag also ages.
		fmt.Fprintln(state, last, s.Feed.Now().Truncate(time.Hour).Unix())
		for _, entry := range triage {
			fmt.Fprintln(state, entry.ID)
		}
	}
	return fmt.Sprintf(`"%x"`, state.Sum(nil)[:16]), nil
}

// Preview returns up to size bytes from the start of a format, and whether there are more.
func (s *Service) Preview(ctx context.Context, name, search string, size int) (text string, more bool, err error) {
	f, ok := find(name)
	if !ok || f.IsArchive() {
		return "", false, refusal{http.StatusBadRequest, fmt.Sprintf("There is no preview of %.40q.", name)}
	}
	e, err := s.exportOf(search)
	if err == nil && f.Indicators {
		_, err = s.Feed.Refresh(ctx, nil)
	}
	if err != nil {
		return "", false, err
	}
	start := &head{room: size}
	if err = s.exports.take(ctx, func() error { return f.Write(ctx, e, start) }); start.full {
		err = nil
	}
	return strings.ToValidUTF8(string(start.kept), ""), start.full, err
}
