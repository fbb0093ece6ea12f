package storage

import (
	"database/sql"

	"antlion/internal/store/db"
)

const DatabaseName, SecretSize = databaseName, secretSize

var CreatePrivate = createPrivate

func OpenWriter(path string) (*sql.DB, error) { return openDatabase(path, writerOptions, 1) }

func (s *Store) DB() *db.DB { return s.db }

// Waiting counts the writes that the writer has yet to take.
func (s *Store) Waiting() int { return len(s.writer.jobs) }
