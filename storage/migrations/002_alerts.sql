-- +goose Up
-- One row, from the first time that alerts are switched on.
CREATE TABLE alert_progress (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    cursor INTEGER NOT NULL, -- the last event considered
    state  BLOB              -- JSON, owned by package alerts
);

-- Whatever has had its alert: a family, a payload or a finding.
CREATE TABLE alert_subjects (
    key         TEXT PRIMARY KEY,
    label       TEXT NOT NULL,
    reference   TEXT NOT NULL,    -- what `antlion show` takes
    repeats     INTEGER NOT NULL, -- sightings since the last digest
    last_seen   INTEGER NOT NULL,
    last_source TEXT NOT NULL,
    thread      TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;
CREATE INDEX alert_subjects_repeated ON alert_subjects (repeats) WHERE repeats > 0;
CREATE INDEX alert_subjects_by_last_seen ON alert_subjects (last_seen);

CREATE TABLE outbox (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    rank    INTEGER NOT NULL, -- the lowest leaves first
    subject TEXT NOT NULL,
    reply   INTEGER NOT NULL,
    body    BLOB NOT NULL
);
