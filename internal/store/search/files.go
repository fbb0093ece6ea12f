package search

import (
	"context"
	"iter"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// fileStart is how much of a file a list holds.
const fileStart = 256

// A FileRecord is a written file and the tally of its sightings. Its Path is the latest.
type FileRecord struct {
	capture.File
	Size                int
	Count               int // events that wrote it
	FirstSeen, LastSeen time.Time
}

// A FileWrite is one time that a file was written.
type FileWrite struct {
	Event   uuid.UUID
	Time    time.Time
	Source  netip.Addr
	Persona string
	Path    string
}

// Files yields the files written by an event that matches q, the most recently
// written first: limit of them, or all if it is zero. Their Data is only the start.
func (s *Store) Files(ctx context.Context, q query.Node, limit int) iter.Seq2[FileRecord, error] {
	c := db.Compose(`SELECT f.id FROM files f WHERE %s ORDER BY f.last_seen DESC, f.id DESC %s`,
		fileFilter("f", q), db.Limit(limit))
	return listRows(ctx, s, "files", c, eventPage, s.loadFiles)
}

// fileFilter is the condition under which a row of files matches a query.
func fileFilter(alias string, q query.Node) db.Clause {
	matching := translate(q, func(t query.Term) db.Clause {
		if t.Field == query.File { // about the file listed, not the others that its event wrote
			return namesFile(t)
		}
		return eventFilter(t, rowsFirst)
	})
	return db.Compose(`%s AND EXISTS (SELECT 1 FROM event_files written CROSS JOIN events e ON e.seq = written.event
		WHERE written.file = `+alias+`.id AND %s)`, activeWithin(alias, q), matching)
}

// File returns the whole file whose hash starts with hashPrefix. It fails with
// [db.ErrNotFound] or an [AmbiguousError] unless there is exactly one.
func (s *Store) File(ctx context.Context, hashPrefix string) (*FileRecord, error) {
	found, err := s.records.Resolve(ctx, hashPrefix, record.KindFile)
	if err != nil {
		return nil, err
	}
	id := record.RowOf(found)
	f, err := db.Only(s.loadFiles(ctx, []int64{id}))
	if err != nil {
		return nil, err
	}
	err = s.db.Row(ctx, `SELECT data FROM blobs WHERE id = ?`, id).Scan(&f.Data)
	return f, db.Wrap(err, "read file %s", f.Hash)
}

func (s *Store) loadFiles(ctx context.Context, ids []int64) (files []FileRecord, err error) {
	err = s.db.Each(ctx, db.Into(&files, func(f *FileRecord) []any {
		return []any{db.Hash(&f.Hash), &f.Size, &f.Count, db.Time(&f.FirstSeen), db.Time(&f.LastSeen), &f.Data, &f.Path}
	}), `SELECT f.sha256, f.size, f.count, f.first_seen, f.last_seen, substr(b.data, 1, ?),
			(SELECT path FROM event_files WHERE file = f.id ORDER BY event DESC, position DESC LIMIT 1)
		FROM json_each(?) wanted CROSS JOIN files f ON f.id = wanted.value CROSS JOIN blobs b ON b.id = f.id`,
		fileStart, db.JSONList(ids))
	return files, db.Wrap(err, "read files")
}

// FileWrites returns the latest times that a file was written, up to limit.
func (s *Store) FileWrites(ctx context.Context, hash capture.Hash, limit int) (writes []FileWrite, err error) {
	err = s.db.Each(ctx, db.Into(&writes, func(w *FileWrite) []any {
		return []any{&w.Event, db.Time(&w.Time), db.Addr(&w.Source), &w.Persona, &w.Path}
	}), `SELECT e.id, e.time, s.ip, l.persona, ef.path
		FROM event_files ef
		CROSS JOIN events e ON e.seq = ef.event
		CROSS JOIN sources s ON s.id = e.source
		CROSS JOIN listeners l ON l.id = e.listener
		WHERE ef.file = (SELECT id FROM files WHERE sha256 = ?) ORDER BY ef.event DESC, ef.position DESC LIMIT ?`,
		hash[:], limit)
	return writes, db.Wrap(err, "read who wrote file %s", hash)
}

// FilePage returns a page of what [Store.Files] yields.
func (s *Store) FilePage(ctx context.Context, q query.Node, after Bookmark, limit int) ([]FileRecord, Bookmark, error) {
	ids, next, err := s.pageAfter(ctx, "files", "last_seen", fileFilter("t", q), after, limit)
	if err != nil {
		return nil, next, err
	}
	files, err := s.loadFiles(ctx, ids)
	return files, next, err
}
