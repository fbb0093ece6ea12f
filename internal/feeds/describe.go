package feeds

import (
	"cmp"
	"fmt"

	"antlion/internal/config"
)

// A Description is the policy in force, for the operator. It is not safe to publish.
type Description struct {
	Name            string   `json:"name"`
	TLP             string   `json:"tlp"`
	Expiry          string   `json:"expiry"`
	IncludePrivate  bool     `json:"include_private"`
	BlockNamedHosts bool     `json:"block_named_hosts"`
	Allow           []string `json:"allow"`
	TrustedProxies  []string `json:"trusted_proxies"`
	Public          []string `json:"public_addresses"`
	SharedHosts     []string `json:"shared_hosts"`
}

// Describe returns the policy in force.
func (f *Feed) Describe() Description {
	r := f.view.rules
	d := Description{
		Name: r.Name, TLP: r.TLP, Expiry: r.Expiry.String(), IncludePrivate: r.IncludePrivate, BlockNamedHosts: r.BlockNamedHosts,
		Allow: hostTexts(r.Allow), TrustedProxies: []string{}, Public: hostTexts(r.Public), SharedHosts: append([]string{}, r.SharedHosts...),
	}
	if r.Expiry%day == 0 {
		d.Expiry = fmt.Sprintf("%dd", r.Expiry/day)
	}
	for _, network := range r.Proxies {
		d.TrustedProxies = append(d.TrustedProxies, network.String())
	}
	return d
}

func hostTexts(hosts []config.Host) []string {
	texts := make([]string, len(hosts))
	for i, h := range hosts {
		texts[i] = cmp.Or(h.Name, h.Network.String())
	}
	return texts
}
