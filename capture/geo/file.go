package geo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"syscall"
	"time"

	"github.com/oschwald/geoip2-golang/v2"
	"github.com/oschwald/maxminddb-golang/v2"
)

// How many networks of a file are read back before it is trusted. Start-up
// should not wait for the millions in a city file; a replacement, which is
// about to displace working data, can.
const (
	quickCheck = 50_000
	fullCheck  = math.MaxUint
)

// A file is one version of one GeoIP database.
type file struct {
	data        []byte // from snapshot
	reader      *geoip2.Reader
	hasPlaces   bool
	hasNetworks bool
}

func openFile(ctx context.Context, path, scratchDir string, checkNetworks uint) (*file, error) {
	data, err := snapshot(path, scratchDir)
	if err != nil {
		return nil, err
	}
	f := &file{data: data}
	if err = f.identify(); err == nil {
		err = f.check(ctx, checkNetworks)
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

const usableKinds = "use a City, Country or ASN file from GeoLite2, GeoIP2 or DB-IP"

func (f *file) identify() (err error) {
	f.reader, err = geoip2.OpenBytes(f.data)
	if unknown, ok := errors.AsType[geoip2.UnknownDatabaseTypeError](err); ok {
		return fmt.Errorf("its type %q is not supported; %s", unknown.DatabaseType, usableKinds)
	}
	if err != nil && bytes.HasPrefix(f.data, []byte("\x1f\x8b")) {
		return errors.New("it is compressed; unpack it first")
	}
	if err != nil {
		return fmt.Errorf("not a complete .mmdb file: %w", err)
	}
	// The library tells what a file can answer only by refusing the rest.
	_, placeErr := f.place(netip.IPv4Unspecified())
	_, networkErr := f.network(netip.IPv4Unspecified())
	f.hasPlaces, f.hasNetworks = !isRefusal(placeErr), !isRefusal(networkErr)
	if !f.hasPlaces && !f.hasNetworks {
		return fmt.Errorf("its type %q has no locations; %s", f.kind(), usableKinds)
	}
	return nil
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[geoip2.InvalidMethodError](err)
	return ok
}

// check walks the search tree and reads each record as a lookup would. The
// library's Verify is no substitute: it refuses some files that work.
func (f *file) check(ctx context.Context, networks uint) error {
	raw, err := maxminddb.OpenBytes(f.data)
	if err != nil {
		return err
	}
	// A tree has one leaf more than it has nodes; a damaged one can seem endless.
	networks = min(networks, raw.Metadata.NodeCount+1)
	read := make([]byte, len(f.data)/8+1) // a bit for each offset, since records are shared
	for result := range raw.Networks(maxminddb.IncludeNetworksWithoutData()) {
		err := result.Err()
		if at := result.Offset(); err == nil && result.Found() {
			if at >= uintptr(len(f.data)) {
				return errors.New("it is damaged: a record lies past its end")
			}
			if bit := byte(1) << (at % 8); read[at/8]&bit == 0 {
				read[at/8] |= bit
				err = f.readRecord(result.Prefix().Addr())
			}
		}
		if err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		if networks--; networks == 0 || ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

func (f *file) readRecord(addr netip.Addr) (err error) {
	if f.hasPlaces {
		_, err = f.place(addr)
	}
	if f.hasNetworks && err == nil {
		_, err = f.network(addr)
	}
	return err
}

func (f *file) place(addr netip.Addr) (Location, error) {
	record, err := f.reader.City(addr)
	if err != nil {
		return Location{}, err
	}
	place := Location{Country: record.Country.ISOCode, City: record.City.Names.English}
	// The comparisons also keep out NaN, which neither SQLite nor JSON can hold.
	if at := record.Location; at.HasCoordinates() && math.Abs(*at.Latitude) <= 90 && math.Abs(*at.Longitude) <= 180 {
		place.Latitude, place.Longitude = *at.Latitude, *at.Longitude
	}
	return place, nil
}

func (f *file) network(addr netip.Addr) (Location, error) {
	record, err := f.reader.ASN(addr)
	if err != nil {
		return Location{}, err
	}
	return Location{ASN: uint32(record.AutonomousSystemNumber), Org: record.AutonomousSystemOrganization}, nil
}

func (f *file) kind() string { return f.reader.Metadata().DatabaseType }

func (f *file) built() time.Time { return f.reader.Metadata().BuildTime() }

// close must not overlap a lookup.
func (f *file) close() error { return syscall.Munmap(f.data) }
