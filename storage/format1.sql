-- What a connection that only reads needs to see format 1 as the current one. None of it is written to the file.
CREATE TEMP VIEW rollup_cursor AS SELECT ifnull(max(seq), 0) AS event FROM events;
CREATE TEMP VIEW head_events AS SELECT head, seq AS event FROM events;

-- The activity is the one that the upgrade would give.
CREATE TEMP VIEW outcomes AS SELECT *, CASE
        WHEN EXISTS (SELECT 1 FROM json_each(findings)
            WHERE value ->> 'name' NOT IN ('honeytoken-use', 'admin-creation')) THEN 'product-flaw'
        WHEN findings != '[]' THEN 'key-abuse'
        WHEN verdict = 'exploit' THEN 'code-execution'
        WHEN unrouted OR fault NOT IN ('', 'internal') THEN 'unknown'
        ELSE 'use'
    END AS activity, '[]' AS signatures, 0 AS key_abuse, 0 AS run_severity, '[]' AS run_intents
FROM main.outcomes;
CREATE TEMP VIEW honeytokens AS SELECT *, NULL AS made_with FROM main.honeytokens;

CREATE TEMP TABLE runs (id INTEGER PRIMARY KEY, data TEXT);
CREATE TEMP TABLE run_indicators (run INTEGER, value TEXT);
CREATE TEMP TABLE event_runs (event INTEGER PRIMARY KEY, run INTEGER);
CREATE TEMP TABLE event_models (event INTEGER PRIMARY KEY, model TEXT);
