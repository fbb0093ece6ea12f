package format

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"antlion/internal/query"
	"antlion/internal/redact"
	"antlion/internal/text/inert"
)

const reportGuide = `
Files
  timeline.csv    Each request, with its time and ports. The source port is empty if a proxy hid it.
  sources.csv     The sending addresses, by network.
  indicators.csv  The exploits' SHA-256 hashes, and what they name, defanged. The sender
                  chose those names, so their owners may have no part in this.
  requests/       The requests as they arrived. They are not defanged: do not run or open what they hold.
  SHA256SUMS      Check the other files with: sha256sum -c SHA256SUMS

` + redact.Placeholder + ` stands for a name, address or key of the receiving system, or a key that the sender
offered. Lengths in headers are those from before redaction.
`

func (r *report) writeSummary(to io.Writer) error {
	w := bufio.NewWriter(to)
	fmt.Fprintf(w, "Evidence of requests to a honeypot\n\nFrom:     %s\nSharing:  TLP:%s\nMade:     %s\nSearch:   %s\n\n",
		inert.Line(r.Feed.Name), strings.ToUpper(r.Feed.TLP), reportTime(r.pack.made), inert.Defang(inert.Line(r.search())))
	if r.all.events == 0 {
		fmt.Fprintln(w, "There are no requests to report.")
	} else {
		fmt.Fprintf(w, "Requests: %d\nExploits: %d\nFirst:    %s\nLast:     %s\n\n", r.all.events, r.exploits, reportTime(r.all.first), reportTime(r.all.last))
		fmt.Fprint(w, "All times are UTC. Each request came over an established TCP connection. Nothing in them was run.\n\nSources by network\n")
	}
	network := ""
	for _, addr := range r.byNetwork() {
		s, name := r.sources[addr], "Unknown network"
		if s.geo.ASN != 0 {
			name = fmt.Sprintf("AS%d %s", s.geo.ASN, inert.Line(s.geo.Org))
		}
		if name != network {
			network = name
			fmt.Fprintf(w, "  %s\n", name)
		}
		fmt.Fprintf(w, "    %s  requests: %d, exploits: %d, %s to %s\n", inert.Defang(addr.String()), s.events, s.exploits, reportTime(s.first), reportTime(s.last))
	}
	for _, left := range []struct {
		count int
		what  string
	}{
		{r.exempt, "Requests left out because their sources are known to be harmless"},
		{r.withheld, "Requests whose head or body is withheld, as it may identify the receiving system"},
		{r.overSize, fmt.Sprintf("Requests that are only in the timeline, past the limit of %d MiB", maxReportBytes>>20)},
		{r.unlisted, fmt.Sprintf("Sightings of indicators that are not listed, past the limit of %d", maxReportIndicators)},
	} {
		if left.count > 0 {
			fmt.Fprintf(w, "\n%s: %d\n", left.what, left.count)
		}
	}
	fmt.Fprint(w, reportGuide)
	return w.Flush()
}

// search is the query as it may be shown. One for a credential holds a key that a visitor offered.
func (r *report) search() string {
	if strings.Contains(strings.ToLower(r.Search), string(query.Credential)+":") {
		return redact.Placeholder
	}
	return r.Feed.Redactor.Safe(r.Search)
}
