package geo

import (
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"pgregory.net/rapid"
)

func TestLookup(t *testing.T) {
	dir := t.TempDir()
	db, _ := openTest(t, Config{Files: []string{
		write(t, dir, "asn", build(t, asnType, carrier)),
		write(t, dir, "city", build(t, cityType, lund)),
	}})
	for _, addr := range []string{"192.0.2.7", "::ffff:192.0.2.7", "2001:db8::1", "2001:db8::1%eth0"} {
		wantAt(t, db, netip.MustParseAddr(addr), onCarrier(lund))
	}
	wantAt(t, db, netip.MustParseAddr("198.51.100.1"), Location{})
	wantAt(t, db, netip.Addr{}, Location{})

	must(t, db.Close())
	wantAt(t, db, visitor, Location{})
}

func TestFilesCombine(t *testing.T) {
	country := func(code string) []byte { return build(t, "GeoLite2-Country", Location{Country: code}) }
	for name, tc := range map[string]struct {
		first, second []byte
		want          Location
	}{
		"the first wins":            {build(t, cityType, oslo), build(t, cityType, lund), oslo},
		"a city refines a country":  {country("SE"), build(t, cityType, lund), lund},
		"but not another country":   {country("NO"), build(t, cityType, lund), Location{Country: "NO"}},
		"impossible coordinates go": {build(t, cityType, Location{Country: "SE", Latitude: math.NaN()}), country("SE"), Location{Country: "SE"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			db, _ := openTest(t, Config{Files: []string{write(t, dir, "z", tc.first), write(t, dir, "a", tc.second)}})
			wantAt(t, db, visitor, tc.want)
		})
	}
}

func TestIPv4OnlyFile(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "v4.mmdb", buildWith(t, mmdbwriter.Options{DatabaseType: cityType, IPVersion: 4}, lund))
	db, _ := openTest(t, Config{DataDir: dir})
	wantAt(t, db, netip.MustParseAddr("::ffff:192.0.2.7"), lund)
	wantAt(t, db, netip.MustParseAddr("2001:db8::1"), Location{})
}

func TestDiscovery(t *testing.T) {
	data, system := t.TempDir(), t.TempDir()
	dated := func(epoch int64, at Location) []byte {
		return buildWith(t, mmdbwriter.Options{DatabaseType: cityType, BuildEpoch: epoch}, at)
	}
	write(t, data, "a-old.mmdb", dated(1000, oslo))
	write(t, data, "b-new.mmdb", dated(2000, lund))
	write(t, data, "broken.mmdb", []byte("<html>"))
	write(t, data, "notes.txt", []byte("no database"))
	write(t, system, "newest.mmdb", dated(3000, oslo))
	write(t, system, "asn.mmdb", build(t, asnType, carrier))

	db, log := openTest(t, Config{DataDir: data}, system)
	wantAt(t, db, visitor, onCarrier(lund))
	if strings.Count(log.String(), "level=WARN") != 1 || !strings.Contains(log.String(), "broken.mmdb") {
		t.Errorf("want one warning, about broken.mmdb:\n%s", log)
	}
	if entries, _ := os.ReadDir(data); len(entries) != 4 {
		t.Errorf("the data folder now holds %v", entries)
	}

	named, _ := openTest(t, Config{Files: []string{filepath.Join(data, "a-old.mmdb")}, DataDir: data}, system)
	wantAt(t, named, visitor, oslo)
}

func TestNowhereToCopyTo(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	path := write(t, dir, "city.mmdb", build(t, cityType, lund))
	db, _ := openTest(t, Config{Files: []string{path}, DataDir: filepath.Join(dir, "missing")})
	must(t, os.Truncate(path, 0))
	wantAt(t, db, visitor, lund)
}

func TestNamedFileErrors(t *testing.T) {
	dir := t.TempDir()
	good := build(t, cityType, lund)
	pipe, huge := filepath.Join(dir, "pipe"), write(t, dir, "huge", nil)
	must(t, syscall.Mkfifo(pipe, 0o600))
	must(t, os.Truncate(huge, maxFileSize+1))
	for _, tc := range []struct{ path, want string }{
		{filepath.Join(dir, "missing"), "no such file"},
		{dir, "not a regular file"},
		{pipe, "not a regular file"},
		{huge, "limit of 1024 MiB"},
		{write(t, dir, "nothing", nil), "it is empty"},
		{write(t, dir, "half", good[:len(good)/2]), "not a complete .mmdb file"},
		{write(t, dir, "spoilt", damaged(good)), "it is damaged"},
		{write(t, dir, "packed", pack(t, good)), "unpack it first"},
		{write(t, dir, "other", build(t, "country ipvAll", lund)), `"country ipvAll" is not supported`},
		{write(t, dir, "domain", build(t, "GeoIP2-Domain", lund)), "has no locations"},
	} {
		_, err := Open(Config{Files: []string{write(t, dir, "good", good), tc.path}})
		if err == nil || !strings.Contains(err.Error(), tc.path+": ") || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("Open(%s): %v, want the path and %q", tc.path, err, tc.want)
		}
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	good, dir := build(t, cityType, lund), t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		data := append([]byte(nil), good...)
		for range rapid.IntRange(1, 4).Draw(rt, "changes") {
			data[rapid.IntRange(0, len(data)-1).Draw(rt, "at")] = rapid.Byte().Draw(rt, "byte")
		}
		f, err := openFile(t.Context(), write(t, dir, "city.mmdb", data), dir, fullCheck)
		if err != nil {
			return
		}
		defer func() { must(t, f.close()) }()
		if place, _ := f.place(visitor); !(math.Abs(place.Latitude) <= 90 && math.Abs(place.Longitude) <= 180) {
			rt.Fatalf("a damaged file gave %+v", place)
		}
	})
}

func TestMaxMindFiles(t *testing.T) {
	dir := os.Getenv("ANTLION_TEST_GEOIP")
	if dir == "" {
		t.Skip("set ANTLION_TEST_GEOIP to a folder with MaxMind's GeoLite2-*-Test.mmdb")
	}
	var files []string
	for _, edition := range []string{"Country", "City", "ASN"} {
		path := filepath.Join(dir, "GeoLite2-"+edition+"-Test.mmdb")
		files = append(files, path)
	}
	db, _ := openTest(t, Config{Files: files})
	for addr, want := range map[string]Location{
		"89.160.20.112": {"SE", "Linköping", 58.4167, 15.6167, 29518, "Bredband2 AB"},
		"81.2.69.142":   {"GB", "London", 51.5142, -0.0931, 0, ""},
		"216.160.83.56": {"US", "Milton", 47.2513, -122.3149, 209, ""},
		"1.128.0.1":     {ASN: 1221, Org: "Telstra Pty Ltd"},
		"2001:218::1":   {Country: "JP", Latitude: 35.68536, Longitude: 139.75309},
		"127.0.0.1":     {},
	} {
		wantAt(t, db, netip.MustParseAddr(addr), want)
	}
}

func BenchmarkLookup(b *testing.B) {
	dir := b.TempDir()
	write(b, dir, "city.mmdb", build(b, cityType, lund))
	write(b, dir, "asn.mmdb", build(b, asnType, carrier))
	db, _ := openTest(b, Config{DataDir: dir})
	b.ReportAllocs()
	for b.Loop() {
		db.Lookup(visitor)
	}
}
