package taxonomy

import (
	"net/netip"
	"slices"

	"antlion/capture"
	"antlion/internal/classify/indicator"
)

// Shareable returns what may be told to others of a run. One that stole a secret can have put it
// in any command, URL or host name, in any encoding, so it keeps only the addresses that it contacted.
func Shareable(r capture.Run) capture.Run {
	if !slices.Contains(r.Intents, CredentialTheft) {
		return r
	}
	safe := capture.Run{Severity: r.Severity, Intents: r.Intents}
	for _, value := range r.Indicators {
		host := indicator.Host(value)
		if _, err := netip.ParseAddr(host); err == nil && !slices.Contains(safe.Indicators, host) {
			safe.Indicators = append(safe.Indicators, host)
		}
	}
	return safe
}
