// Package geo locates IP addresses with GeoLite2, GeoIP2 and DB-IP files.
//
// [Open] loads the files, [DB.Lookup] answers from them, and [DB.Watch] follows
// changes on disk. A [Downloader] fetches DB-IP's free files; nothing else here
// uses the network.
package geo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// pollInterval is how often Watch looks at the files. Polling also works on
// network and container mounts, and for a folder that does not exist yet.
const pollInterval = time.Second

// systemFolders are where geoipupdate and distributions put their files.
var systemFolders = []string{
	"/var/lib/GeoIP",
	"/usr/local/share/GeoIP",
	"/usr/share/GeoIP",
	"/usr/local/var/GeoIP",
	"/opt/homebrew/var/GeoIP",
}

// Config says which files to use.
type Config struct {
	// Files are used in this order. Without any, the *.mmdb files of DataDir
	// and then of the usual system folders are used.
	Files []string
	// DataDir need not exist yet.
	DataDir string
	// Logger hears of files loaded and skipped. Nil discards.
	Logger *slog.Logger
}

// A DB answers from a set of files, which may be empty. It is safe for concurrent use.
type DB struct {
	named    []string
	folders  []string
	dataDir  string
	log      *slog.Logger
	interval time.Duration

	// reload guards slots and closed, and is held while a file loads.
	reload sync.Mutex
	slots  map[string]*slot
	closed bool

	// mu keeps a file mapped while a lookup reads it.
	mu     sync.RWMutex
	active []*file // best first
}

// Open loads the files. A named file that is missing or unusable is an error;
// one that was merely found is skipped with a warning.
func Open(cfg Config) (*DB, error) { return open(cfg, systemFolders) }

func open(cfg Config, system []string) (*DB, error) {
	db := &DB{
		named:    slices.Clone(cfg.Files),
		folders:  system,
		dataDir:  cfg.DataDir,
		log:      cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		interval: pollInterval,
		slots:    map[string]*slot{},
	}
	if cfg.DataDir != "" {
		db.folders = append([]string{cfg.DataDir}, system...)
	}
	for rank, path := range db.candidates() {
		s := db.slotFor(path, rank)
		if s.file != nil {
			continue // named twice
		}
		s.tried = stat(path)
		var err error
		s.file, err = openFile(context.Background(), path, db.dataDir, quickCheck)
		switch {
		case err == nil:
			db.log.Debug("GeoIP file loaded", "file", path, "type", s.file.kind())
		case len(db.named) > 0:
			return nil, errors.Join(fmt.Errorf("GeoIP file %s: %w", path, err), db.Close())
		default:
			db.log.Warn("GeoIP file skipped", "file", path, "error", err)
		}
	}
	db.publish()
	return db, nil
}

// Lookup returns what the files know of addr. The first file with an answer
// gives the place, and likewise the network; a later one may add a city in the
// same country.
func (db *DB) Lookup(addr netip.Addr) Location {
	var found Location
	if !addr.IsValid() {
		return found
	}
	addr = addr.Unmap().WithZone("")
	db.mu.RLock()
	defer db.mu.RUnlock()
	for _, f := range db.active {
		// An error, such as IPv6 asked of an IPv4 file, is a miss.
		if f.hasPlaces && found.City == "" {
			if place, err := f.place(addr); err == nil {
				found.addPlace(place)
			}
		}
		if f.hasNetworks && found.ASN == 0 {
			if network, err := f.network(addr); err == nil {
				found.ASN, found.Org = network.ASN, network.Org
			}
		}
	}
	return found
}

func (l *Location) addPlace(place Location) {
	if place.Country == "" || (l.Country != "" && l.Country != place.Country) {
		return
	}
	l.Country, l.City = place.Country, place.City
	if place.City != "" || (l.Latitude == 0 && l.Longitude == 0) {
		l.Latitude, l.Longitude = place.Latitude, place.Longitude
	}
}

// Built returns when the oldest file in use was made, or zero if there is none.
func (db *DB) Built() (oldest time.Time) {
	db.mu.RLock()
	defer db.mu.RUnlock()
	for _, f := range db.active {
		if oldest.IsZero() || f.built().Before(oldest) {
			oldest = f.built()
		}
	}
	return oldest
}

// Empty reports whether no file is loaded.
func (db *DB) Empty() bool {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return len(db.active) == 0
}

// Close releases the files. Lookups after it find nothing.
func (db *DB) Close() error {
	db.reload.Lock()
	defer db.reload.Unlock()
	db.closed = true
	slots := db.slots
	db.slots = nil
	db.publish()
	var err error
	for _, s := range slots {
		if s.file != nil {
			err = errors.Join(err, s.file.close())
		}
	}
	return err
}

// Paths returns the files, or else the folders, that a DB with this configuration reads.
func (c Config) Paths() []string {
	switch {
	case len(c.Files) > 0:
		return slices.Clone(c.Files)
	case c.DataDir == "":
		return slices.Clone(systemFolders)
	}
	return append([]string{c.DataDir}, systemFolders...)
}
