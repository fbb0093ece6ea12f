package storage_test

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"antlion/internal/query"
	"antlion/internal/store/search"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
	"antlion/storage"
)

// A name or a grade in a trigger would be a copy of a Go constant that nothing keeps in step.
func TestNoTriggerHoldsPolicy(t *testing.T) {
	policy := regexp.MustCompile(`['"]|(?i)\b(grade|severity|stage)\b`)
	comments := regexp.MustCompile(`--.*`)
	triggers := storetest.Column(t, storetest.New(t).SQL, `SELECT sql FROM sqlite_schema WHERE type = 'trigger'`)
	if len(triggers) == 0 {
		t.Error("there are no triggers to look at")
	}
	for _, trigger := range triggers {
		if found := policy.FindString(comments.ReplaceAllString(trigger, "")); found != "" {
			t.Errorf("%s in\n%s", found, trigger)
		}
	}
}

// The first release wrote the number after its migration's commit.
func TestFormatOneWithoutItsNumberIsUpgraded(t *testing.T) {
	slow.Test(t)
	stamped, unstamped := unpackFixture(t, 1), unpackFixture(t, 1)
	_, err := storetest.OpenSQL(t, unstamped).Exec(`PRAGMA user_version = 0`)
	storetest.Must(t, err)
	got, want := contentOf(t, storetest.Open(t, unstamped)), contentOf(t, storetest.Open(t, stamped))
	if !slices.Equal(got, want) || !slices.Equal(schemaOf(t, unstamped), schemaOf(t, stamped)) {
		t.Errorf("it holds %q, or has another schema; want %q", got, want)
	}
}

func TestAnUpgradeLowersTheGradesThatAreNowTooHigh(t *testing.T) {
	dir := unpackFixture(t, 1)
	_, err := storetest.OpenSQL(t, dir).Exec(`INSERT INTO retention_lots (visitor, grade, newest, last_seq, bytes,
		events)
		SELECT 'visitor', value, 0, value, 1, '[]' FROM json_each('[0, 1, 2, 3, 4, 5, 6]')`)
	storetest.Must(t, err)
	got := storetest.Column(t, storetest.Open(t, dir).SQL, `SELECT grade FROM retention_lots ORDER BY last_seq`)
	if want := []string{"0", "1", "2", "2", "2", "0", "6"}; !slices.Equal(got, want) {
		t.Errorf("the grades are %v, want %v", got, want)
	}
}

func TestFormatOneIsReadAsItIsAndUpgradedForAWrite(t *testing.T) {
	slow.Test(t)
	dir := unpackFixture(t, 1)
	before := schemaOf(t, dir)
	read := contentOf(t, storetest.OpenReadOnly(t, dir))
	if !slices.Equal(schemaOf(t, dir), before) {
		t.Error("reading changed the schema")
	}
	upgraded := storetest.OpenForUpkeep(t, dir)
	if got := contentOf(t, upgraded); !slices.Equal(got, read) || upgraded.Count("rollup_cursor") != 1 {
		t.Errorf("it held %q, and after the upgrade %q", read, got)
	}
}

func TestFormatOneIsSearchedAsTheUpgradeWouldLeaveIt(t *testing.T) {
	slow.Test(t)
	asItIs, upgraded := storetest.OpenReadOnly(t, unpackFixture(t, 1)), storetest.Open(t, unpackFixture(t, 1))
	for text, matches := range map[string]bool{
		"activity:code-execution": true, "activity:use,unknown": true, "activity:probe": false,
		"signature:a": false, "has:signature": false, "model:a": false, "-has:model": true, "has:effect": false,
		"intent:host-recon,download,probe": true, "-has:indicator": true, "-indicator:absent": true, "import": true,
	} {
		q, err := query.Language{}.Parse(text)
		storetest.Must(t, err)
		var lists [2]search.EventList
		var sources [2][]search.SourceRecord
		for i, s := range []*storetest.Store{asItIs, upgraded} {
			lists[i], err = s.Search.ListEvents(t.Context(), q, search.Position{}, 0, 100)
			storetest.Must(t, err)
			sources[i], _, err = s.Search.SourcePage(t.Context(), q, search.Bookmark{}, 100)
			storetest.Must(t, err)
		}
		if !reflect.DeepEqual(lists[0], lists[1]) || !reflect.DeepEqual(sources[0], sources[1]) {
			t.Errorf("%s finds %v from %v, and after the upgrade %v from %v", text,
				lists[0], sources[0], lists[1], sources[1])
		}
		if found := len(lists[0].Events); (found > 0) != matches {
			t.Errorf("%s finds %d events", text, found)
		}
	}
}

func TestAWriterOfFormatOneFailsAfterTheUpgrade(t *testing.T) {
	dir := unpackFixture(t, 1)
	old := storetest.OpenSQL(t, dir)
	const count = `INSERT INTO rollup_activity VALUES (1, 1, 0, 0) ON CONFLICT DO UPDATE SET events = events + 1`
	_, err := old.Exec(count)
	storetest.Must(t, err)
	storetest.Open(t, dir)
	if _, err := old.Exec(count); err == nil {
		t.Error("it can still count an event, which the roll-ups will count again")
	}
}

func TestCommandsThatStartTogetherShareAnUpgrade(t *testing.T) {
	dir := unpackFixture(t, 1)
	var opening sync.WaitGroup
	for range 3 {
		opening.Go(func() {
			if s, err := storage.OpenForUpkeep(t.Context(), dir); err != nil || s.Close() != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
}

func TestANegativeFormatIsRefused(t *testing.T) {
	dir := unpackFixture(t, 1)
	_, err := storetest.OpenSQL(t, dir).Exec(`PRAGMA user_version = -2000000000`)
	storetest.Must(t, err)
	for _, open := range []func(context.Context, string) (*storage.Store, error){storage.Open,
		storage.OpenForeignCopy} {
		if _, err := open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "another program") {
			t.Errorf("got %v", err)
		}
	}
}
