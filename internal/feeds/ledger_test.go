package feeds_test

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/personas"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/benchdata"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
	"antlion/storage"
)

// A poller keeps a copy of a feed from its changes alone, and checks each.
type poller struct {
	after time.Time
	known map[uuid.UUID]feeds.Indicator
}

func (p *poller) poll(t *testing.T, r *feedtest.Rig) {
	t.Helper()
	changes := r.Select(r.Feed, feeds.Selection{AddedAfter: p.after, Lapsed: true})
	topics, err := r.Feed.TopicEntries(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	introduced := map[feeds.Topic]time.Time{}
	for _, topic := range topics {
		introduced[topic.Topic] = topic.Added
	}
	for _, i := range changes {
		if !i.Added.After(p.after) || i.LastSeen.Before(i.FirstSeen) || !i.Expires.After(i.LastSeen) || i.Modified.Before(i.Created) ||
			i.Confidence < 1 || i.Confidence > 100 || i.ID.Version() != 5 {
			t.Fatalf("after %v came %+v", p.after, i)
		}
		if was, ok := p.known[i.ID]; ok && (was.Revoked || was.Value != i.Value || !was.Created.Equal(i.Created) || !i.Modified.After(was.Modified)) {
			t.Fatalf("%+v\nbecame %+v", was, i)
		}
		for _, topic := range i.Topics {
			if at, ok := introduced[topic]; !ok || !at.Before(i.Added) {
				t.Fatalf("%v was not introduced before %+v", topic, i)
			}
		}
		p.after, p.known[i.ID] = i.Added, i
	}
}

func (p *poller) compare(t *testing.T, r *feedtest.Rig) {
	t.Helper()
	p.poll(t, r)
	fresh := poller{known: map[uuid.UUID]feeds.Indicator{}}
	fresh.poll(t, r)
	if !reflect.DeepEqual(p.known, fresh.known) {
		t.Errorf("polling gave %v\nand the feed has %v", p.known, fresh.known)
	}
	standing := map[string]bool{}
	for i := range maps.Values(p.known) {
		key := string(i.Role) + i.Value
		if !i.Revoked && standing[key] {
			t.Errorf("%s has two ids", i.Value)
		}
		standing[key] = standing[key] || !i.Revoked
	}
}

func TestAnyHistoryKeepsDatesInOrderAndIDsStable(t *testing.T) {
	slow.Test(t)
	for seed := range uint64(3) {
		random, r := rand.New(rand.NewPCG(seed, 0)), feedtest.New(t)
		beside, p := r.Beside(feedtest.IncludePrivate, allow("89.160.20.1")), poller{known: map[uuid.UUID]feeds.Indicator{}}
		for range 60 {
			source := fmt.Sprint("89.160.20.", 1+random.IntN(4))
			r.Exploit(source, feedtest.Fetching(fmt.Sprintf("http://h%d.made-up-host.net/%d", random.IntN(2), random.IntN(3))))
			switch random.IntN(6) {
			case 0:
				r.Advance(time.Duration(random.IntN(20)-8) * time.Hour)
			case 1:
				r.Rule(triage.AboutSource, source, []string{triage.RuledHarmless, triage.RuledExploit}[random.IntN(2)])
			case 2:
				r.Select(beside, feeds.Selection{})
			default:
				p.poll(t, r)
			}
		}
		p.compare(t, r)
	}
}

func TestNothingIsMissedWhileTwoProcessesWrite(t *testing.T) {
	slow.Test(t)
	r := feedtest.New(t)
	beside, p := r.Beside(), poller{known: map[uuid.UUID]feeds.Indicator{}}
	const sources, rounds = 20, 3
	var others sync.WaitGroup
	for round := range rounds {
		for i := range sources {
			r.Exploit(fmt.Sprint("89.160.20.", i), feedtest.Command(fmt.Sprint("echo ", round)))
			others.Go(func() {
				if _, err := beside.Refresh(t.Context(), nil); err != nil {
					t.Error(err)
				}
			})
			p.poll(t, r)
		}
	}
	others.Wait()
	p.compare(t, r)
	for _, i := range p.known {
		if want := map[feeds.Role]int{feeds.Source: rounds, feeds.Payload: sources}[i.Role]; i.Count != want || len(p.known) != sources+rounds {
			t.Errorf("one of %d: %+v", len(p.known), i)
		}
	}
}

func TestAReaderSeesOneMoment(t *testing.T) {
	slow.Test(t)
	r := feedtest.New(t)
	sendAll := func() {
		for n := range 20 {
			var line strings.Builder
			for i := range 40 {
				fmt.Fprintf(&line, "curl http://h%d-%d.made-up-host.net/a; ", n, i)
			}
			r.Exploit(alice, feedtest.Command(line.String()))
		}
	}
	sendAll()
	before := r.Indicators()
	if want := 1 + 20*(1+32); len(before) != want {
		t.Fatalf("%d indicators, want %d", len(before), want)
	}
	var during []feeds.Indicator
	for i, err := range r.Feed.Indicators(t.Context(), feeds.Selection{}) {
		if err != nil {
			t.Fatal(err)
		}
		if during = append(during, i); len(during) == 1 {
			sendAll()
			r.Refresh()
		}
	}
	if !reflect.DeepEqual(before, during) {
		t.Errorf("%d indicators became %d, or changed", len(before), len(during))
	}
}

func TestNoSpellingOfAReservedAddressIsListed(t *testing.T) {
	slow.Test(t)
	r := feedtest.New(t)
	ranges := strings.Fields(`10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
		192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4`)
	rapid.Check(t, func(rt *rapid.T) {
		network := netip.MustParsePrefix(rapid.SampledFrom(ranges).Draw(rt, "range"))
		b := network.Addr().As4()
		n := uint32(b[0])<<24 | uint32(b[1])<<16 | uint32(b[2])<<8 | rapid.Uint32().Draw(rt, "host")>>network.Bits()
		addr := netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
		source := rapid.SampledFrom([]string{addr.String(), "64:ff9b::" + addr.String(), fmt.Sprintf("2002:%x:%x::1", n>>16, n&0xffff)}).Draw(rt, "source")
		host := rapid.SampledFrom([]string{
			addr.String(), fmt.Sprint(n), fmt.Sprintf("%#x", n), fmt.Sprintf("%#o.%d", n>>24, n&0xffffff),
			"[::ffff:" + addr.String() + "]", "[64:ff9b::" + addr.String() + "]", "github.com@" + addr.String(),
		}).Draw(rt, "spelling")
		r.Exploit(source, feedtest.Fetching("http://"+host+":81/a"))
		for _, i := range r.Indicators() {
			if i.Role != feeds.Payload {
				rt.Fatalf("listed %s", i.Value)
			}
		}
	})
}

func TestDeletingEventsRevokesNothing(t *testing.T) {
	r := feedtest.New(t)
	r.Exploit(alice, feedtest.Fetching("https://github.com/a/b"))
	r.Send(alice, "")
	r.Refresh()
	db, err := sql.Open("sqlite3", filepath.Join(r.Dir, "antlion.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`DELETE FROM event_payloads; DELETE FROM events; DELETE FROM payload_labels; DELETE FROM payloads`); err != nil {
		t.Fatal(err)
	}
	r.Restart(allow(bob))
	expect(t, r.Indicators(), "# https://github.com/a/b "+alice)
	r.Restart(allow(alice))
	expect(t, r.Indicators(), "# -https://github.com/a/b -"+alice)
}

// BenchmarkRefresh reports the first refresh apart, which for a new folder sums all its events.
func BenchmarkRefresh(b *testing.B) {
	dir, traffic := benchdata.Folder(b)
	store, err := storage.Open(b.Context(), dir)
	if err != nil {
		b.Fatal(err)
	}
	defer store.Close()
	feed, err := feeds.Open(b.Context(), store, config.Settings{Feeds: config.Feeds{IncludePrivate: true}}, personas.Redaction())
	if err != nil {
		b.Fatal(err)
	}
	refresh := func() {
		if _, err := feed.Refresh(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
	}
	start := time.Now()
	refresh()
	first := time.Since(start)
	b.Run("idle", func(b *testing.B) {
		for b.Loop() {
			refresh()
		}
		b.ReportMetric(first.Seconds(), "first-s")
	})
	b.Run("after an exploit", func(b *testing.B) {
		for b.Loop() {
			if err := store.SaveEvent(b.Context(), traffic.Live(0)); err != nil {
				b.Fatal(err)
			}
			refresh()
		}
	})
	b.Run("after a change of policy", func(b *testing.B) {
		for b.Loop() {
			if err := store.Parts().Ledger.Rebase(b.Context(), ""); err != nil {
				b.Fatal(err)
			}
			refresh()
		}
	})
}
