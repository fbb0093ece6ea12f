package redact

import (
	"net"
	"net/url"
	"slices"

	"antlion/internal/classify/indicator"
	"antlion/internal/config"
	"antlion/internal/sensor/decoycert"
	"antlion/internal/store/sensors"
)

// Own lists what would unmask the install that has this secret and these settings.
// A sensor tells its collector, and the list does not reveal the secret.
func (c Config) Own(secret []byte, settings config.Settings) (own sensors.SensorSecrets) {
	hosts := append([]string{settings.Bind}, settings.Console.Hosts...)
	for _, listener := range []string{settings.Console.Addr, settings.Feeds.Addr} {
		if host, _, err := net.SplitHostPort(listener); err == nil {
			hosts = append(hosts, host)
		}
	}
	if console, err := url.Parse(settings.Alerts.ConsoleURL); err == nil {
		hosts = append(hosts, console.Hostname())
	}
	for _, host := range hosts {
		own.Hosts = append(own.Hosts, indicator.Hostname(host))
	}
	for _, public := range settings.Feeds.Public {
		own.Hosts = append(own.Hosts, indicator.Hostname(public.Name))
		if public.Network.IsValid() {
			own.Hosts = append(own.Hosts, public.Network.String())
		}
	}
	own.Keys = slices.Concat([]string{decoycert.Name(secret)}, settings.Decoys.Keys,
		c.Identifiers(secret, settings.Decoys))
	for _, token := range settings.Honeytokens {
		own.Keys = append(own.Keys, token)
	}
	for _, proxy := range settings.TrustedProxies {
		own.Proxies = append(own.Proxies, proxy.String())
	}
	return sensors.SensorSecrets{Hosts: tidy(own.Hosts), Keys: tidy(own.Keys), Proxies: tidy(own.Proxies)}
}

func tidy(list []string) []string {
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(s string) bool { return s == "" })
}
