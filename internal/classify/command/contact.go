package command

import (
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
)

// A contact is one outbound connection. It starts as a callback, and becomes a
// download or a reverse shell by what is done with the reply.
type contact struct {
	intent string
	socket bool // a bare connection, not a request
	sends  bool // it is there to carry data out, so a saved reply is only a receipt
}

func (r *reader) contact(address string, socket bool) *contact {
	c := &contact{intent: taxonomy.Callback, socket: socket}
	r.contacts = append(r.contacts, c)
	r.address(address)
	return c
}

func (r *reader) reply(c *contact) text { return r.mark(unknown{from: c}) }

func (r *reader) send(c *contact, content text) {
	if r.origin(content.s).session {
		c.intent = taxonomy.ReverseShell
	}
}

// address notes an address. A shell expansion in a URL's path or query stays as
// written if it has no blanks, since it shows what is being sent.
func (r *reader) address(address string) {
	if len(r.indicators) == indicator.MaxFound {
		r.Partial = true
		return
	}
	if shown := r.show(address); isKnown(shown) && !strings.ContainsAny(shown, " \t\n") && isKnown(indicator.Hostname(address)) {
		address = shown
	}
	if certain := Address(address); certain != "" {
		r.indicate(certain)
	}
}

// Address returns the indicator for something that a program would connect to:
// the URL, or else the host without its port, or "" if it is neither. Of an
// address with ‹unknown› parts it keeps the URL before the first, or if the
// host is affected, the domain after the last.
func Address(address string) string {
	address = strings.TrimSpace(address)
	if scheme, after, ok := strings.Cut(address, markerClose+"://"); ok && !strings.Contains(scheme, "/") {
		address = after
	}
	host := indicator.Hostname(address)
	known, _, _ := strings.Cut(address, markerOpen)
	if at := strings.LastIndex(host, markerClose); at >= 0 {
		tail := host[at+len(markerClose):]
		if tail == "" && strings.Count(host, markerOpen) == 1 && indicator.Host(known) != "" {
			return Address(known) // an unknown path straight after the host
		}
		if _, host, _ = strings.Cut(tail, "."); indicator.Kind(host) != indicator.Domain {
			return ""
		}
		return host
	}
	known, _, _ = strings.Cut(known, markerClose)
	known = strings.TrimSuffix(known[:min(len(known), indicator.MaxLength)], ":")
	if indicator.Kind(known) == indicator.URL && indicator.Hostname(known) == host {
		return known
	}
	switch host, _, _ = strings.Cut(host, markerOpen); indicator.Kind(host) {
	case indicator.Domain, indicator.IPv4, indicator.IPv6:
		return strings.TrimSuffix(host, ".")
	}
	return ""
}

// socketHost reads Bash's /dev/tcp/HOST/PORT.
func socketHost(name string) (string, bool) {
	if !hasAnyPrefix(name, "/dev/tcp/", "/dev/udp/") {
		return "", false
	}
	host, _, _ := strings.Cut(name[len("/dev/tcp/"):], "/")
	return host, true
}
