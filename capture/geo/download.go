package geo

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

const (
	// DBIPURL is where DB-IP publishes its Lite files.
	DBIPURL = "https://download.db-ip.com/free"
	// DBIPCredit is the attribution that the files' licence asks for.
	DBIPCredit = "IP Geolocation by DB-IP (https://db-ip.com), licensed under CC BY 4.0 " +
		"(https://creativecommons.org/licenses/by/4.0/)"

	// stallTimeout ends a download that has stopped; a slow one may take its time.
	stallTimeout = time.Minute
	maxCitySize  = 512 << 20
	maxASNSize   = 64 << 20
)

// An Edition is one of DB-IP's Lite databases.
type Edition string

// The editions that together fill a Location.
const (
	CityEdition Edition = "city"
	ASNEdition  Edition = "asn"
)

func (e Edition) maxSize() int64 {
	if e == ASNEdition {
		return maxASNSize
	}
	return maxCitySize
}

var errNotPublished = errors.New("not published")

// A Downloader installs DB-IP Lite files in a folder.
type Downloader struct {
	// URL is that of the folder holding the monthly files: DBIPURL or a mirror.
	URL string
	// Dir is created if it is missing.
	Dir string
	// Progress, if set, is told the bytes received and the total, or -1.
	Progress func(received, total int64)

	// Tests set these; zero means the present and stallTimeout.
	now   time.Time
	stall time.Duration
}

// A Download is an installed file.
type Download struct {
	Path  string
	Month string // such as 2026-10
	Size  int64
}

// Fetch installs this month's file, or last month's if that is not out yet.
// The file it replaces stays until the new one is complete and checked.
func (d Downloader) Fetch(ctx context.Context, edition Edition) (Download, error) {
	base, err := url.Parse(d.URL)
	if err != nil || (base.Scheme != "https" && base.Scheme != "http") || base.Host == "" {
		return Download{}, errors.New("the download URL must start with https:// or http://")
	}
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return Download{}, err
	}
	now := cmp.Or(d.now, time.Now()).UTC()
	lastMonth := now.AddDate(0, 0, -now.Day())
	download, err := d.fetchMonth(ctx, base, edition, now)
	if errors.Is(err, errNotPublished) {
		download, err = d.fetchMonth(ctx, base, edition, lastMonth)
	}
	if errors.Is(err, errNotPublished) {
		return Download{}, fmt.Errorf("%w, and neither is the file for %s", err, now.Format("2006-01"))
	}
	return download, err
}

func (d Downloader) fetchMonth(ctx context.Context, base *url.URL, edition Edition, month time.Time) (Download, error) {
	download := Download{
		Path:  filepath.Join(d.Dir, fmt.Sprintf("dbip-%s-lite.mmdb", edition)),
		Month: month.Format("2006-01"),
	}
	source := base.JoinPath(fmt.Sprintf("dbip-%s-lite-%s.mmdb.gz", edition, download.Month))
	partial, err := os.CreateTemp(d.Dir, ".dbip-*.partial")
	if err != nil {
		return Download{}, err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	if download.Size, err = d.receive(ctx, partial, source, edition.maxSize()); err == nil {
		err = d.verify(ctx, partial.Name(), edition)
	}
	if err != nil {
		return Download{}, fmt.Errorf("download %s: %w", source.Redacted(), err)
	}
	if err := partial.Sync(); err != nil {
		return Download{}, err
	}
	return download, os.Rename(partial.Name(), download.Path)
}

// receive unpacks source into w. The limit holds both packed and unpacked.
func (d Downloader) receive(ctx context.Context, w io.Writer, source *url.URL, limit int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := cmp.Or(d.stall, stallTimeout)
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("nothing arrived for %v", stall)) })
	defer watchdog.Stop()

	packed, total, err := get(ctx, source)
	if err != nil {
		return 0, err
	}
	defer packed.Close()
	tooLarge := fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	if total > limit {
		return 0, tooLarge
	}
	body := &meter{r: io.LimitReader(packed, limit+1), report: func(received int64) {
		watchdog.Reset(stall)
		if d.Progress != nil {
			d.Progress(received, total)
		}
	}}
	size, err := unpack(w, body, limit+1)
	if size > limit || body.count > limit {
		return 0, tooLarge
	}
	return size, err
}

// get returns the body at source and its length, or -1.
func get(ctx context.Context, source *url.URL) (io.ReadCloser, int64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return nil, 0, err
	}
	// Otherwise net/http would unpack a file that a mirror labels as gzip-encoded.
	req.Header.Set("Accept-Encoding", "identity")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, 0, errors.Unwrap(err) // of a url.Error: the caller names the URL
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, resp.ContentLength, nil
	}
	resp.Body.Close()
	// Object stores answer 403 for a file that is not there.
	if resp.StatusCode == http.StatusNotFound || resp.StatusCode == http.StatusForbidden {
		return nil, 0, fmt.Errorf("%w (%s)", errNotPublished, resp.Status)
	}
	return nil, 0, fmt.Errorf("the server answered %s", resp.Status)
}

func unpack(w io.Writer, packed io.Reader, limit int64) (int64, error) {
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return 0, err
	}
	return io.Copy(w, io.LimitReader(unpacked, limit))
}

func (d Downloader) verify(ctx context.Context, path string, edition Edition) error {
	f, err := openFile(ctx, path, d.Dir, fullCheck)
	if err != nil {
		return err
	}
	if (edition == CityEdition && !f.hasPlaces) || (edition == ASNEdition && !f.hasNetworks) {
		err = fmt.Errorf("its type %q is not that of the %s edition", f.kind(), edition)
	}
	return errors.Join(err, f.close())
}

// A meter reports how much has been read through it.
type meter struct {
	r      io.Reader
	count  int64
	report func(count int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.count += int64(n)
	m.report(m.count)
	return n, err
}
