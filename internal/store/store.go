// Package store puts together the parts of an open database. Each is a package below this one, with the SQL of one
// feature. Package storage opens the database and owns its writer, and a caller is handed the part that it needs.
package store

import (
	"antlion/internal/store/access"
	"antlion/internal/store/db"
	"antlion/internal/store/health"
	"antlion/internal/store/inbox"
	"antlion/internal/store/ledger"
	"antlion/internal/store/merge"
	"antlion/internal/store/outbox"
	"antlion/internal/store/record"
	"antlion/internal/store/retention"
	"antlion/internal/store/revise"
	"antlion/internal/store/rollup"
	"antlion/internal/store/search"
	"antlion/internal/store/sensors"
	"antlion/internal/store/spool"
	"antlion/internal/store/triage"
)

// Parts are the features of one database.
type Parts struct {
	Records   *record.Store
	Rollups   *rollup.Store
	Search    *search.Store
	Triage    *triage.Store
	Revise    *revise.Store
	Retention *retention.Store
	Health    *health.Store
	Access    *access.Store
	Outbox    *outbox.Store
	Ledger    *ledger.Store
	Merge     *merge.Store
	Sensors   *sensors.Store
	Spool     *spool.Store
	Inbox     *inbox.Store
}

// hooks says who must hear of a change to a stored fact.
var hooks = record.Hooks{
	BeforeReanalysis: []func(*db.Tx, record.Reanalysis) error{
		triage.Inherit, outbox.NoteReanalysis, ledger.Reanalysed, rollup.BeforeReanalysis,
	},
	AfterReanalysis: []func(*db.Tx, record.Reanalysis) error{rollup.AfterReanalysis},
	ReplyReplaced:   retention.MoveReply,
}

// New returns the parts of d.
func New(d *db.DB) *Parts {
	records, rollups, kept := record.New(d, hooks), rollup.New(d), retention.New(d)
	return &Parts{
		Records: records, Rollups: rollups, Search: search.New(d, records, rollups), Triage: triage.New(d, records),
		Revise: revise.New(d, records), Retention: kept, Health: health.New(d, records), Access: access.New(d),
		Outbox: outbox.New(d), Ledger: ledger.New(d), Merge: merge.New(d, records), Sensors: sensors.New(d),
		Spool: spool.New(d, kept), Inbox: inbox.New(d),
	}
}
