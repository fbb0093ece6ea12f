package indicator

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// callbackServices hand out throwaway names or paths and report who visits them.
var callbackServices = strings.Fields(`
	oast.pro oast.live oast.site oast.online oast.fun oast.me interact.sh interactsh.com
	burpcollaborator.net oastify.com
	dnslog.cn dnslog.link dnslog.pw dnslog.ink dnslog.store ceye.io eyes.sh dnsbin.zhack.ca
	canarytokens.com canarytokens.org canarytokens.net
	webhook.site dnshook.site emailhook.site
	requestbin.com requestbin.net requestb.in requestcatcher.com requestrepo.com
	pipedream.net beeceptor.com hookbin.com hookb.in postb.in mockbin.org mockbin.io
	r87.me bxss.me xss.ht`)

// CallbackService returns the domain of the out-of-band testing service that
// the host of value belongs to, or "".
func CallbackService(value string) string {
	for host := Host(value); host != ""; _, host, _ = strings.Cut(host, ".") {
		if slices.Contains(callbackServices, host) {
			return host
		}
	}
	return ""
}

// Key returns the identity under which an indicator is new or known: the host
// of a URL, a callback service's own domain for all its subdomains, and a
// domain without its random labels. A value that is no indicator is its own key.
func Key(value string) string {
	if service := CallbackService(value); service != "" {
		return service
	}
	if host := Host(value); isDomain(host) {
		return withoutRandomLabels(host)
	} else if host != "" {
		return host
	}
	if kind := Kind(value); kind == SSHKey {
		return strings.Join(strings.Fields(value)[:2], " ")
	} else if kind == Ethereum || kind == Bitcoin && isSegwit(value) {
		return strings.ToLower(value)
	}
	return value
}

// withoutRandomLabels keeps what follows the last random label. It never cuts
// into the registered domain, which under a hosting suffix is the customer's.
func withoutRandomLabels(host string) string {
	registered, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return host
	}
	labels := strings.Split(host, ".")
	for i := len(labels) - strings.Count(registered, ".") - 2; i >= 0; i-- {
		if looksRandom(labels[i]) {
			return strings.Join(labels[i+1:], ".")
		}
	}
	return host
}

// looksRandom tells a token from a name that somebody chose, such as "cdn2" or "web01-staging".
func looksRandom(label string) bool {
	const shortestToken, longestWord, longestCluster = 6, 24, 6
	for part := range strings.SplitSeq(label, "-") {
		if len(part) < shortestToken {
			continue
		}
		switches, cluster := texture(part)
		if len(part) > longestWord || switches >= 3 || cluster > longestCluster || len(part) >= 8 && only(part, isHex) {
			return true
		}
	}
	return false
}

// texture counts the changes between letters and digits, and the longest run without a vowel.
func texture(s string) (switches, cluster int) {
	run := 0
	for i, r := range s {
		if i > 0 && isDigit(r) != isDigit(rune(s[i-1])) {
			switches++
		}
		if run++; strings.ContainsRune("aeiouy", r) {
			run = 0
		}
		cluster = max(cluster, run)
	}
	return switches, cluster
}
