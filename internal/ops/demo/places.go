package demo

import (
	"net/netip"

	"antlion/capture/geo"
)

// networks are made up, with the AS numbers that are reserved for documentation.
var networks = []struct {
	prefix string
	geo.Location
}{
	{"192.0.2.0/26", geo.Location{Country: "US", City: "Ashburn", Latitude: 39, Longitude: -77.5, ASN: 64496, Org: "Example Cloud"}},
	{"192.0.2.64/26", geo.Location{Country: "NL", City: "Amsterdam", Latitude: 52.4, Longitude: 4.9, ASN: 64497, Org: "Example Hosting"}},
	{"192.0.2.128/26", geo.Location{Country: "DE", City: "Frankfurt", Latitude: 50.1, Longitude: 8.7, ASN: 64498, Org: "Example Servers"}},
	{"192.0.2.192/26", geo.Location{Country: "SG", City: "Singapore", Latitude: 1.3, Longitude: 103.8, ASN: 64499, Org: "Example VPS"}},
	{"198.51.100.0/26", geo.Location{Country: "BR", City: "São Paulo", Latitude: -23.5, Longitude: -46.6, ASN: 64500, Org: "Example Broadband"}},
	{"198.51.100.64/26", geo.Location{Country: "SE", City: "Linköping", Latitude: 58.4, Longitude: 15.6, ASN: 64501, Org: "Example University"}},
	{"198.51.100.128/26", geo.Location{Country: "IN", City: "Mumbai", Latitude: 19.1, Longitude: 72.9, ASN: 64502, Org: "Example Telecom"}},
	{"198.51.100.192/26", geo.Location{Country: "AU", City: "Sydney", Latitude: -33.9, Longitude: 151.2, ASN: 64503, Org: "Example Transit"}},
	{"203.0.113.0/26", geo.Location{Country: "ZA", City: "Cape Town", Latitude: -33.9, Longitude: 18.4, ASN: 64504, Org: "Example Mobile"}},
	{"2001:db8::/64", geo.Location{Country: "JP", City: "Tokyo", Latitude: 35.7, Longitude: 139.7, ASN: 64505, Org: "Example Fibre"}},
}

// Locate stands in for the GeoIP files, which know no documentation address.
func Locate(addr netip.Addr) geo.Location {
	for _, n := range networks {
		if netip.MustParsePrefix(n.prefix).Contains(addr) {
			return n.Location
		}
	}
	return geo.Location{}
}

// address picks a host in one of the first count networks, the early ones more often.
func (t *Traffic) address(count int) netip.Addr {
	const hostsPerNetwork = 12
	addr := netip.MustParsePrefix(networks[min(t.random.IntN(count), t.random.IntN(count+count/2))].prefix).Addr()
	for range 1 + t.random.IntN(hostsPerNetwork) {
		addr = addr.Next()
	}
	return addr
}
