// Package demo makes up a few weeks of traffic and sends it to a sensor on
// loopback, so that it goes through the same pipeline as the real thing. Every
// address is a documentation address, and every action harmless.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"time"
)

// Traffic is the made-up past of one sensor, which must take its time from
// [Traffic.Now] and trust loopback as a proxy.
type Traffic struct {
	// past is the time of the request being sent, or zero once the present is reached.
	past    atomic.Int64
	random  *rand.Rand
	urls    map[string]string
	client  *http.Client
	targets []Target
	err     error
}

// New returns traffic that is the same on every run, apart from its dates.
func New(targets []Target) *Traffic {
	// The transport has no proxy, so nothing can leave the machine.
	client := &http.Client{Transport: &http.Transport{}}
	return &Traffic{random: rand.New(rand.NewPCG(27952, 40217)), client: client, targets: targets}
}

// Now is the sensor's clock.
func (t *Traffic) Now() time.Time {
	if past := t.past.Load(); past != 0 {
		return time.Unix(0, past)
	}
	return time.Now()
}

// Send plays the traffic, oldest first, to the personas at these URLs.
func (t *Traffic) Send(ctx context.Context, urls map[string]string) error {
	defer t.client.CloseIdleConnections()
	defer t.past.Store(0)
	t.urls = urls

	var visits []*Visitor
	now := time.Now()
	for _, target := range append([]Target{{Campaigns: scans}}, t.targets...) {
		stolen := new(string)
		for _, c := range target.Campaigns {
			since, until := cmp.Or(c.Since, history), cmp.Or(c.Until, recently)
			for range c.Visits {
				at := now.Add(-until - time.Duration(t.random.Int64N(int64(since-until))))
				visits = append(visits, &Visitor{
					Stolen: stolen, traffic: t, ctx: ctx, play: c.Play,
					persona: target.Name, addr: t.address(c.Networks), at: at,
				})
			}
		}
	}
	slices.SortFunc(visits, func(a, b *Visitor) int { return a.at.Compare(b.at) })
	for _, v := range visits {
		if v.play(v); t.err != nil {
			return fmt.Errorf("send the made-up traffic: %w", t.err)
		}
	}
	return nil
}
