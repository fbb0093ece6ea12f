-- PRAGMA user_version alone says which format a database has.
DROP TABLE IF EXISTS goose_db_version;

-- The last event and the last payload that the roll-ups and totals have counted. Format 1 counted each as it came.
CREATE TABLE rollup_cursor (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    event   INTEGER NOT NULL,
    payload INTEGER NOT NULL
);
INSERT INTO rollup_cursor SELECT 1, (SELECT ifnull(max(seq), 0) FROM events), (SELECT ifnull(max(id), 0) FROM payloads);

-- This follows the events in place of an index, of which a scanner's requests would each change another page.
CREATE TABLE head_events (
    head  INTEGER NOT NULL REFERENCES heads,
    event INTEGER NOT NULL REFERENCES events,
    PRIMARY KEY (head, event)
) WITHOUT ROWID;
INSERT INTO head_events SELECT head, seq FROM events ORDER BY head, seq;
DROP INDEX IF EXISTS events_by_head;

-- These rules are in Go. The triggers that remain only keep one table in step with another.
DROP TRIGGER IF EXISTS indicator_found;
DROP TRIGGER IF EXISTS indicator_withdrawn;
DROP TRIGGER IF EXISTS indicator_seen;
DROP TRIGGER IF EXISTS gap_met;
DROP TRIGGER IF EXISTS gap_met_by_another;
DROP TRIGGER IF EXISTS triage_follows_families;
DROP TRIGGER IF EXISTS feed_follows_analyses;
DROP TRIGGER IF EXISTS feed_follows_places;
DROP TRIGGER IF EXISTS retention_follows_streams;
DROP TRIGGER IF EXISTS retention_follows_undoing;

-- feed_rulings gets every entry that comes into force or leaves it, and the feed picks those that matter.
DROP TRIGGER IF EXISTS feed_follows_new_rulings;
DROP TRIGGER IF EXISTS feed_follows_rulings;
CREATE TRIGGER feed_follows_new_triage AFTER INSERT ON triage BEGIN
    INSERT INTO feed_rulings (entry) VALUES (new.id);
END;
CREATE TRIGGER feed_follows_triage AFTER UPDATE OF in_force ON triage WHEN new.in_force != old.in_force BEGIN
    INSERT INTO feed_rulings (entry) VALUES (new.id);
END;

-- How many triage entries had been undone when retention last lowered the grades of annotated events.
ALTER TABLE retention ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
CREATE INDEX triage_undone ON triage (undone_at) WHERE undone_at IS NOT NULL;

-- Format 1 gave 3 to paths, and 4 to findings and honeytokens, which is now too high. A grade may be too low.
UPDATE retention_lots SET grade = 2 WHERE grade IN (3, 4);
-- It gave 5 to annotated events, which an undo would no longer lower.
UPDATE retention_lots SET grade = 0 WHERE grade = 5;

-- An import or reclassify of format 1 may still be running, and would count its events a second time.
-- It fails here, because its INSERT names no columns.
ALTER TABLE rollup_activity ADD COLUMN stops_format_1 INTEGER;
