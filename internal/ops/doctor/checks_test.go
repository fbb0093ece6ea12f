package doctor

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"antlion/internal/store/retention"
)

func TestBindSaysWhenIPv6IsLeftOut(t *testing.T) {
	for addr, leftOut := range map[string]bool{"0.0.0.0:1": true, "[::ffff:0.0.0.0]:1": true, "[::]:1": false} {
		if c := checkBind([]Port{{Addr: netip.MustParseAddrPort(addr)}}); c.Status != OK || strings.Contains(c.Detail, "not on IPv6") != leftOut {
			t.Errorf("%s: %+v", addr, c)
		}
	}
}

func TestThresholds(t *testing.T) {
	now := time.Now()
	disk := func(used, free, budget int64) Check {
		return checkDisk(retention.Vitals{DatabaseBytes: used * mebibyte, FreeBytes: free * mebibyte}, budget*mebibyte)
	}
	bind := func(addr string) Check { return checkBind([]Port{{Addr: netip.MustParseAddrPort(addr)}}) }
	for want, checks := range map[Status][]Check{
		OK: {disk(1000, 100, 1000), checkGeoIP(now.Add(-59*day), now), bind("[::]:1"), bind("203.0.113.1:1"), checkSources(netip.Addr{})},
		Warn: {disk(1, 500, 1000), disk(1200, 500, 1000), disk(1, 500, 0), checkGeoIP(now.Add(-61*day), now), checkGeoIP(time.Time{}, now),
			bind("[::1]:1"), bind("10.0.0.1:1"), checkSources(netip.MustParseAddr("172.17.0.1"))},
		Fail: {disk(1, 63, 10)},
	} {
		for _, c := range checks {
			if c.Status != want || (c.Fix == "") != (want == OK) {
				t.Errorf("want %s, got %+v", want, c)
			}
		}
	}
}
