package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/redact"
	"antlion/internal/store/triage"
	"antlion/internal/text/inert"
)

const (
	// maxReportEvents bounds memory, since a zip's directory is held until its end.
	maxReportEvents = 20_000
	// Past these two, the summary says how much was left out.
	maxReportBytes      = 256 << 20
	maxReportIndicators = 5_000
	// maxReportLine is how many characters of a request line the timeline shows.
	maxReportLine = 200
)

// The reasons for which a report is refused. Nothing has been written by then.
var (
	ErrReportNeedsQuery = errors.New(`a report needs a query that says what it is about, such as "ip:203.0.113.7"`)
	ErrReportTooLarge   = fmt.Errorf("a report holds at most %d events: narrow the query, for example by time", maxReportEvents)
)

// A report gathers the tables of an evidence pack while its requests are written.
type report struct {
	Export
	pack       *pack
	timeline   [][]string
	sources    map[netip.Addr]*reportSource
	indicators map[string]*reportTally
	all        reportTally

	exploits, rawBytes int
	// These count what was left out.
	exempt, withheld, overSize, unlisted int
}

func writeReport(ctx context.Context, e Export, w io.Writer) error {
	if e.Query == nil {
		return ErrReportNeedsQuery
	}
	r := &report{Export: e, sources: map[netip.Addr]*reportSource{}, indicators: map[string]*reportTally{}}
	ids, err := r.choose(ctx)
	if err != nil {
		return err
	}
	r.pack = newPack(w, e.Feed.Now())
	for _, id := range ids {
		event, err := e.Feed.Store.Event(ctx, id.String())
		if err == nil {
			err = r.add(ctx, event)
		}
		if err != nil {
			return fmt.Errorf("report event %s: %w", id, err)
		}
		e.Progress()
	}
	return r.finish()
}

// choose returns the matching events, oldest first, without those of sources that must not be accused.
func (r *report) choose(ctx context.Context) (ids []uuid.UUID, err error) {
	if err := r.Feed.Redactor.Reload(ctx); err != nil {
		return nil, err
	}
	exempt := map[netip.Addr]bool{} // saves a query for each event, and most events share a source
	for event, err := range r.Feed.Store.Events(ctx, r.Query, 0) {
		if err != nil {
			return nil, err
		}
		addr := event.Source.Addr()
		if _, known := exempt[addr]; !known {
			if len(exempt) == maxReportEvents {
				clear(exempt)
			}
			if exempt[addr], err = r.isExempt(ctx, addr.String()); err != nil {
				return nil, err
			}
		}
		if exempt[addr] {
			r.exempt++
		} else if ids = append(ids, event.ID); len(ids) > maxReportEvents {
			return nil, ErrReportTooLarge
		}
	}
	slices.Reverse(ids)
	// An event that arrived meanwhile may have brought a new listener.
	return ids, r.Feed.Redactor.Reload(ctx)
}

// isExempt reports whether a name or address is the sensor's own, allowed, a trusted proxy or ruled harmless.
func (r *report) isExempt(ctx context.Context, host string) (bool, error) {
	if r.Feed.Exempts(host) || r.Feed.Redactor.Reveals(host) {
		return true, nil
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		rulings, err := r.Feed.Triage.Rulings(ctx, []netip.Addr{addr}, nil)
		return rulings.Sources[addr] == triage.RuledHarmless, err
	}
	return false, nil
}

func (r *report) add(ctx context.Context, e *capture.Event) error {
	request, err := r.Feed.Redactor.Request(ctx, e)
	if err != nil {
		return err
	}
	r.Search = request.Redactor.Safe(r.Search) // the summary shows it
	var hashes []capture.Hash
	for _, p := range request.Payloads {
		hashes = append(hashes, p.Hash)
	}
	rulings, err := r.Feed.Triage.Rulings(ctx, []netip.Addr{e.Source.Addr()}, hashes)
	if err != nil {
		return err
	}
	ruled, _ := triage.Apply(e, rulings.Sources[e.Source.Addr()], rulings.Payloads)
	var techniques, indicators []string
	for i, p := range request.Payloads {
		if a := p.Analysis; ruled.Submissions[i].Payload.Analysis.Verdict == capture.Exploit {
			techniques = append(techniques, a.Techniques...)
			indicators = append(append(indicators, p.Hash.String()), a.Indicators...)
		}
	}
	if ruled.Run.Severity > capture.SeverityNone {
		indicators = append(indicators, request.RunIndicators...)
	}
	if err := r.addIndicators(ctx, e, indicators); err != nil {
		return err
	}
	file, state, err := r.addRequest(e, request)
	if err != nil {
		return err
	}
	exploit := ruled.Verdict == capture.Exploit
	r.addToTables(e, timelineEntry{exploit, techniques, hashes, requestLine(request), file, state})
	return nil
}

func (r *report) addIndicators(ctx context.Context, e *capture.Event, values []string) error {
	for _, value := range values {
		if r.indicators[value] == nil {
			if exempt, err := r.isExempt(ctx, indicator.Host(value)); err != nil {
				return err
			} else if exempt {
				continue
			}
			if len(r.indicators) == maxReportIndicators {
				r.unlisted++
				continue
			}
			r.indicators[value] = &reportTally{}
		}
		r.indicators[value].add(e)
	}
	return nil
}

// addRequest writes what may be published of a request. It returns the file's name, if there is one, and how whole it is.
func (r *report) addRequest(e *capture.Event, request redact.Request) (name, state string, err error) {
	if request.HeadState == redact.Withheld || request.BodyState == redact.Withheld {
		r.withheld++
	}
	state = fmt.Sprintf("head %s, body %s", request.HeadState, request.BodyState)
	if e.Truncated {
		state += ", cut short"
	}
	size := len(request.Head) + len(request.Body)
	if size == 0 {
		return "", state, nil
	}
	if r.rawBytes+size > maxReportBytes {
		r.overSize++
		return "", "left out for size", nil
	}
	r.rawBytes += size
	name = "requests/" + e.ID.String() + ".txt"
	return name, state, r.pack.add(name, func(w io.Writer) error {
		_, err := io.WriteString(w, request.Head+request.Body)
		return err
	})
}

// requestLine comes from the redacted head, so that the timeline shows nothing more than it does.
func requestLine(request redact.Request) string {
	line, _, _ := strings.Cut(strings.TrimSpace(request.Head), "\n")
	return strings.Clone(inert.Defang(inert.Clip(strings.TrimSpace(line), maxReportLine)))
}
