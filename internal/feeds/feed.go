// Package feeds decides what a sensor publishes.
//
// A [Feed] applies one policy to the stored events and keeps a ledger of what it
// has listed, so that ids last, changes have an order, and a withdrawn indicator
// can be revoked. The packages below it only write the result: format has the
// files, stix and taxii those standards, and web serves them.
package feeds

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"antlion/internal/config"
	"antlion/internal/query"
	"antlion/internal/redact"
	"antlion/internal/store/ledger"
	"antlion/internal/store/triage"
	"antlion/storage"
)

// A Feed is safe for concurrent use.
type Feed struct {
	Store  *storage.Store
	Triage *triage.Store
	ledger *ledger.Store
	// Redactor takes the sensor's secrets out of visitors' text.
	Redactor *redact.Redactor
	// Name is the publisher's, and TLP one of clear, green, amber, amber+strict and red.
	Name, TLP string
	// Namespace is this install's own, for version 5 ids. It reveals nothing.
	Namespace uuid.UUID
	Now       func() time.Time

	redaction redact.Config
	// view is the policy of this process. What it adds to the sensor's hides
	// entries or delays them, and never changes one for other readers.
	view *policy
	// base is the sensor's policy, which the ledger follows.
	base atomic.Pointer[policy]
	// turn admits one update at a time, and guards pruned.
	turn   *semaphore.Weighted
	pruned time.Time
}

// A Selection chooses indicators. The zero value is the whole feed: those that
// are current, and those revoked before they would have expired.
type Selection struct {
	// Query keeps the indicators that a matching event is evidence for. It does not change their figures.
	Query query.Node
	// AddedAfter keeps the later changes.
	AddedAfter time.Time
	// IDPrefix keeps the indicators whose id starts with these bytes.
	IDPrefix []byte
	// CreatedFrom and CreatedBefore, unless zero, bound Created.
	CreatedFrom, CreatedBefore time.Time
	// Lapsed also keeps those that have expired and are still in the ledger.
	Lapsed bool
}

// An Explanation says why a value is or is not listed.
type Explanation struct {
	Value   string   `json:"value"`
	Listed  bool     `json:"listed"`
	Reasons []string `json:"reasons"`
}

// Open returns the feed of a store. The settings add to those that its sensor last ran with.
func Open(ctx context.Context, store *storage.Store, settings config.Settings, redaction redact.Config) (*Feed, error) {
	f := &Feed{Store: store, Triage: store.Parts().Triage, ledger: store.Parts().Ledger, Now: time.Now,
		redaction: redaction, turn: semaphore.NewWeighted(1)}
	progress, err := f.ledger.Progress(ctx)
	if err != nil {
		return nil, err
	}
	base, err := f.sensorPolicy(ctx, progress.Policy)
	if err != nil {
		return nil, err
	}
	rules := base.with(rulesOf(settings))
	if f.Redactor, err = f.newRedactor(ctx, rules.into(settings)); err != nil {
		return nil, err
	}
	f.view = &policy{rules: rules, redactor: f.Redactor}
	f.Name, f.TLP = rules.Name, rules.TLP
	f.Namespace = uuid.NewHash(hmac.New(sha256.New, store.Secret()), uuid.Nil, []byte("feed namespace"), 4)
	return f, nil
}

// Own is Open for the process that owns the data folder. Its settings replace those remembered.
func Own(ctx context.Context, store *storage.Store, settings config.Settings, redaction redact.Config) (*Feed, error) {
	saved, err := json.Marshal(rulesOf(settings))
	if err != nil {
		return nil, err
	}
	if err := store.Parts().Ledger.SavePolicy(ctx, string(saved)); err != nil {
		return nil, err
	}
	return Open(ctx, store, settings, redaction)
}

// sensorPolicy returns the sensor's policy, given what it last saved. It is kept while that is
// unchanged, since a new redactor reads every honeytoken again.
func (f *Feed) sensorPolicy(ctx context.Context, saved string) (*policy, error) {
	if base := f.base.Load(); base != nil && base.saved == saved {
		return base, nil
	}
	var remembered rules
	if saved != "" {
		if err := json.Unmarshal([]byte(saved), &remembered); err != nil {
			return nil, fmt.Errorf("read the feed's saved policy: %w", err)
		}
	}
	base := &policy{rules: defaultRules.with(remembered), saved: saved}
	var err error
	if base.redactor, err = f.newRedactor(ctx, base.into(config.Settings{})); err != nil {
		return nil, err
	}
	f.base.Store(base)
	return base, nil
}

func (f *Feed) newRedactor(ctx context.Context, settings config.Settings) (*redact.Redactor, error) {
	return redact.New(ctx, f.Store.Secret(), f.Store.Parts().Search, f.Store.Parts().Sensors, settings, f.redaction)
}
