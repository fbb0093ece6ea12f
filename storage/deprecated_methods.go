package storage

import (
	"context"
	"iter"
	"net/netip"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
)

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.CreateToken].
func (s *Store) CreateAccessToken(ctx context.Context, name string, role Role) (string, error) {
	return s.parts.Access.CreateToken(ctx, name, role)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.CreateFirstToken].
func (s *Store) CreateFirstAccessToken(ctx context.Context) (string, error) {
	return s.parts.Access.CreateFirstToken(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.RevokeToken].
func (s *Store) RevokeAccessToken(ctx context.Context, name string) error {
	return s.parts.Access.RevokeToken(ctx, name)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.Tokens].
func (s *Store) AccessTokens(ctx context.Context) ([]AccessToken, error) {
	return s.parts.Access.Tokens(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.Token].
func (s *Store) AccessToken(ctx context.Context, secret string) (AccessToken, error) {
	return s.parts.Access.Token(ctx, secret)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.StartSession].
func (s *Store) StartSession(ctx context.Context, token AccessToken, expires time.Time) (string, error) {
	return s.parts.Access.StartSession(ctx, token, expires)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.SessionToken].
func (s *Store) SessionToken(ctx context.Context, secret string) (AccessToken, error) {
	return s.parts.Access.SessionToken(ctx, secret)
}

// Deprecated: only Antlion itself needs this. It forwards to [access.Store.EndSession].
func (s *Store) EndSession(ctx context.Context, secret string) error {
	return s.parts.Access.EndSession(ctx, secret)
}

// Deprecated: only Antlion itself needs this. It forwards to [health.Store.Probe].
func (s *Store) Probe(id string) capture.Store {
	return s.parts.Health.Probe(id)
}

// Deprecated: only Antlion itself needs this. It forwards to [health.Store.ProbeResult].
func (s *Store) ProbeResult(ctx context.Context, id string) (ProbeResult, error) {
	return s.parts.Health.ProbeResult(ctx, id)
}

// Deprecated: only Antlion itself needs this. It forwards to [health.Store.TryWrite].
func (s *Store) TryWrite(ctx context.Context) error {
	return s.parts.Health.TryWrite(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [health.Store.TryRecording].
func (s *Store) TryRecording(ctx context.Context) error {
	return s.parts.Health.TryRecording(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [inbox.Store.Place].
func (s *Store) StreamPlace(ctx context.Context) (StreamPlace, error) {
	return s.parts.Inbox.Place(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [inbox.Store.SavePlace].
func (s *Store) SaveStreamPlace(ctx context.Context, p StreamPlace) error {
	return s.parts.Inbox.SavePlace(ctx, p)
}

// Deprecated: only Antlion itself needs this. It forwards to [inbox.Store.Settle].
func (s *Store) Settle(ctx context.Context, b Settlement) ([]Rejection, error) {
	return s.parts.Inbox.Settle(ctx, b)
}

// Deprecated: only Antlion itself needs this. It forwards to [inbox.Store.StageParts].
func (s *Store) StageParts(ctx context.Context, parts []Part) ([]bool, error) {
	return s.parts.Inbox.StageParts(ctx, parts)
}

// Deprecated: only Antlion itself needs this. It forwards to [inbox.Store.StagedParts].
func (s *Store) StagedParts(ctx context.Context, w Whole) ([][]byte, error) {
	return s.parts.Inbox.StagedParts(ctx, w)
}

// Deprecated: only Antlion itself needs this. It forwards to [inbox.Store.Rejections].
func (s *Store) Rejections(ctx context.Context) ([]Rejection, error) {
	return s.parts.Inbox.Rejections(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Evidence].
func (s *Store) FeedEvidence(ctx context.Context, subjects []FeedSubject, visit func(int, FeedEvidence)) error {
	return s.parts.Ledger.Evidence(ctx, subjects, visit)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Location].
func (s *Store) FeedPlace(ctx context.Context, addr netip.Addr) (geo.Location, error) {
	return s.parts.Ledger.Location(ctx, addr)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Progress].
func (s *Store) FeedProgress(ctx context.Context) (FeedProgress, error) {
	return s.parts.Ledger.Progress(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.SavePolicy].
func (s *Store) SaveFeedPolicy(ctx context.Context, policy string) error {
	return s.parts.Ledger.SavePolicy(ctx, policy)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Rebase].
func (s *Store) RebaseFeed(ctx context.Context, basis string) error {
	return s.parts.Ledger.Rebase(ctx, basis)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Gather].
func (s *Store) GatherFeedEvidence(
	ctx context.Context, names func(indicators []string) []string, progress func(done, total int),
) error {
	return s.parts.Ledger.Gather(ctx, func(indicators, _ []string) []string { return names(indicators) }, progress)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.CountCases].
func (s *Store) CountFeedCases(ctx context.Context, view string) (int, error) {
	return s.parts.Ledger.CountCases(ctx, view)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Cases].
func (s *Store) FeedCases(ctx context.Context, view string, after int64, limit int) ([]FeedCase, error) {
	return s.parts.Ledger.Cases(ctx, view, after, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Settle].
func (s *Store) SettleFeedCases(ctx context.Context, clerk FeedClerk, decisions []FeedDecision) (bool, error) {
	return s.parts.Ledger.Settle(ctx, clerk, decisions)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.IntroduceTopic].
func (s *Store) IntroduceFeedTopic(ctx context.Context, clerk FeedClerk, topic FeedTopic) error {
	return s.parts.Ledger.IntroduceTopic(ctx, clerk, topic)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.OfferedKeys].
func (s *Store) FeedOfferedKeys(ctx context.Context, named FeedSubject) ([]string, error) {
	return s.parts.Ledger.OfferedKeys(ctx, named)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Prune].
func (s *Store) PruneFeed(ctx context.Context, l FeedLimits) error {
	return s.parts.Ledger.Prune(ctx, l)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Clock].
func (s *Store) FeedClock(ctx context.Context, now time.Time) (time.Time, time.Time, error) {
	return s.parts.Ledger.Clock(ctx, now)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Entries].
func (s *Store) FeedEntries(ctx context.Context, l FeedListing) ([]FeedEntry, error) {
	return s.parts.Ledger.Entries(ctx, l)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.Topics].
func (s *Store) FeedTopics(ctx context.Context, private bool) ([]FeedTopic, error) {
	return s.parts.Ledger.Topics(ctx, private)
}

// Deprecated: only Antlion itself needs this. It forwards to [ledger.Store.FollowRulings].
func (s *Store) FollowFeedRulings(ctx context.Context, host func(value string) netip.Addr) error {
	return s.parts.Ledger.FollowRulings(ctx, host)
}

// Deprecated: only Antlion itself needs this. It forwards to [merge.Store.SplitRepeats].
func (s *Store) SplitRepeats(ctx context.Context, events []*capture.Event) ([]*capture.Event, []*capture.Event, error) {
	return s.parts.Merge.SplitRepeats(ctx, events)
}

// Deprecated: only Antlion itself needs this. It forwards to [merge.Store.Merge].
func (s *Store) Merge(ctx context.Context, arrivals []Incoming, repeats []*capture.Event) (int, error) {
	return s.parts.Merge.Merge(ctx, arrivals, repeats)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Start].
func (s *Store) StartAlerts(ctx context.Context, channel string) error {
	return s.parts.Outbox.Start(ctx, channel)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Progress].
func (s *Store) AlertProgress(ctx context.Context, channel string) (AlertProgress, error) {
	return s.parts.Outbox.Progress(ctx, channel)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Subjects].
func (s *Store) AlertSubjects(ctx context.Context, channel string, keys []string) (map[string]AlertSubject, error) {
	return s.parts.Outbox.Subjects(ctx, channel, keys)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.RepeatedSubjects].
func (s *Store) RepeatedAlertSubjects(ctx context.Context, channel string, limit int) ([]AlertSubject, error) {
	return s.parts.Outbox.RepeatedSubjects(ctx, channel, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Save].
func (s *Store) SaveAlerts(ctx context.Context, u AlertUpdate) error {
	return s.parts.Outbox.Save(ctx, u)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Sightings].
func (s *Store) Sightings(ctx context.Context, channel string, seq int64, limit int) ([]Sighting, int64, error) {
	return s.parts.Outbox.Sightings(ctx, channel, seq, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Reanalysed].
func (s *Store) Reanalysed(ctx context.Context, channel string, limit int) ([]*SightedPayload, error) {
	return s.parts.Outbox.Reanalysed(ctx, channel, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.WholeIndicators].
func (s *Store) WholeIndicators(ctx context.Context, payload capture.Hash) ([]string, error) {
	return s.parts.Outbox.WholeIndicators(ctx, payload)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.LateTokenUses].
func (s *Store) LateTokenUses(
	ctx context.Context, channel string, position int64, limit int,
) ([]Sighting, int64, error) {
	return s.parts.Outbox.LateTokenUses(ctx, channel, position, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Next].
func (s *Store) NextOutgoing(ctx context.Context, channel string) (*Outgoing, error) {
	return s.parts.Outbox.Next(ctx, channel)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Postpone].
func (s *Store) PostponeOutgoing(ctx context.Context, m Outgoing) error {
	return s.parts.Outbox.Postpone(ctx, m)
}

// Deprecated: only Antlion itself needs this. It forwards to [outbox.Store.Finish].
func (s *Store) FinishOutgoing(ctx context.Context, m Outgoing) error {
	return s.parts.Outbox.Finish(ctx, m)
}

// Deprecated: only Antlion itself needs this. It forwards to [record.Store.WholeEventsAfter].
func (s *Store) WholeEventsAfter(ctx context.Context, seq int64, maxEvents, maxBytes int) ([]capture.Event, error) {
	return s.parts.Records.WholeEventsAfter(ctx, seq, maxEvents, maxBytes)
}

// Deprecated: only Antlion itself needs this. It forwards to [record.Store.WholeEventsAmong].
func (s *Store) WholeEventsAmong(ctx context.Context, seqs []int64, maxBytes int) ([]capture.Event, error) {
	return s.parts.Records.WholeEventsAmong(ctx, seqs, maxBytes)
}

// Deprecated: only Antlion itself needs this. It forwards to [record.Store.MarkPlanted].
func (s *Store) MarkPlanted(ctx context.Context, tokens map[string]string) error {
	return s.parts.Records.MarkPlanted(ctx, tokens)
}

// Deprecated: only Antlion itself needs this. It forwards to [record.Store.RecallAnalyses].
func (s *Store) RecallAnalyses(ctx context.Context, payloads []*capture.Payload) error {
	return s.parts.Records.RecallAnalyses(ctx, payloads)
}

// Deprecated: only Antlion itself needs this. It forwards to [record.Store.EventTotal].
func (s *Store) EventTotal(ctx context.Context) (int, error) {
	return s.parts.Records.EventTotal(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [record.Store.NextEvent].
func (s *Store) NextEvent(ctx context.Context, seq int64) (int64, int, error) {
	return s.parts.Records.NextEvent(ctx, seq)
}

// Deprecated: only Antlion itself needs this. It forwards to [retention.Store.Keep].
func (s *Store) Keep(l Limits) *Keeper {
	return s.parts.Retention.Keep(l)
}

// Deprecated: only Antlion itself needs this. It forwards to [retention.Store.Space].
func (s *Store) Space(ctx context.Context) (Space, error) {
	return s.parts.Retention.Space(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [retention.Store.HoldBallast].
func (s *Store) HoldBallast() error {
	return s.parts.Retention.HoldBallast()
}

// Deprecated: only Antlion itself needs this. It forwards to [retention.Store.Vitals].
func (s *Store) Vitals(ctx context.Context) (Vitals, error) {
	return s.parts.Retention.Vitals(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [revise.Store.Locate].
func (s *Store) Locate(ctx context.Context, lookup func(netip.Addr) geo.Location) (int, error) {
	return s.parts.Revise.Locate(ctx, lookup)
}

// Deprecated: only Antlion itself needs this. It forwards to [revise.Store.Backlog].
func (s *Store) Backlog(ctx context.Context, version int) (Backlog, error) {
	return s.parts.Revise.Backlog(ctx, version)
}

// Deprecated: only Antlion itself needs this. It forwards to [revise.Store.Reclassify].
func (s *Store) Reclassify(
	ctx context.Context, version int, analyse func(text string) capture.Analysis,
	saved func(before, after capture.Analysis),
) error {
	return s.parts.Revise.Reclassify(ctx, version, analyse, saved)
}

// Deprecated: only Antlion itself needs this. It forwards to [revise.Store.RefreshEvents].
func (s *Store) RefreshEvents(
	ctx context.Context, attribute func(capture.Analysis, capture.Endpoint) []string, progress func(seen, changed int),
) error {
	return s.parts.Revise.RefreshEvents(ctx, attribute, progress)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.Activity].
func (s *Store) Activity(ctx context.Context, since time.Time, step time.Duration) ([]ActivitySpan, error) {
	return s.parts.Rollups.Activity(ctx, since, step)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.TechniqueTraffic].
func (s *Store) TechniqueTraffic(ctx context.Context, since time.Time) ([]TechniqueTraffic, error) {
	return s.parts.Rollups.TechniqueTraffic(ctx, since)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.SummariseSources].
func (s *Store) SummariseSources(ctx context.Context, since time.Time) (SourceSummary, error) {
	return s.parts.Rollups.SummariseSources(ctx, since)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.NewFamilies].
func (s *Store) NewFamilies(ctx context.Context, since time.Time, limit int) ([]Arrival, error) {
	return s.parts.Rollups.NewFamilies(ctx, since, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.NovelArrivals].
func (s *Store) NovelArrivals(ctx context.Context, since time.Time, limit int) ([]Arrival, error) {
	return s.parts.Rollups.NovelArrivals(ctx, since, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.StrayPaths].
func (s *Store) StrayPaths(ctx context.Context, before, since time.Time, limit int) ([]StrayPath, error) {
	return s.parts.Rollups.StrayPaths(ctx, before, since, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.ReturnedTokens].
func (s *Store) ReturnedTokens(ctx context.Context, since time.Time, limit int) ([]ReturnedToken, error) {
	return s.parts.Rollups.ReturnedTokens(ctx, since, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [rollup.Store.SummarisePeriod].
func (s *Store) SummarisePeriod(ctx context.Context, since, until time.Time) (Period, error) {
	return s.parts.Rollups.SummarisePeriod(ctx, since, until)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Files].
func (s *Store) Files(ctx context.Context, q Query, limit int) iter.Seq2[FileRecord, error] {
	return s.parts.Search.Files(ctx, q, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.File].
func (s *Store) File(ctx context.Context, hashPrefix string) (*FileRecord, error) {
	return s.parts.Search.File(ctx, hashPrefix)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.FileWrites].
func (s *Store) FileWrites(ctx context.Context, hash capture.Hash, limit int) ([]FileWrite, error) {
	return s.parts.Search.FileWrites(ctx, hash, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Gaps].
func (s *Store) Gaps(ctx context.Context, q Query, limit int) iter.Seq2[GapRecord, error] {
	return s.parts.Search.Gaps(ctx, q, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.TokenUses].
func (s *Store) TokenUses(ctx context.Context, e *capture.Event, limit int) ([]TokenUse, error) {
	return s.parts.Search.TokenUses(ctx, e, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.OnlySource].
func (s *Store) OnlySource(ctx context.Context) (netip.Addr, error) {
	return s.parts.Search.OnlySource(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.RequestsAndRulings].
func (s *Store) Annexes(ctx context.Context, seqs []int64, size int) (map[int64]Annex, error) {
	return s.parts.Search.RequestsAndRulings(ctx, seqs, size)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.IndicatorPage].
func (s *Store) IndicatorPage(
	ctx context.Context, part string, after Bookmark, limit int,
) ([]IndicatorRecord, Bookmark, error) {
	return s.parts.Search.IndicatorPage(ctx, part, after, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.CredentialPage].
func (s *Store) CredentialPage(
	ctx context.Context, part string, after Bookmark, limit int,
) ([]CredentialRecord, Bookmark, error) {
	return s.parts.Search.CredentialPage(ctx, part, after, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.FilePage].
func (s *Store) FilePage(ctx context.Context, q Query, after Bookmark, limit int) ([]FileRecord, Bookmark, error) {
	return s.parts.Search.FilePage(ctx, q, after, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.GapTotals].
func (s *Store) GapTotals(ctx context.Context, part string) ([]GapRecord, error) {
	return s.parts.Search.GapTotals(ctx, part)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.StepPayloadStarts].
func (s *Store) StepPayloadStarts(ctx context.Context, steps []Step, size int) (map[capture.Hash]string, error) {
	return s.parts.Search.StepPayloadStarts(ctx, steps, size)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.RecentSenders].
func (s *Store) RecentSenders(ctx context.Context, hash capture.Hash, events int) ([]Sender, error) {
	return s.parts.Search.RecentSenders(ctx, hash, events)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Siblings].
func (s *Store) Siblings(ctx context.Context, p *capture.Payload, limit int) ([]Sibling, int, error) {
	return s.parts.Search.Siblings(ctx, p, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.PayloadsPerTechnique].
func (s *Store) PayloadsPerTechnique(ctx context.Context) (map[string]int, error) {
	return s.parts.Search.PayloadsPerTechnique(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.ListEvents].
func (s *Store) ListEvents(
	ctx context.Context, q Query, after Position, storedAfter int64, limit int,
) (EventList, error) {
	return s.parts.Search.ListEvents(ctx, q, after, storedAfter, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.ListPayloads].
func (s *Store) ListPayloads(ctx context.Context, l PayloadListing) (PayloadList, error) {
	return s.parts.Search.ListPayloads(ctx, l)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Senders].
func (s *Store) Senders(ctx context.Context, hash capture.Hash, limit int) ([]Sender, int, error) {
	return s.parts.Search.Senders(ctx, hash, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.SeqBefore].
func (s *Store) SeqBefore(ctx context.Context, q Query, last int64, n int) (int64, error) {
	return s.parts.Search.SeqBefore(ctx, q, last, n)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.HoneytokensAfter].
func (s *Store) HoneytokensAfter(ctx context.Context, position int64, visit func(token string)) (int64, error) {
	return s.parts.Search.HoneytokensAfter(ctx, position, func(token string, _ bool) { visit(token) })
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.EachCarrier].
func (s *Store) EachCarrier(ctx context.Context, payload capture.Hash, head, key func(string)) error {
	return s.parts.Search.EachCarrier(ctx, payload, head, key)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Ties].
func (s *Store) Ties(ctx context.Context, addr netip.Addr) ([]Tie, error) {
	return s.parts.Search.Ties(ctx, addr)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.SourcePage].
func (s *Store) SourcePage(ctx context.Context, q Query, after Bookmark, limit int) ([]SourceRecord, Bookmark, error) {
	return s.parts.Search.SourcePage(ctx, q, after, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Source].
func (s *Store) Source(ctx context.Context, addr netip.Addr) (*SourceRecord, error) {
	return s.parts.Search.Source(ctx, addr)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.VisitPage].
func (s *Store) VisitPage(ctx context.Context, addr netip.Addr, after Bookmark, limit int) ([]Visit, Bookmark, error) {
	return s.parts.Search.VisitPage(ctx, addr, after, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.SentHeads].
func (s *Store) SentHeads(ctx context.Context, addr netip.Addr) ([]SentHead, error) {
	return s.parts.Search.SentHeads(ctx, addr)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Timeline].
func (s *Store) Timeline(ctx context.Context, v *Visit) ([]Step, error) {
	return s.parts.Search.Timeline(ctx, v)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Visits].
func (s *Store) Visits(ctx context.Context, q Query, limit int) iter.Seq2[Visit, error] {
	return s.parts.Search.Visits(ctx, q, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.Visit].
func (s *Store) Visit(ctx context.Context, id capture.VisitID) (*Visit, error) {
	return s.parts.Search.Visit(ctx, id)
}

// Deprecated: only Antlion itself needs this. It forwards to [search.Store.LatestVisit].
func (s *Store) LatestVisit(ctx context.Context, addr netip.Addr) (*Visit, error) {
	return s.parts.Search.LatestVisit(ctx, addr)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.SecretsOf].
func (s *Store) SecretsOf(ctx context.Context, sensor string) (SensorSecrets, error) {
	return s.parts.Sensors.SecretsOf(ctx, sensor)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.Listeners].
func (s *Store) Listeners(ctx context.Context) ([]Listener, error) {
	return s.parts.Sensors.Listeners(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.All].
func (s *Store) Sensors(ctx context.Context) ([]Sensor, error) {
	return s.parts.Sensors.All(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.CollectorStatus].
func (s *Store) CollectorStatus(ctx context.Context) (*CollectorStatus, error) {
	return s.parts.Sensors.CollectorStatus(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.Scope].
func (s *Store) Scope(ctx context.Context) (Scope, error) {
	return s.parts.Sensors.Scope(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.Retire].
func (s *Store) RetireSensor(ctx context.Context, name string, dropSecrets bool) error {
	return s.parts.Sensors.Retire(ctx, name, dropSecrets)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.Secrets].
func (s *Store) SensorSecrets(ctx context.Context) (map[string]SensorSecrets, error) {
	return s.parts.Sensors.Secrets(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.SecretsVersion].
func (s *Store) SensorSecretsVersion(ctx context.Context) (string, error) {
	return s.parts.Sensors.SecretsVersion(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.OfFamily].
func (s *Store) FamilySensors(ctx context.Context, family string, payload capture.Hash) ([]string, error) {
	return s.parts.Sensors.OfFamily(ctx, family, payload)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.SaveSilence].
func (s *Store) SaveSensorSilence(ctx context.Context, limit time.Duration) error {
	return s.parts.Sensors.SaveSilence(ctx, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.Silence].
func (s *Store) SensorSilence(ctx context.Context) (time.Duration, error) {
	return s.parts.Sensors.Silence(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.SaveStatus].
func (s *Store) SaveSensorStatus(ctx context.Context, status SensorStatus) error {
	return s.parts.Sensors.SaveStatus(ctx, status)
}

// Deprecated: only Antlion itself needs this. It forwards to [sensors.Store.SaveCollectorStatus].
func (s *Store) SaveCollectorStatus(ctx context.Context, c CollectorStatus) error {
	return s.parts.Sensors.SaveCollectorStatus(ctx, c)
}

// Deprecated: only Antlion itself needs this. It forwards to [spool.Store.Start].
func (s *Store) StartForwarding(ctx context.Context) (Forwarding, error) {
	return s.parts.Spool.Start(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [spool.Store.Save].
func (s *Store) SaveForwarding(ctx context.Context, f Forwarding) error {
	return s.parts.Spool.Save(ctx, f)
}

// Deprecated: only Antlion itself needs this. It forwards to [spool.Store.CompletedReplies].
func (s *Store) CompletedReplies(ctx context.Context, id int64, limit int) ([]CompletedReply, error) {
	return s.parts.Spool.CompletedReplies(ctx, id, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [spool.Store.SpareUnsent].
func (s *Store) SpareUnsent(ctx context.Context, f Forwarding) error {
	return s.parts.Spool.SpareUnsent(ctx, f)
}

// Deprecated: only Antlion itself needs this. It forwards to [spool.Store.Measure].
func (s *Store) SpoolAfter(ctx context.Context, seq int64) (Spool, error) {
	return s.parts.Spool.Measure(ctx, seq)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.Add].
func (s *Store) AddTriage(ctx context.Context, e TriageEntry) (TriageEntry, error) {
	return s.parts.Triage.Add(ctx, e)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.Undo].
func (s *Store) UndoTriage(ctx context.Context, id int64, author, reason string) (TriageEntry, error) {
	return s.parts.Triage.Undo(ctx, id, author, reason)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.LoadAddressList].
func (s *Store) LoadAddressList(
	ctx context.Context, label string, networks []netip.Prefix, author, reason string,
) (TriageEntry, error) {
	return s.parts.Triage.LoadAddressList(ctx, label, networks, author, reason)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.RemoveAddressList].
func (s *Store) RemoveAddressList(ctx context.Context, label, author, reason string) (TriageEntry, error) {
	return s.parts.Triage.RemoveAddressList(ctx, label, author, reason)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.Of].
func (s *Store) TriageOf(ctx context.Context, kind, subject string) (Triage, error) {
	return s.parts.Triage.Of(ctx, kind, subject)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.History].
func (s *Store) TriageHistory(ctx context.Context, before int64, limit int) ([]TriageEntry, error) {
	return s.parts.Triage.History(ctx, before, limit)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.SavedSearches].
func (s *Store) SavedSearches(ctx context.Context) ([]TriageEntry, error) {
	return s.parts.Triage.SavedSearches(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.AddressLists].
func (s *Store) AddressLists(ctx context.Context) ([]TriageEntry, error) {
	return s.parts.Triage.AddressLists(ctx)
}

// Deprecated: only Antlion itself needs this. It forwards to [triage.Store.Rulings].
func (s *Store) Rulings(ctx context.Context, sources []netip.Addr, payloads []capture.Hash) (Rulings, error) {
	return s.parts.Triage.Rulings(ctx, sources, payloads)
}
