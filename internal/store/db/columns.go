package db

import (
	"cmp"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"math"
	"net/netip"
	"slices"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/lists"
)

// Times are stored as microseconds since 1970, and addresses as 16 bytes, with IPv4 in its mapped form.
const (
	Hour = int64(time.Hour / time.Microsecond)
	// SourceIsIPv4 is a condition on a row s that has an address.
	SourceIsIPv4 = `substr(s.ip, 1, 12) = x'00000000000000000000ffff'`
	// InList tests a column against the JSON array in ?1.
	InList = ` IN (SELECT value FROM json_each(?1))`
)

type scanFunc func(value any) error

func (f scanFunc) Scan(value any) error { return f(value) }

// Time scans a time. Null is the start of 1970.
func Time(to *time.Time) sql.Scanner {
	return scanFunc(func(value any) error {
		var micros sql.NullInt64
		err := micros.Scan(value)
		*to = time.UnixMicro(micros.Int64).UTC()
		return err
	})
}

// OptionalTime leaves to as it is for null.
func OptionalTime(to *time.Time) sql.Scanner { return unlessNull(Time(to)) }

func unlessNull(s sql.Scanner) sql.Scanner {
	return scanFunc(func(value any) error {
		if value == nil {
			return nil
		}
		return s.Scan(value)
	})
}

// Hash scans a SHA-256.
func Hash(to *capture.Hash) sql.Scanner {
	return scanFunc(func(value any) error {
		b, _ := value.([]byte)
		copy(to[:], b)
		return nil
	})
}

// Addr scans what [AddrBytes] wrote.
func Addr(to *netip.Addr) sql.Scanner {
	return scanFunc(func(value any) error {
		b, _ := value.([]byte) // null is no address
		addr, _ := netip.AddrFromSlice(b)
		*to = addr.Unmap()
		return nil
	})
}

// JSON decodes a column, and leaves to as it is for null.
func JSON(to any) sql.Scanner {
	return unlessNull(scanFunc(func(value any) error {
		if text, ok := value.(string); ok {
			return json.Unmarshal([]byte(text), to)
		}
		encoded, _ := value.([]byte)
		return json.Unmarshal(encoded, to)
	}))
}

// JSONOrNil is [JSON] for a list that is mostly empty, which it then leaves nil.
func JSONOrNil[T any](to *[]T) sql.Scanner {
	return scanFunc(func(value any) error {
		if value == "[]" {
			return nil
		}
		return JSON(to).Scan(value)
	})
}

// Names is [JSON] for a list of names, which it sorts.
func Names(to *[]string) sql.Scanner {
	return scanFunc(func(value any) error {
		err := JSON(to).Scan(value)
		slices.Sort(*to)
		return err
	})
}

// LocationColumns are those of a source s that [WithLocation] scans.
const LocationColumns = `s.country, s.city, s.latitude, s.longitude, s.asn, s.org`

// WithLocation puts the fields of at after the other columns.
func WithLocation(at *geo.Location, others ...any) []any {
	return append(others, &at.Country, &at.City, &at.Latitude, &at.Longitude, &at.ASN, &at.Org)
}

// AddrBytes returns the stored form, or nil for no address.
func AddrBytes(addr netip.Addr) []byte {
	if !addr.IsValid() {
		return nil
	}
	b := addr.As16()
	return b[:]
}

// NullIfZero is a parameter.
func NullIfZero[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// JSONList encodes a list, as [] if it is nil. Its items must be plain values, which cannot fail to encode.
func JSONList[T any](list []T) string {
	if len(list) == 0 {
		return "[]"
	}
	encoded, _ := json.Marshal(list)
	return string(encoded)
}

// HexList encodes a name of each item, for json_each and unhex.
func HexList[T any](items []T, name func(T) []byte) string {
	return JSONList(lists.Map(items, func(item T) string { return hex.EncodeToString(name(item)) }))
}

// OrAll turns a limit of zero into none.
func OrAll(limit int) int { return cmp.Or(limit, math.MaxInt) }
