package geo

import (
	"bytes"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

const (
	cityType = "DBIP-City-Lite"
	asnType  = "DBIP-ASN-Lite (compat=GeoLite2-ASN)"
)

var (
	visitor = netip.MustParseAddr("192.0.2.7")
	lund    = Location{Country: "SE", City: "Lund", Latitude: 55.7, Longitude: 13.2}
	oslo    = Location{Country: "NO", City: "Oslo", Latitude: 59.9, Longitude: 10.7}
	carrier = Location{ASN: 64500, Org: "Example Carrier"}
)

func onCarrier(place Location) Location {
	place.ASN, place.Org = carrier.ASN, carrier.Org
	return place
}

// build returns a file that puts 192.0.2.0/24 and 2001:db8::/32 at a location.
func build(t testing.TB, kind string, at Location) []byte {
	return buildWith(t, mmdbwriter.Options{DatabaseType: kind}, at)
}

func buildWith(t testing.TB, options mmdbwriter.Options, at Location) []byte {
	t.Helper()
	options.IncludeReservedNetworks = true
	tree, err := mmdbwriter.New(options)
	must(t, err)
	networks := []string{"192.0.2.0/24", "2001:db8::/32"}
	if options.IPVersion == 4 {
		networks = networks[:1]
	}
	for _, cidr := range networks {
		_, network, err := net.ParseCIDR(cidr)
		must(t, err)
		must(t, tree.Insert(network, mmdbtype.Map{
			"country": mmdbtype.Map{"iso_code": mmdbtype.String(at.Country)},
			"city":    mmdbtype.Map{"names": mmdbtype.Map{"en": mmdbtype.String(at.City)}},
			"location": mmdbtype.Map{
				"latitude":  mmdbtype.Float64(at.Latitude),
				"longitude": mmdbtype.Float64(at.Longitude),
			},
			"autonomous_system_number":       mmdbtype.Uint32(at.ASN),
			"autonomous_system_organization": mmdbtype.String(at.Org),
		}))
	}
	var out bytes.Buffer
	_, err = tree.WriteTo(&out)
	must(t, err)
	return out.Bytes()
}

// damaged keeps a file's length and metadata, and spoils its records.
func damaged(data []byte) []byte {
	data = bytes.Clone(data)
	metadata := bytes.LastIndex(data, []byte("\xab\xcd\xefMaxMind.com"))
	copy(data[metadata-100:], bytes.Repeat([]byte{0xff}, 100))
	return data
}

// write overwrites in place, as cp does.
func write(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// openTest opens a DB that does not see this machine's own files, and returns its log.
func openTest(t testing.TB, cfg Config, system ...string) (*DB, *bytes.Buffer) {
	t.Helper()
	var log bytes.Buffer
	cfg.Logger = slog.New(slog.NewTextHandler(&log, nil))
	db, err := open(cfg, system)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db, &log
}

func wantAt(t testing.TB, db *DB, addr netip.Addr, want Location) {
	t.Helper()
	if got := db.Lookup(addr); got != want {
		t.Errorf("Lookup(%v) = %+v, want %+v", addr, got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
