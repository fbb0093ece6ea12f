package record

import (
	"context"

	"antlion/capture"
	"antlion/internal/store/db"
)

// maxOffersRead bounds the look for a credential's other senders.
const maxOffersRead = 1000

// MadeWith is part of [capture.Lineage].
func (s *Store) MadeWith(ctx context.Context, token string) (stolen string, err error) {
	err = s.db.Row(ctx, `SELECT ifnull((SELECT made_with FROM honeytokens WHERE value = ?), '')`, token).Scan(&stolen)
	return stolen, db.Wrap(err, "look up a key's lineage")
}

// OfferedByOthers is part of [capture.Lineage].
func (s *Store) OfferedByOthers(ctx context.Context, c capture.Credential, visitor string) (offered bool, err error) {
	err = s.db.Row(ctx, `SELECT EXISTS (SELECT 1 FROM (
			SELECT ec.event FROM credentials c CROSS JOIN event_credentials ec ON ec.credential = c.id
			WHERE c.secret = ? AND lower(c.username) = lower(?) LIMIT ?) offers
		CROSS JOIN events e ON e.seq = offers.event CROSS JOIN visits v ON v.id = e.visit WHERE v.visitor != ?)`,
		c.Secret, c.Username, maxOffersRead, visitor).Scan(&offered)
	return offered, db.Wrap(err, "look up a key's senders")
}

// saveLineage follows the tokens' rows. The first word on a token stands.
func saveLineage(tx *db.Tx, madeWith map[string]string) error {
	for token, stolen := range madeWith {
		if err := tx.Exec(`UPDATE honeytokens SET made_with = ? WHERE value = ? AND made_with IS NULL AND NOT planted`,
			stolen, token); err != nil {
			return err
		}
	}
	return nil
}
