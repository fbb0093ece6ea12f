package feeds_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"testing"

	"antlion/internal/store/triage"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
)

func TestARulingReachesAllThatAFullReviewWould(t *testing.T) {
	slow.Test(t)
	addrs := []string{"89.160.20.1", "89.160.20.2", "89.160.20.3", "2a02:cf40::1", "2a02:cf40::2"}
	for seed := range uint64(2) {
		random, r := rand.New(rand.NewPCG(seed, 0)), feedtest.New(t)
		subjects := map[string][]string{triage.AboutSource: addrs}
		for i, addr := range addrs {
			named := netip.AddrPortFrom(netip.MustParseAddr(addrs[(i+1)%len(addrs)]), 81)
			p := r.Exploit(addr, feedtest.Fetching(fmt.Sprintf("http://%s/a", named))).Submissions[0].Payload
			subjects[triage.AboutPayload] = append(subjects[triage.AboutPayload], p.Hash.String())
			subjects[triage.AboutFamily] = append(subjects[triage.AboutFamily], p.Analysis.Family)
		}
		var entries []int64
		for step := range 30 {
			r.Refresh()
			switch n := random.IntN(6); {
			case n == 0:
				addr := netip.MustParseAddr(addrs[random.IntN(len(addrs))])
				list, err := r.Store.Parts().Triage.LoadAddressList(t.Context(), "crawlers",
					[]netip.Prefix{netip.PrefixFrom(addr, addr.BitLen())}, "test", "")
				if err != nil {
					t.Fatal(err)
				}
				entries = append(entries, list.ID)
			case n <= 2 && len(entries) > 0:
				if _, err := r.Store.Parts().Triage.Undo(t.Context(), entries[len(entries)-1], "test",
					"test"); err != nil {
					t.Fatal(err)
				}
				entries = entries[:len(entries)-1]
			default:
				kind := []string{triage.AboutSource, triage.AboutPayload, triage.AboutFamily}[n%3]
				ruling := []string{triage.RuledHarmless, triage.RuledExploit}[random.IntN(2)]
				entries = append(entries, r.Rule(kind, subjects[kind][random.IntN(len(addrs))], ruling))
			}
			got := r.Indicators()
			if err := r.Store.Parts().Ledger.Rebase(t.Context(), ""); err != nil {
				t.Fatal(err)
			}
			if want := r.Indicators(); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, step %d: the feed was %v\nand a full review made it %v", seed, step, got, want)
			}
		}
	}
}
