package ledger

import (
	"database/sql"

	"antlion/capture"
	"antlion/internal/store/db"
)

// A Namer picks the values to follow from indicators. ranWith are the intents of the run that showed them, if one did.
type Namer func(indicators, ranWith []string) []string

// A nameTable holds the names that payloads give, or that runs do.
type nameTable struct {
	// unnamed selects the id, indicators and run's intents of those in a page of evidence that have no names yet.
	unnamed, insert string
}

var nameTables = []nameTable{
	{`SELECT l.payload, json_group_array(l.value), NULL FROM payload_labels l INDEXED BY payload_labels_by_payload
		WHERE l.payload IN ` + feedPagePayloads + ` AND l.kind = 'indicator'
		AND NOT EXISTS (SELECT 1 FROM feed_names WHERE payload = l.payload) GROUP BY l.payload`,
		`INSERT OR IGNORE INTO feed_names (payload, value) VALUES (?, ?)`},
	{`SELECT v.run, (SELECT json_group_array(value) FROM run_indicators WHERE run = v.run), o.run_intents
		FROM ` + feedPageRows + ` CROSS JOIN outcomes o ON o.id = v.outcome
		WHERE v.run IS NOT NULL AND o.run_severity AND NOT EXISTS (SELECT 1 FROM feed_run_names WHERE run = v.run)
		GROUP BY v.run`,
		`INSERT OR IGNORE INTO feed_run_names (run, value) VALUES (?, ?)`},
}

func (t nameTable) save(tx *db.Tx, page string, names Namer) error {
	found := map[int64][]string{}
	err := tx.Each(func(rows *sql.Rows) error {
		var id int64
		var run capture.Run
		err := rows.Scan(&id, db.JSON(&run.Indicators), db.JSON(&run.Intents))
		found[id] = names(run.Indicators, run.Intents)
		return err
	}, t.unnamed, page)
	for id, values := range found {
		for _, value := range values {
			if err == nil {
				err = tx.Exec(t.insert, id, []byte(value))
			}
		}
	}
	return err
}
