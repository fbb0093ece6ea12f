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
    severity    INTEGER NOT NULL,
    traits      TEXT NOT NULL,    -- JSON: what its alerts have told
    repeats     INTEGER NOT NULL, -- sightings since the last digest
    personas    TEXT NOT NULL,    -- JSON: those sightings by persona
    last_seen   INTEGER NOT NULL,
    last_source TEXT NOT NULL,
    thread      TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;
CREATE INDEX alert_subjects_repeated ON alert_subjects (repeats) WHERE repeats > 0;
CREATE INDEX alert_subjects_by_last_seen ON alert_subjects (last_seen);

-- The payloads that a subject's alerts cover. A new classifier may put a payload
-- in another family, and it must not alert again for that.
CREATE TABLE alert_payloads (
    payload    INTEGER PRIMARY KEY REFERENCES payloads,
    subject    TEXT NOT NULL REFERENCES alert_subjects,
    reanalysed INTEGER NOT NULL DEFAULT 0 -- since it was put under the subject
);
CREATE INDEX alert_payloads_by_subject ON alert_payloads (subject);
CREATE INDEX alert_payloads_reanalysed ON alert_payloads (payload) WHERE reanalysed;

CREATE TABLE outbox (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    rank    INTEGER NOT NULL, -- the lowest leaves first
    subject TEXT NOT NULL,
    reply   INTEGER NOT NULL,
    reserved_for TEXT NOT NULL, -- the visitor, if the message is in the reserved room
    body    BLOB NOT NULL
);
