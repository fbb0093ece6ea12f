package format

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

// A reportTally counts events, which come in order of time.
type reportTally struct {
	events      int
	first, last time.Time
	lastSeq     int64
}

func (t *reportTally) add(e *capture.Event) {
	if t.events == 0 {
		t.first = e.Time
	} else if t.lastSeq == e.Seq {
		return
	}
	t.events, t.last, t.lastSeq = t.events+1, e.Time, e.Seq
}

func (t *reportTally) cells() []string {
	return []string{strconv.Itoa(t.events), reportTime(t.first), reportTime(t.last)}
}

func reportTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

type reportSource struct {
	reportTally
	geo      geo.Location
	exploits int
}

// A timelineEntry is what a report makes of an event.
type timelineEntry struct {
	exploit           bool
	techniques        []string
	payloads          []capture.Hash
	line, file, state string
}

var timelineColumns = []string{
	"time_utc", "source_ip", "source_port", "destination_port", "protocol", "service", "request", "status",
	"exploit", "cves", "techniques", "used_stolen_key", "payload_sha256", "event_id", "file", "file_state",
	"activity", "signatures",
}

func (r *report) addToTables(e *capture.Event, entry timelineEntry) {
	addr := e.Source.Addr()
	source := cmp.Or(r.sources[addr], &reportSource{})
	r.sources[addr], source.geo = source, e.Geo
	source.add(e)
	r.all.add(e)
	var cves []string
	if entry.exploit {
		source.exploits++
		r.exploits++
		cves = e.CVEs
	}
	entry.techniques = append(entry.techniques, view.Names(e.Findings)...)
	slices.Sort(entry.techniques)
	r.timeline = append(r.timeline, []string{
		reportTime(e.Time), addr.String(), unlessZero(int(e.Source.Port())), unlessZero(int(e.Local.Port())), "tcp", e.Persona,
		entry.line, unlessZero(e.Status), strconv.FormatBool(entry.exploit), strings.Join(cves, " "),
		strings.Join(slices.Compact(entry.techniques), " "), strconv.FormatBool(len(e.TokensUsed) > 0),
		strings.Trim(fmt.Sprint(entry.payloads), "[]"), e.ID.String(), entry.file, entry.state,
		string(e.Activity), strings.Join(view.SignatureNames(e), " "),
	})
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func (r *report) finish() error {
	var sources, indicators [][]string
	for _, addr := range r.byNetwork() {
		s := r.sources[addr]
		sources = append(sources, append([]string{unlessZero(int(s.geo.ASN)), s.geo.Org, s.geo.Country, addr.String(), strconv.Itoa(s.exploits)}, s.cells()...))
	}
	for _, value := range slices.Sorted(maps.Keys(r.indicators)) {
		indicators = append(indicators, append([]string{inert.Defang(value)}, r.indicators[value].cells()...))
	}
	if err := r.addTable("timeline.csv", timelineColumns, r.timeline); err != nil {
		return err
	}
	if err := r.addTable("sources.csv", []string{"asn", "network", "country", "source_ip", "exploits", "events", "first_seen", "last_seen"}, sources); err != nil {
		return err
	}
	if err := r.addTable("indicators.csv", []string{"indicator", "events", "first_seen", "last_seen"}, indicators); err != nil {
		return err
	}
	if err := r.pack.add("README.txt", r.writeSummary); err != nil {
		return err
	}
	return r.pack.close()
}

func (r *report) byNetwork() []netip.Addr {
	return slices.SortedFunc(maps.Keys(r.sources), func(a, b netip.Addr) int {
		return cmp.Or(cmp.Compare(r.sources[a].geo.ASN, r.sources[b].geo.ASN), a.Compare(b))
	})
}

func (r *report) addTable(name string, columns []string, rows [][]string) error {
	return r.pack.add(name, func(w io.Writer) error {
		for _, row := range append([][]string{columns}, rows...) {
			if err := writeRow(w, row...); err != nil {
				return err
			}
		}
		return nil
	})
}
