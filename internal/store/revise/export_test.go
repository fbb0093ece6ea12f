package revise

import "antlion/internal/store/db"

const (
	LocateBatch     = locateBatch
	ReclassifyBatch = reclassifyBatch
	RefreshPage     = refreshPage
)

func (s *Store) DB() *db.DB { return s.db }
