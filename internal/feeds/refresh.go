package feeds

import (
	"bytes"
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"time"

	"antlion/internal/store/ledger"
)

const (
	gatherInterval = 10 * time.Second
	pruneInterval  = 10 * time.Minute
	pageSize       = 256
	// maxRaces is how often a page is read again after another process has settled part of it.
	maxRaces = 8

	// minRevocation is the least time for which a revocation is served.
	minRevocation = 7 * day
	// keptLapsed is how long entries and evidence outlast their expiry.
	keptLapsed = 30 * day
	// maxReading is how long the version that a reader started on is kept.
	maxReading  = 2 * time.Hour
	maxEvidence = 2_000_000
)

// A record is the body of an entry. Any change to it is a new version.
type record struct {
	Indicator
	// Audience changes with the settings that change how, or to whom, an entry is served.
	Audience string
}

// Run keeps the evidence up to date until ctx ends, so that Refresh has little to do.
func (f *Feed) Run(ctx context.Context, failed func(error)) {
	for {
		if err := f.catchUp(ctx); err != nil && ctx.Err() == nil {
			failed(err)
		}
		select {
		case <-time.After(gatherInterval):
		case <-ctx.Done():
			return
		}
	}
}

// Refresh brings the ledger up to date; call it before publishing. It is cheap when
// nothing has changed. The version changes whenever any selection's result may have.
// progress, which may be nil, counts first events and then the values to judge.
func (f *Feed) Refresh(ctx context.Context, progress func(done, total int)) (version string, err error) {
	if progress == nil {
		progress = func(int, int) {}
	}
	if err := f.turn.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer f.turn.Release(1)
	state, err := f.updateEvidence(ctx, progress)
	if err != nil {
		return "", err
	}
	if err := f.reopenIfPolicyChanged(ctx, state); err != nil {
		return "", err
	}
	if err := f.judgeOpenCases(ctx, progress); err != nil {
		return "", err
	}
	now := f.Now()
	latest, nextLapse, err := f.ledger.Clock(ctx, now)
	if f.view.Expiry != f.base.Load().Expiry { // the ledger does not know when this view's entries lapse
		nextLapse = now
	}
	return digest(f.Namespace, f.view.rules, state.Triage, state.Listeners, latest.UnixMicro(), nextLapse.UnixMicro()), err
}

func (f *Feed) catchUp(ctx context.Context) error {
	if err := f.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.turn.Release(1)
	_, err := f.updateEvidence(ctx, func(int, int) {})
	return err
}

// updateEvidence brings the evidence and the policies up to date, and publishes nothing.
func (f *Feed) updateEvidence(ctx context.Context, progress func(done, total int)) (ledger.FeedProgress, error) {
	if err := f.ledger.FollowRulings(ctx, namedAddress); err != nil {
		return ledger.FeedProgress{}, err
	}
	if err := f.ledger.Gather(ctx, namesIn, progress); err != nil {
		return ledger.FeedProgress{}, err
	}
	// After the events, so that no secret that they brought is unknown.
	state, err := f.ledger.Progress(ctx)
	if err != nil {
		return state, err
	}
	base, err := f.sensorPolicy(ctx, state.Policy)
	if err != nil {
		return state, err
	}
	for _, p := range []*policy{base, f.view} {
		if err := p.redactor.Reload(ctx); err != nil {
			return state, err
		}
	}
	return state, f.prune(ctx, base)
}

// namedAddress returns the address that a named value's host is, if it is one.
func namedAddress(value string) netip.Addr {
	addr, _ := netip.ParseAddr(hostOf(indicatorFor(ledger.FeedSubject{Role: ledger.FeedNamed, Key: []byte(value)})))
	return addr
}

func (f *Feed) prune(ctx context.Context, base *policy) error {
	now := f.Now()
	if now.Sub(f.pruned).Abs() < pruneInterval {
		return nil
	}
	f.pruned = now
	return f.ledger.Prune(ctx, ledger.FeedLimits{
		SeenBefore: now.Add(-base.lifetime(Payload)).Add(-keptLapsed), LapsedBefore: now.Add(-keptLapsed),
		SupersededBefore: now.Add(-maxReading), MaxEvidence: maxEvidence,
	})
}

// reopenIfPolicyChanged has every value judged again if anything but the evidence and the rulings has changed.
// New honeytokens do not count: nobody can have named one before it was issued.
func (f *Feed) reopenIfPolicyChanged(ctx context.Context, state ledger.FeedProgress) error {
	base := f.base.Load()
	basis := digest(policyVersion, sharedHostsFile, base.rules, state.Listeners)
	if basis == state.Basis {
		return nil
	}
	publisher := ledger.FeedTopic{Kind: string(Publisher), Detail: digest(base.Name, base.TLP)}
	if err := f.ledger.IntroduceTopic(ctx, f.clerk(), publisher); err != nil {
		return err
	}
	if err := f.ledger.Rebase(ctx, basis); err != nil {
		return err
	}
	_, err := f.updateEvidence(ctx, func(int, int) {})
	return err
}

func (f *Feed) clerk() ledger.FeedClerk {
	return ledger.FeedClerk{View: digest(f.view.rules), Now: f.Now, Namespace: f.Namespace}
}

// judgeOpenCases judges each value whose evidence has changed, and writes the result in the ledger.
func (f *Feed) judgeOpenCases(ctx context.Context, progress func(done, total int)) error {
	clerk := f.clerk()
	total, err := f.ledger.CountCases(ctx, clerk.View)
	if err != nil || total == 0 {
		return err
	}
	var after int64
	for done, races := 0, 0; ; {
		cases, err := f.ledger.Cases(ctx, clerk.View, after, pageSize)
		if err != nil || len(cases) == 0 {
			return err
		}
		decisions, err := f.decideAll(ctx, cases)
		if err != nil {
			return err
		}
		raced, err := f.ledger.Settle(ctx, clerk, decisions)
		if err != nil {
			return err
		}
		if races++; raced && races <= maxRaces {
			continue
		}
		after, done, races = cases[len(cases)-1].Row, done+len(cases), 0
		progress(min(done, total), total)
		if len(cases) < pageSize {
			return nil
		}
	}
}

func (f *Feed) decideAll(ctx context.Context, cases []ledger.FeedCase) ([]ledger.FeedDecision, error) {
	subjects := make([]ledger.FeedSubject, len(cases))
	for i, c := range cases {
		subjects[i] = c.FeedSubject
	}
	base := f.base.Load()
	judged, err := f.judge(ctx, base, subjects)
	inView := judged
	if err == nil && !f.view.judgesAs(base.rules) {
		inView, err = f.judge(ctx, f.view, subjects)
	}
	decisions := make([]ledger.FeedDecision, len(cases))
	for i := 0; i < len(cases) && err == nil; i++ {
		shown := inView[i].listed() && (f.view.IncludePrivate || !inView[i].private)
		decisions[i], err = base.decide(cases[i], &judged[i], shown, f.Now())
	}
	return decisions, err
}

// decide says how a judgement changes the ledger. shown is whether this process would publish the subject.
func (p *policy) decide(c ledger.FeedCase, j *judgement, shown bool, now time.Time) (ledger.FeedDecision, error) {
	d, was := ledger.FeedDecision{FeedCase: c}, c.Entry
	switch {
	case was == nil && (!j.listed() || !shown):
		d.HeldBack = j.listed()
	case j.listed():
		body, err := json.Marshal(record{j.Indicator, digest(p.Name, p.TLP, j.private && p.IncludePrivate)})
		if err != nil || was != nil && bytes.Equal(body, was.Body) {
			return d, err
		}
		d.Next = &ledger.FeedEntry{Until: j.Expires, Private: j.private, Body: body}
		for _, t := range j.Topics {
			d.Topics = append(d.Topics, ledger.FeedTopic{Kind: string(t.Kind), Name: t.Name})
		}
	case j.unproven():
	case !was.Until.After(was.Created): // it was never current
		d.Drop = true
	default:
		until := slices.MaxFunc([]time.Time{was.Until, now.Add(minRevocation)}, time.Time.Compare)
		d.Next = &ledger.FeedEntry{Until: until, Revoked: true, Private: was.Private, Body: was.Body}
	}
	return d, nil
}
