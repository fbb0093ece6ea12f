package revise

import (
	"context"
	"fmt"
	"net/netip"

	"antlion/capture/geo"
	"antlion/internal/store/db"
	"antlion/internal/store/ledger"
)

// locateBatch is small because requests wait behind each batch for the writer.
const locateBatch = 200

// A sourceRow is an address and where it is.
type sourceRow struct {
	id       int64
	addr     netip.Addr
	location geo.Location
}

// Locate gives earlier events the place or network that their source lacks,
// and returns how many sources it filled in. What is known is never replaced:
// it was true at the time, and addresses change hands.
func (s *Store) Locate(ctx context.Context, lookup func(netip.Addr) geo.Location) (int, error) {
	located := 0
	for after := int64(0); ; {
		batch, err := s.unlocatedSources(ctx, after)
		if err != nil {
			return located, fmt.Errorf("find sources to locate: %w", err)
		}
		if len(batch) == 0 {
			return located, nil
		}
		after = batch[len(batch)-1].id
		n, err := s.saveLocations(ctx, newlyLocated(batch, lookup))
		if err != nil {
			return located, fmt.Errorf("locate sources: %w", err)
		}
		located += n
	}
}

func (s *Store) unlocatedSources(ctx context.Context, after int64) ([]sourceRow, error) {
	return db.Rows(ctx, s.db, "sources", func(r *sourceRow) []any {
		return []any{&r.id, db.Addr(&r.addr), &r.location.Country, &r.location.ASN}
	}, `SELECT id, ip, country, asn FROM sources
		WHERE id > ? AND (country = '' OR asn = 0) ORDER BY id LIMIT ?`, after, locateBatch)
}

// newlyLocated keeps the sources that lookup has news of, with that news.
func newlyLocated(batch []sourceRow, lookup func(netip.Addr) geo.Location) []sourceRow {
	var news []sourceRow
	for _, row := range batch {
		found := lookup(row.addr)
		if (row.location.Country == "" && found.Country != "") || (row.location.ASN == 0 && found.ASN != 0) {
			row.location = found
			news = append(news, row)
		}
	}
	return news
}

func (s *Store) saveLocations(ctx context.Context, news []sourceRow) (int, error) {
	if len(news) == 0 {
		return 0, nil
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		tx.IDs.Purge() // the cache describes sources by their location
		for _, row := range news {
			if err := row.fillIn(tx); err != nil {
				return err
			}
			if err := ledger.Relocated(tx, row.addr); err != nil {
				return err
			}
		}
		return nil
	})
	return len(news), err
}

// fillIn tests the row again, since it may have changed after it was read.
func (r sourceRow) fillIn(tx *db.Tx) error {
	at, ip := r.location, db.AddrBytes(r.addr)
	if at.Country != "" {
		err := tx.Exec(`UPDATE sources SET country = ?, city = ?, latitude = ?, longitude = ?
			WHERE id = ? AND ip = ? AND country = ''`, at.Country, at.City, at.Latitude, at.Longitude, r.id, ip)
		if err != nil {
			return err
		}
	}
	if at.ASN == 0 {
		return nil
	}
	return tx.Exec(`UPDATE sources SET asn = ?, org = ? WHERE id = ? AND ip = ? AND asn = 0`, at.ASN, at.Org, r.id, ip)
}
