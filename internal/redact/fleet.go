package redact

import (
	"context"
	"net/netip"
	"slices"

	"antlion/internal/store/sensors"
)

// maxOddTokens bounds the honeytokens of a fleet, or of visitors' choosing, that no mint could have made,
// since each is looked for in every text. The planted ones also come among their sensor's keys.
const maxOddTokens = 256

// fleet is what other sensors have asked to be kept out of the feeds.
type fleet struct {
	version string
	secrets secrets
	proxies []netip.Prefix
}

func (f *fleet) reload(ctx context.Context, store *sensors.Store) error {
	version, err := store.SecretsVersion(ctx)
	if err != nil || version == f.version {
		return err
	}
	asked, err := store.Secrets(ctx)
	if err != nil {
		return err
	}
	*f = fleet{version: version}
	for sensor, secrets := range asked {
		claims := Vet(secrets)
		claims.addTo(&f.secrets)
		f.secrets.addSensor(sensor)
		f.proxies = append(f.proxies, claims.proxies...)
	}
	return nil
}

// AnyProxy reports whether test holds for the network of a trusted proxy of another sensor.
func (r *Redactor) AnyProxy(test func(netip.Prefix) bool) bool {
	r.install.mu.RLock()
	defer r.install.mu.RUnlock()
	return slices.ContainsFunc(r.install.fleet.proxies, test)
}
