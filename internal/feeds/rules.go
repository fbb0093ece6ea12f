package feeds

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"antlion/internal/classify/indicator"
	"antlion/internal/config"
)

const (
	day = 24 * time.Hour
	// A hash never passes to someone innocent, as an address does, so it is listed for at least this long.
	minPayloadLifetime = 90 * day
)

// rules are the settings that decide what is published.
type rules struct {
	Name, TLP, Sensor               string
	Expiry                          time.Duration
	Proxies                         []netip.Prefix
	Allow, Public                   []config.Host
	SharedHosts                     []string
	IncludePrivate, BlockNamedHosts bool
	// These are only for the redactor, so that an export hides what the sensor would.
	OwnHosts, Keys, Apps, Models []string
}

var defaultRules = rules{Name: "Antlion", TLP: "green", Expiry: 7 * day}

func rulesOf(s config.Settings) rules {
	f := s.Feeds
	return rules{
		Name: f.Name, TLP: f.TLP, Sensor: s.Name, Expiry: f.Expiry, Proxies: s.TrustedProxies, Allow: f.Allow, Public: f.Public,
		SharedHosts: f.SharedHosts, IncludePrivate: f.IncludePrivate, BlockNamedHosts: f.BlockNamedHosts,
		OwnHosts: ownHosts(s), Keys: s.Decoys.Keys, Apps: s.Decoys.Apps, Models: s.Decoys.Models,
	}
}

func ownHosts(s config.Settings) (hosts []string) {
	for _, address := range append([]string{s.Bind, s.Console.Addr, s.Feeds.Addr, s.Alerts.ConsoleURL}, s.Console.Hosts...) {
		if host := indicator.Hostname(address); host != "" {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// into completes settings with what a redactor needs of the rules.
func (r rules) into(s config.Settings) config.Settings {
	s.Name, s.TrustedProxies, s.Feeds.Public, s.Feeds.Name = r.Sensor, r.Proxies, r.Public, r.Name
	s.Console.Hosts, s.Decoys.Keys, s.Decoys.Apps, s.Decoys.Models = r.OwnHosts, r.Keys, r.Apps, r.Models
	return s
}

func (r rules) with(more rules) rules {
	return rules{
		Name: cmp.Or(more.Name, r.Name), TLP: cmp.Or(more.TLP, r.TLP), Sensor: cmp.Or(r.Sensor, more.Sensor), Expiry: cmp.Or(more.Expiry, r.Expiry),
		Proxies: union(r.Proxies, more.Proxies), Allow: union(r.Allow, more.Allow), Public: union(r.Public, more.Public),
		SharedHosts:    union(r.SharedHosts, more.SharedHosts),
		IncludePrivate: r.IncludePrivate || more.IncludePrivate, BlockNamedHosts: r.BlockNamedHosts || more.BlockNamedHosts,
		OwnHosts: union(r.OwnHosts, more.OwnHosts), Keys: union(r.Keys, more.Keys), Apps: union(r.Apps, more.Apps), Models: union(r.Models, more.Models),
	}
}

func union[T comparable](a, b []T) []T {
	return append(slices.Clone(a), slices.DeleteFunc(slices.Clone(b), func(item T) bool { return slices.Contains(a, item) })...)
}

// judgesAs reports whether two sets of rules make the same of the same evidence.
func (r rules) judgesAs(other rules) bool {
	return r.Expiry == other.Expiry && slices.Equal(r.Proxies, other.Proxies) && slices.Equal(r.Allow, other.Allow) &&
		slices.Equal(r.Public, other.Public) && slices.Equal(r.SharedHosts, other.SharedHosts)
}

func (r rules) lifetime(role Role) time.Duration {
	if role == Payload {
		return max(r.Expiry, minPayloadLifetime)
	}
	return r.Expiry
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:12])
}
