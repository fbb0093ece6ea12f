package record

import (
	"context"

	"antlion/capture"
	"antlion/internal/store/db"
)

func (b *Batch) addFiles(e *Event) error {
	counted := map[capture.Hash]bool{}
	for position, content := range e.files {
		id, err := db.Intern(b.tx, distinctBlobs, blobKey(content.hash), content.columns)
		if err == nil && !counted[content.hash] {
			counted[content.hash] = true
			err = b.tx.Exec(`INSERT INTO files (id, sha256, size, count, first_seen, last_seen)
				VALUES (?1, ?2, ?3, 1, ?4, ?4)
				ON CONFLICT (id) DO UPDATE SET count = count + 1, first_seen = min(first_seen, ?4),
				last_seen = max(last_seen, ?4)`, id, content.hash[:], len(content.data), e.Time.UnixMicro())
		}
		if err == nil {
			err = b.tx.Exec(`INSERT INTO event_files (event, position, file, path) VALUES (?, ?, ?, ?)`,
				e.Seq, position, id, e.Files[position].Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// attachFiles gives events their files' paths and hashes, but not the bytes.
func (s *Store) attachFiles(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(f *capture.File) []any { return []any{&f.Path, db.Hash(&f.Hash)} },
		func(e *capture.Event, f capture.File) { e.Files = append(e.Files, f) },
		`SELECT ef.event, ef.path, f.sha256 FROM event_files ef CROSS JOIN files f ON f.id = ef.file
		WHERE ef.event IN (SELECT value FROM json_each(?)) ORDER BY ef.event, ef.position`, seqs)
}
