package revise_test

import (
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/revise"
	"antlion/internal/testkit/storetest"
)

func TestLocateFillsOnlyWhatIsMissing(t *testing.T) {
	s := storetest.New(t)
	save := func(addr netip.Addr, at geo.Location) {
		source := netip.AddrPortFrom(addr, 40000)
		event := capture.Event{ID: uuid.New(), Time: time.Now(), Source: source, Peer: source, Local: source, Geo: at,
			Head: []byte("GET /")}
		if err := s.SaveEvent(t.Context(), &event); err != nil {
			t.Error(err)
		}
	}

	today := geo.Location{Country: "SE", City: "Lund", Latitude: 55.7, Longitude: 13.2, ASN: 64500, Org: "New"}
	unknown := netip.MustParseAddr("192.0.2.99")
	lookup := func(addr netip.Addr) geo.Location {
		if addr == unknown {
			return geo.Location{}
		}
		return today
	}
	cases := []struct {
		addr          string
		before, after geo.Location
	}{
		{"192.0.2.1", geo.Location{}, today},
		{"192.0.2.2", geo.Location{Country: "NO"}, geo.Location{Country: "NO", ASN: 64500, Org: "New"}},
		{"192.0.2.3", geo.Location{ASN: 64511}, geo.Location{Country: "SE", City: "Lund", Latitude: 55.7,
			Longitude: 13.2, ASN: 64511}},
		{"192.0.2.4", geo.Location{Country: "NO", ASN: 64511}, geo.Location{Country: "NO", ASN: 64511}},
		{unknown.String(), geo.Location{}, geo.Location{}},
	}
	want := map[netip.Addr]geo.Location{}
	for _, tc := range cases {
		save(netip.MustParseAddr(tc.addr), tc.before)
		want[netip.MustParseAddr(tc.addr)] = tc.after
	}
	var savers sync.WaitGroup
	for addr, n := netip.MustParseAddr("2001:db8::1"), 0; n < revise.LocateBatch; addr, n = addr.Next(), n+1 {
		savers.Go(func() { save(addr, geo.Location{}) })
		want[addr] = today
	}
	savers.Wait()

	for _, wantCount := range []int{revise.LocateBatch + 3, 0} {
		if count, err := s.Revise.Locate(t.Context(), lookup); err != nil || count != wantCount {
			t.Fatalf("Locate = %d, %v, want %d", count, err, wantCount)
		}
	}
	// An event saved without a location must not borrow the row just filled in.
	save(netip.MustParseAddr(cases[0].addr), geo.Location{})

	events, err := s.EventsAfter(t.Context(), 0, 2*len(want))
	if err != nil || len(events) != len(want)+1 {
		t.Fatalf("read %d events, %v", len(events), err)
	}
	for _, event := range events[:len(want)] {
		if addr := event.Source.Addr(); event.Geo != want[addr] {
			t.Errorf("%v is at %+v, want %+v", addr, event.Geo, want[addr])
		}
	}
	if late := events[len(want)]; late.Geo != (geo.Location{}) {
		t.Errorf("the last event is at %+v, want nowhere", late.Geo)
	}
}
