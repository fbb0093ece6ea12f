package fair

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// A ticket is a claim that has been made, and may be waiting.
type ticket struct {
	cancel  context.CancelFunc
	queued  bool
	release func()
	err     error
}

// ask returns once the claim is granted or waits.
func ask(t *testing.T, s *Semaphore, source string, size int64) *ticket {
	ctx, cancel := context.WithCancel(t.Context())
	c := &ticket{cancel: cancel}
	go func() { c.release, c.err = s.Acquire(ctx, source, size, func() { c.queued = true }) }()
	synctest.Wait()
	return c
}

func (c *ticket) end() {
	c.release()
	synctest.Wait()
}

// use has a source hold one unit for a while.
func use(t *testing.T, s *Semaphore, source string, d time.Duration) {
	c := ask(t, s, source, 1)
	time.Sleep(d)
	c.end()
}

func want(t *testing.T, s *Semaphore, held int64, waiting int) {
	t.Helper()
	if synctest.Wait(); s.held != held || s.Waiting() != waiting {
		t.Fatalf("%d held and %d waiting, want %d and %d", s.held, s.Waiting(), held, waiting)
	}
}

func TestASourceHoldsAtMostItsShareOrOneLargerClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(Limits{Capacity: 20, Share: 4, Reserve: 2})
		first, second := ask(t, s, "a", 3), ask(t, s, "a", 2)
		want(t, s, 3, 1)
		if first.queued || !second.queued {
			t.Errorf("told of a wait: the first %v, the second %v", first.queued, second.queued)
		}
		large := ask(t, s, "b", 9)
		want(t, s, 12, 1)
		first.end()
		want(t, s, 11, 0)
		ask(t, s, "c", 1000)
		second.end()
		large.end()
		want(t, s, 18, 0)
	})
}

func TestTheReserveIsKeptFromASlowSourceForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(Limits{Capacity: 2, Share: 1, Reserve: 1})
		use(t, s, "192.0.2.1", SlowHold)
		other, slow := ask(t, s, "other", 1), ask(t, s, "192.0.2.1", 1)
		want(t, s, 1, 1)
		neighbour := ask(t, s, "192.0.2.2", 1)
		want(t, s, 2, 1)
		neighbour.end()
		want(t, s, 1, 1)
		other.end()
		want(t, s, 1, 0)
		slow.end()

		time.Sleep(slowMemory)
		ask(t, s, "other", 1)
		ask(t, s, "192.0.2.1", 1)
		want(t, s, 2, 0)
	})
}

func TestMoreIsLentOnlyAfterABriefClaimAndNeverFromTheReserve(t *testing.T) {
	for name, c := range map[string]struct {
		took          time.Duration
		others, holds int64
	}{"brief": {0, 0, 2}, "long": {briefHold, 0, 1}, "in company": {0, 1, 1}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := NewSemaphore(Limits{Capacity: 3, Share: 1, Loan: 1, Reserve: 1})
				for range c.others {
					ask(t, s, "other", 1)
				}
				first := ask(t, s, "a", 1)
				for range 3 {
					defer ask(t, s, "a", 1).cancel()
				}
				want(t, s, c.others+1, 3)
				time.Sleep(c.took)
				first.end()
				want(t, s, c.others+c.holds, 3-int(c.holds))
			})
		})
	}
}

func TestAcquireNextPassesItsOwnSourcesClaims(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(Limits{Capacity: 9, Share: 2})
		first := ask(t, s, "a", 2)
		defer ask(t, s, "a", 2).cancel()
		go func() { _, _ = s.AcquireNext(t.Context(), "a", 1, nil) }()
		want(t, s, 2, 2)
		first.end()
		want(t, s, 1, 1)
	})
}

func TestOrder(t *testing.T) {
	const heavy, neighbour, stranger = "192.0.2.1", "192.0.2.200", "198.51.100.1"
	const heavy6, neighbour6, stranger6 = "2001:db8:1::/64", "2001:db8:2::/64", "3fff::/64"
	for name, c := range map[string]struct {
		user         string
		rest         time.Duration
		come, served []string
	}{
		"equals take turns": {"", 0, []string{"a", "a", "a", "b", "b", "c"}, []string{"a", "b", "c", "a", "b", "a"}},
		"the least use goes first": {
			heavy, 0, []string{heavy, neighbour, stranger}, []string{stranger, neighbour, heavy},
		},
		"in IPv6 too": {
			heavy6, 0, []string{heavy6, neighbour6, stranger6}, []string{stranger6, neighbour6, heavy6},
		},
		"use is forgotten": {heavy, 10 * halfLife, []string{heavy, stranger}, []string{heavy, stranger}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := NewSemaphore(Limits{Capacity: 1, Share: 1})
				use(t, s, c.user, time.Second)
				time.Sleep(c.rest)
				holder, served := ask(t, s, "holder", 1), []string{}
				for _, source := range c.come {
					go func() {
						release, _ := s.Acquire(t.Context(), source, 1, nil)
						served = append(served, source)
						release()
					}()
					synctest.Wait()
				}
				if holder.end(); !slices.Equal(served, c.served) {
					t.Errorf("served %v, want %v", served, c.served)
				}
			})
		})
	}
}

func TestASmallClaimGoesFirstUnlessItsSourceHasUsedMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(Limits{Capacity: 4, Share: 4})
		use(t, s, "192.0.2.1", 10*time.Second)
		holder := ask(t, s, "holder", 1)
		ask(t, s, "large", 4)
		ask(t, s, "192.0.2.1", 1)
		want(t, s, 1, 2)
		small := ask(t, s, "small", 1)
		want(t, s, 2, 2)
		small.end()
		holder.end()
		want(t, s, 4, 1)
	})
}

func TestAClaimThatIsGivenUpMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewSemaphore(Limits{Capacity: 4, Share: 4})
		ask(t, s, "holder", 1)
		large := ask(t, s, "a", 4)
		ask(t, s, "a", 2)
		want(t, s, 1, 2)
		large.cancel()
		if want(t, s, 3, 0); !errors.Is(large.err, context.Canceled) || large.release != nil {
			t.Errorf("the wait ended in %v", large.err)
		}
	})
}

func TestLimitsHoldAndEveryClaimIsServed(t *testing.T) {
	sources := rapid.SampledFrom([]string{"192.0.2.1", "192.0.2.2", "198.51.100.1", "2001:db8::/64", "console"})
	durations := rapid.SampledFrom([]time.Duration{0, time.Millisecond, 100 * time.Millisecond, SlowHold, slowMemory})
	rapid.Check(t, func(t *rapid.T) {
		l := Limits{Capacity: rapid.Int64Range(1, 12).Draw(t, "capacity")}
		l.Share = rapid.Int64Range(1, l.Capacity).Draw(t, "share")
		l.Reserve = rapid.Int64Range(0, l.Capacity-1).Draw(t, "reserve")
		rapid.SyncTest(t, func(t *rapid.T) {
			s, held, total := NewSemaphore(l), map[string]int64{}, int64(0)
			var mu sync.Mutex
			note := func(source string, size int64) {
				mu.Lock()
				defer mu.Unlock()
				held[source], total = held[source]+size, total+size
				if total > l.Capacity || size > 0 && held[source] > max(l.Share, size) {
					t.Errorf("the sources hold %v", held)
				}
			}
			var claims sync.WaitGroup
			for range rapid.IntRange(1, 40).Draw(t, "claims") {
				source, size := sources.Draw(t, "source"), rapid.Int64Range(1, l.Capacity+1).Draw(t, "size")
				hold, patience := durations.Draw(t, "hold"), 24*time.Hour
				impatient := rapid.Bool().Draw(t, "impatient")
				if impatient {
					patience = durations.Draw(t, "patience")
				}
				claims.Go(func() {
					ctx, cancel := context.WithTimeout(context.Background(), patience)
					defer cancel()
					if release, err := s.Acquire(ctx, source, size, nil); err == nil {
						size = min(size, l.Capacity-l.Reserve)
						note(source, size)
						time.Sleep(hold)
						note(source, -size)
						release()
					} else if !impatient {
						t.Errorf("%s never got %d", source, size)
					}
				})
				time.Sleep(durations.Draw(t, "gap") / 10)
			}
			if claims.Wait(); s.held != 0 || s.Waiting() != 0 || len(s.active) != 0 {
				t.Errorf("in the end %d is held, %d wait and %d are active", s.held, s.Waiting(), len(s.active))
			}
		})
	})
}
