package geo

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func pack(t testing.TB, data []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	must(t, err)
	must(t, w.Close())
	return out.Bytes()
}

func serving(body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }
}

// mirror returns a Downloader for a local server, on a day that February lacks.
func mirror(t *testing.T, handler http.Handler) Downloader {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Downloader{
		URL: strings.Replace(server.URL, "//", "//user:hunter2@", 1) + "/free/",
		Dir: filepath.Join(t.TempDir(), "data"),
		now: time.Date(2027, time.March, 31, 12, 0, 0, 0, time.UTC),
	}
}

func TestFetch(t *testing.T) {
	asn := pack(t, build(t, asnType, carrier))
	mux := http.NewServeMux()
	mux.Handle("/free/dbip-city-lite-2027-03.mmdb.gz", serving(pack(t, build(t, cityType, lund))))
	mux.Handle("/free/dbip-city-lite-2027-02.mmdb.gz", serving(pack(t, build(t, cityType, oslo))))
	mux.HandleFunc("/free/dbip-asn-lite-2027-02.mmdb.gz", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		serving(asn)(w, r)
	})
	d := mirror(t, mux)
	var received, total int64
	d.Progress = func(r, t int64) { received, total = r, t }

	for i, edition := range []Edition{CityEdition, ASNEdition} {
		download, err := d.Fetch(t.Context(), edition)
		must(t, err)
		info, month := stat(download.Path), []string{"2027-03", "2027-02"}[i]
		if download.Month != month || info.Mode() != 0o600 || info.Size() != download.Size {
			t.Errorf("got %+v with mode %v, want a private file of %s", download, info.Mode(), month)
		}
	}
	if want := int64(len(asn)); received != want || total != want {
		t.Errorf("progress ended at %d of %d, want %d", received, total, want)
	}
	if mode := stat(d.Dir).Mode().Perm(); mode != 0o700 {
		t.Errorf("the folder's mode is %v", mode)
	}
	db, _ := openTest(t, Config{DataDir: d.Dir})
	wantAt(t, db, visitor, onCarrier(lund))
}

func TestFailedFetchChangesNothing(t *testing.T) {
	good := build(t, asnType, carrier)
	packed := pack(t, good)
	for want, handler := range map[string]http.HandlerFunc{
		"neither is the file for 2027-03": http.NotFound,
		"answered 503":                    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"gzip: invalid header":            serving([]byte("<html>Sign in to the Wi-Fi</html>")),
		"unexpected EOF":                  serving(packed[:len(packed)-4]),
		"not a complete .mmdb":            serving(pack(t, []byte("text"))),
		"it is damaged":                   serving(pack(t, damaged(good))),
		"not that of the asn edition":     serving(pack(t, build(t, cityType, lund))),
		"larger than the limit":           serving(bytes.Repeat(pack(t, make([]byte, 1<<20)), maxASNSize>>20+1)),
		"limit of 64 MiB": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(maxASNSize+1))
		},
	} {
		t.Run(want, func(t *testing.T) {
			d := mirror(t, handler)
			path := write(t, d.Dir, "dbip-asn-lite.mmdb", good)
			_, err := d.Fetch(t.Context(), ASNEdition)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v, want %q and no password", err, want)
			}
			kept, _ := os.ReadFile(path)
			if entries, _ := os.ReadDir(d.Dir); len(entries) != 1 || !bytes.Equal(kept, good) {
				t.Errorf("the folder changed: %v", entries)
			}
		})
	}
}

func TestFetchGivesUpOnAStalledServer(t *testing.T) {
	d := mirror(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	d.stall = 50 * time.Millisecond
	if _, err := d.Fetch(t.Context(), CityEdition); err == nil || !strings.Contains(err.Error(), "nothing arrived for 50ms") {
		t.Errorf("got %v", err)
	}
}
