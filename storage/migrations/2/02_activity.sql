-- An outcome gains columns that tell it from others, which takes a new table. Its rows keep their ids.
CREATE TABLE old_outcomes AS SELECT * FROM outcomes;
DROP TABLE outcomes;
CREATE TABLE outcomes (
    id           INTEGER PRIMARY KEY,
    verdict      TEXT NOT NULL,
    severity     INTEGER NOT NULL,
    cves         TEXT NOT NULL,
    endpoint     TEXT NOT NULL,
    findings     TEXT NOT NULL,
    fault        TEXT NOT NULL,
    unrouted     INTEGER NOT NULL, -- no route served the path
    activity     TEXT NOT NULL,
    signatures   TEXT NOT NULL,
    key_abuse    INTEGER NOT NULL,
    run_severity INTEGER NOT NULL,
    run_intents  TEXT NOT NULL,
    premises     TEXT NOT NULL, -- as in feed_evidence; it follows from the other columns
    UNIQUE (verdict, severity, cves, endpoint, findings, fault, unrouted, activity, signatures, key_abuse,
        run_severity, run_intents)
);
CREATE INDEX outcomes_by_findings ON outcomes (findings);
-- The activity is as near as these columns tell, until `antlion reclassify` has read the requests.
INSERT INTO outcomes SELECT id, verdict, severity, cves, endpoint, findings, fault, unrouted, CASE
        WHEN EXISTS (SELECT 1 FROM json_each(findings)
            WHERE value ->> 'name' NOT IN ('honeytoken-use', 'admin-creation')) THEN 'product-flaw'
        WHEN findings != '[]' THEN 'key-abuse'
        WHEN verdict = 'exploit' THEN 'code-execution'
        WHEN unrouted OR fault NOT IN ('', 'internal') THEN 'unknown'
        ELSE 'use'
    END, '[]', 0, 0, '[]', endpoint || findings
FROM old_outcomes;
DROP TABLE old_outcomes;

-- Only what is unknown counts as a stray path.
UPDATE rollup_paths SET events = events - named.n FROM (
    SELECT e.time - e.time % 3600000000 AS hour, u.id AS path, count(*) AS n
    FROM outcomes o CROSS JOIN events e ON e.outcome = o.id CROSS JOIN heads h ON h.id = e.head
    CROSS JOIN unrouted_paths u ON u.path = CAST(ifnull(substr(CAST(h.path AS BLOB), 1, 256), '') AS TEXT)
    WHERE o.unrouted AND o.activity != 'unknown' GROUP BY 1, 2) named
WHERE rollup_paths.hour = named.hour AND rollup_paths.path = named.path;
DELETE FROM rollup_paths WHERE events <= 0;

-- What requests did on their visitors' hosts. The severity and the intents are in the outcome.
CREATE TABLE runs (
    id     INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: the feed's evidence outlasts a run
    sha256 BLOB NOT NULL UNIQUE,
    data   TEXT NOT NULL -- JSON
);
CREATE TABLE run_indicators (
    run   INTEGER NOT NULL REFERENCES runs,
    value TEXT NOT NULL,
    PRIMARY KEY (run, value)
) WITHOUT ROWID;
CREATE INDEX run_indicators_by_value ON run_indicators (value);
CREATE TABLE event_runs (
    event INTEGER PRIMARY KEY REFERENCES events,
    run   INTEGER NOT NULL REFERENCES runs
);
CREATE INDEX event_runs_by_run ON event_runs (run);

-- The name is inline, since a visitor can make any number.
CREATE TABLE event_models (
    event INTEGER PRIMARY KEY REFERENCES events,
    model TEXT NOT NULL
);

-- Evidence has its events' run if that has indicators, and feed_run_names is to a run as feed_names is to a payload.
ALTER TABLE feed_evidence ADD COLUMN run INTEGER;
CREATE INDEX feed_evidence_by_run ON feed_evidence (run) WHERE run IS NOT NULL;
CREATE INDEX feed_evidence_by_outcome ON feed_evidence (outcome);
CREATE TABLE feed_run_names (
    run   INTEGER NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (run, value)
) WITHOUT ROWID;
CREATE INDEX feed_run_names_by_value ON feed_run_names (value);
CREATE TRIGGER feed_run_pruned AFTER DELETE ON feed_evidence
WHEN old.run IS NOT NULL AND NOT EXISTS (SELECT 1 FROM feed_evidence WHERE run = old.run) BEGIN
    DELETE FROM feed_run_names WHERE run = old.run;
END;

-- A new analysis changes all the events that are alike. New premises change one, which ledger.Amend moves.
DROP TRIGGER IF EXISTS feed_follows_outcomes;
CREATE TRIGGER feed_follows_outcomes AFTER UPDATE OF outcome ON events
WHEN (SELECT premises FROM outcomes WHERE id = old.outcome) = (SELECT premises FROM outcomes WHERE id = new.outcome)
BEGIN
    UPDATE feed_evidence SET outcome = new.outcome, due = 1
    WHERE ip = (SELECT ip FROM sources WHERE id = new.source) AND +outcome = old.outcome
        AND payloads = (SELECT json_group_array(payload) FROM event_payloads WHERE event = new.seq);
END;
