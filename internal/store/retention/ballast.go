package retention

import (
	"os"
	"path/filepath"

	"antlion/internal/store/db"
)

// The ballast is a file that holds the space which SQLite needs to open the database.
const (
	ballastName = "antlion.reserve"
	ballastSize = 256 << 10
)

// HoldBallast sets aside the space for a start on a full disk, if there is plenty.
func (s *Store) HoldBallast() error {
	path := filepath.Join(filepath.Dir(s.db.Path), ballastName)
	if db.FileSize(path) == ballastSize {
		return nil
	}
	if free, err := db.FreeBytes(s.db.Path); err != nil || free < 8*ballastSize {
		return err
	}
	return os.WriteFile(path, make([]byte, ballastSize), 0o600)
}

// DropBallastIfFull frees that space for a start. It cannot fail usefully: opening the database will name the trouble.
func DropBallastIfFull(dir string) {
	if free, err := db.FreeBytes(dir); err == nil && free < ballastSize {
		_ = os.Remove(filepath.Join(dir, ballastName))
	}
}
