package storage

import (
	"context"
	"fmt"
	"time"

	"antlion/capture"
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

// This file and deprecated_methods.go hold the released names that have moved to internal/store.
// Nothing in Antlion uses them.

// Deprecated: only Antlion's own features use these. They keep working, but get nothing new.
type (
	Role             = access.Role
	AccessToken      = access.AccessToken
	ProbeResult      = health.ProbeResult
	StreamPlace      = inbox.StreamPlace
	Settlement       = inbox.Settlement
	Whole            = inbox.Whole
	Part             = inbox.Part
	Rejection        = inbox.Rejection
	FeedSubject      = ledger.FeedSubject
	FeedEvidence     = ledger.FeedEvidence
	FeedCarried      = ledger.FeedCarried
	FeedProgress     = ledger.FeedProgress
	FeedEntry        = ledger.FeedEntry
	FeedTopic        = ledger.FeedTopic
	FeedCase         = ledger.FeedCase
	FeedDecision     = ledger.FeedDecision
	FeedClerk        = ledger.FeedClerk
	FeedLimits       = ledger.FeedLimits
	FeedListing      = ledger.FeedListing
	Incoming         = merge.Incoming
	AlertProgress    = outbox.AlertProgress
	AlertSubject     = outbox.AlertSubject
	AlertUpdate      = outbox.AlertUpdate
	Sighting         = outbox.Sighting
	SightedPayload   = outbox.SightedPayload
	Outgoing         = outbox.Outgoing
	Limits           = retention.Limits
	Keeper           = retention.Keeper
	Space            = retention.Space
	Removed          = retention.Removed
	Vitals           = retention.Vitals
	Backlog          = revise.Backlog
	ActivitySpan     = rollup.ActivitySpan
	TechniqueTraffic = rollup.TechniqueTraffic
	Origin           = rollup.Origin
	SourceSummary    = rollup.SourceSummary
	Arrival          = rollup.Arrival
	StrayPath        = rollup.StrayPath
	ReturnedToken    = rollup.ReturnedToken
	Period           = rollup.Period
	TechniqueUse     = rollup.TechniqueUse
	FileRecord       = search.FileRecord
	FileWrite        = search.FileWrite
	GapRecord        = search.GapRecord
	TokenUse         = search.TokenUse
	Annex            = search.Annex
	Bookmark         = search.Bookmark
	IndicatorRecord  = search.IndicatorRecord
	CredentialRecord = search.CredentialRecord
	Sibling          = search.Sibling
	Position         = search.Position
	Facets           = search.Facets
	FacetValue       = search.FacetValue
	EventList        = search.EventList
	PayloadOrder     = search.PayloadOrder
	PayloadListing   = search.PayloadListing
	PayloadGroup     = search.PayloadGroup
	PayloadList      = search.PayloadList
	Sender           = search.Sender
	TieKind          = search.TieKind
	Tie              = search.Tie
	SourceRecord     = search.SourceRecord
	SentHead         = search.SentHead
	Step             = search.Step
	Visit            = search.Visit
	Listener         = sensors.Listener
	Sensor           = sensors.Sensor
	Scope            = sensors.Scope
	SensorState      = sensors.SensorState
	SensorOrigin     = sensors.SensorOrigin
	SensorStatus     = sensors.SensorStatus
	SensorSecrets    = sensors.SensorSecrets
	CollectorStatus  = sensors.CollectorStatus
	Forwarding       = spool.Forwarding
	CompletedReply   = spool.CompletedReply
	Spool            = spool.Spool
	TriageEntry      = triage.TriageEntry
	TriageError      = triage.TriageError
	Triage           = triage.Triage
	Rulings          = triage.Rulings
)

// Deprecated: only Antlion's own features use these. They keep working, but get nothing new.
const (
	RoleAdmin            = access.RoleAdmin
	RoleRead             = access.RoleRead
	RoleFeed             = access.RoleFeed
	FeedSource           = ledger.FeedSource
	FeedNamed            = ledger.FeedNamed
	FeedPayload          = ledger.FeedPayload
	LowDisk              = retention.LowDisk
	ByLastSeen           = search.ByLastSeen
	ByFirstSeen          = search.ByFirstSeen
	ByCount              = search.ByCount
	BySeverity           = search.BySeverity
	TieUsedItsToken      = search.TieUsedItsToken
	TieWasGivenToken     = search.TieWasGivenToken
	TieUsedSameToken     = search.TieUsedSameToken
	TieIndicator         = search.TieIndicator
	TieFamily            = search.TieFamily
	DefaultSensorSilence = sensors.DefaultSensorSilence
	SensorOK             = sensors.SensorOK
	SensorSilent         = sensors.SensorSilent
	SensorUnknown        = sensors.SensorUnknown
	SensorRetired        = sensors.SensorRetired
	SensorLocal          = sensors.SensorLocal
	SensorStreamed       = sensors.SensorStreamed
	SensorImported       = sensors.SensorImported
	TriageTag            = triage.TriageTag
	TriageNote           = triage.TriageNote
	TriageOverride       = triage.TriageOverride
	TriageSearch         = triage.TriageSearch
	TriageList           = triage.TriageList
	AboutPayload         = triage.AboutPayload
	AboutFamily          = triage.AboutFamily
	AboutSource          = triage.AboutSource
	RuledHarmless        = triage.RuledHarmless
	RuledExploit         = triage.RuledExploit
)

// Deprecated: only Antlion's own features use these. They keep working, but get nothing new.
var (
	ErrLogHeld = retention.ErrLogHeld
)

// An ArrivedPayload is a payload of another store's event, and that event's time.
//
// Deprecated: only [Store.AdmitPayloads] takes one.
type ArrivedPayload struct {
	*capture.Payload
	Seen time.Time
}

// AdmitPayloads commits together those payloads that are new, and returns them.
//
// Deprecated: [Store.SaveEvent] stores payloads with their event.
func (s *Store) AdmitPayloads(ctx context.Context, payloads []ArrivedPayload) (fresh []ArrivedPayload, err error) {
	unknown, err := s.db.IDs(ctx, `SELECT j.key FROM json_each(?) j
		WHERE NOT EXISTS (SELECT 1 FROM payloads WHERE sha256 = unhex(j.value))`,
		db.HexList(payloads, func(p ArrivedPayload) []byte { return p.Hash[:] }))
	size := 0
	for _, i := range unknown {
		fresh, size = append(fresh, payloads[i]), size+record.PayloadCopies*len(payloads[i].Text)
	}
	if err == nil && len(fresh) > 0 {
		err = s.parts.Merge.Write(ctx, size, func(tx *db.Tx) (err error) {
			for i := 0; i < len(fresh) && err == nil; i++ {
				_, err = record.SaveText(tx, fresh[i].Payload, fresh[i].Seen)
			}
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("save payloads: %w", err)
	}
	return fresh, nil
}

// AnalyseWarily analyses a payload and stores the result. It reports true unless that fails.
//
// Deprecated: a text that can end a process belongs in one of its own. Analyse it there, and use [Store.SaveEvent].
func (s *Store) AnalyseWarily(
	ctx context.Context, p *capture.Payload, analyse func(text string) capture.Analysis,
) (analysed bool, err error) {
	p.Analysis = analyse(p.Text)
	err = s.parts.Merge.Write(ctx, record.PayloadCopies*len(p.Text), func(tx *db.Tx) error {
		id, err := record.SaveText(tx, p, time.Now())
		if err != nil {
			return err
		}
		return s.parts.Records.SaveAnalysis(tx, id, p)
	})
	return err == nil, db.Wrap(err, "analyse payload %s", p.Hash)
}

// Deprecated: only Antlion itself needs this. It forwards to [revise.Store.AnalyseUnfinished].
func (s *Store) AnalysePending(ctx context.Context, analyse func(text string) capture.Analysis) error {
	return s.parts.Revise.AnalyseUnfinished(ctx, 0, analyse)
}
