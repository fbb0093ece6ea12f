package alerts

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/store/outbox"
	"antlion/internal/store/triage"
)

// Staging URLs have a quota and room in the outbox that nothing else can use.
const (
	urlsPerHour = 600
	urlOutbox   = 600
)

// fetchSchemes are those that a next stage is downloaded by.
var fetchSchemes = []string{"http", "https", "ftp", "ftps", "tftp"}

// A stagingURL is an address that an exploit names, for the operator's own fetcher.
type stagingURL struct {
	url     string
	event   *capture.Event
	payload *outbox.SightedPayload // nil if only the run names it
}

func (u stagingURL) message(Config) message {
	return message{title: "New staging URL", lines: []string{clean(u.url, maxList)}, footer: footer(u.event.Sensor, moment(u.event.Time))}
}

func isDownload(value string) bool {
	scheme, _, ok := strings.Cut(value, "://")
	return ok && slices.Contains(fetchSchemes, strings.ToLower(scheme))
}

func urlKey(url string) string { return "url:" + capture.HashOf(url).String() }

// considerURLs queues each URL that is new, whatever becomes of the exploit's own
// alert. One that is held back stays new.
func (p *pass) considerURLs(ctx context.Context, s outbox.Sighting) error {
	if !p.channel.guarded || p.isHistory(s) || p.cfg.ignores(s.Source) || p.cfg.Guard.Allowed(s.Source) {
		return nil
	}
	urls, err := p.urlsOf(ctx, s)
	if err != nil {
		return err
	}
	var e *capture.Event
	for _, u := range urls {
		key := urlKey(u.url)
		if _, known := p.known[key]; known {
			p.touch(key, s)
			continue
		}
		place, admitted := p.admitURL(capture.Visitor(s.Source))
		if !admitted {
			p.saved.Unreported.HeldURLs++
			p.saved.Unreported.touch(p.now)
			continue
		}
		if e == nil {
			if e, err = p.eventOf(ctx, s); e == nil {
				return err
			}
		}
		if u.event = e; !p.cfg.Guard.passes(e, u.url) {
			continue
		}
		p.known[key] = outbox.AlertSubject{Key: key}
		p.touch(key, s)
		p.update.ForgetBefore = p.now.Add(-forgetAfter) // there may never be a digest to do it
		if err := p.queue(u, place); err != nil {
			return err
		}
	}
	return nil
}

// urlsOf returns the URLs of a sighting's payloads, and then those that only its run names.
func (p *pass) urlsOf(ctx context.Context, s outbox.Sighting) (all []stagingURL, err error) {
	for _, payload := range s.Payloads {
		unheeded := s.Run.Severity == capture.SeverityNone && taxonomy.ProseAlone(payload.Techniques)
		if unheeded && !payload.RuledExploit || !slices.ContainsFunc(payload.Indicators, isDownload) {
			continue
		}
		urls, err := p.fetchable(ctx, payload.Hash, func() ([]string, error) {
			return p.outbox.WholeIndicators(ctx, payload.Hash)
		})
		if err != nil {
			return nil, err
		}
		for _, url := range urls {
			all = append(all, stagingURL{url: url, payload: payload})
		}
	}
	ran := taxonomy.Shareable(s.Run).Indicators
	if s.Run.Severity == capture.SeverityNone || len(ran) == 0 {
		return all, nil
	}
	name := capture.HashOf(fmt.Sprintf("run %q", ran))
	urls, err := p.fetchable(ctx, name, func() ([]string, error) { return ran, nil })
	for _, url := range urls {
		if !slices.ContainsFunc(all, func(u stagingURL) bool { return u.url == url }) {
			all = append(all, stagingURL{url: url})
		}
	}
	return all, err
}

// fetchable returns those of some indicators that may go to a fetcher, and adds to p.known those already sent.
// Reading them once a pass, by a name for them all, makes a flood of one exploit many times cheaper.
func (p *pass) fetchable(ctx context.Context, name capture.Hash, read func() ([]string, error)) ([]string, error) {
	if urls, done := p.urls[name]; done {
		return urls, nil
	}
	values, err := read()
	if err != nil {
		return nil, err
	}
	var urls, keys []string
	for _, value := range values {
		if !isDownload(value) || !p.cfg.Guard.Fetchable(value) || p.cfg.Guard.Text(value) != value {
			continue
		}
		harmless, err := p.onHarmlessHost(ctx, value)
		if err != nil {
			return nil, err
		}
		if !harmless {
			urls, keys = append(urls, value), append(keys, urlKey(value))
		}
	}
	sent, err := p.outbox.Subjects(ctx, p.channel.key, keys)
	maps.Copy(p.known, sent)
	p.urls[name] = urls
	return urls, err
}

func (p *pass) onHarmlessHost(ctx context.Context, url string) (bool, error) {
	addr, _ := netip.ParseAddr(indicator.Host(url))
	if !addr.IsValid() {
		return false, nil
	}
	rulings, err := p.triage.Rulings(ctx, []netip.Addr{addr}, nil)
	return rulings.Sources[addr] == triage.RuledHarmless, err
}

// admitURL ranks a URL before every alert, and a newcomer's before a flooding visitor's.
func (p *pass) admitURL(visitor string) (place outbox.Outgoing, ok bool) {
	if !roomFor(visitor, p.update.Progress.Staged, urlOutbox) {
		return place, false
	}
	had, ok := p.saved.URLs.take(visitor, urlsPerHour, p.now)
	return outbox.Outgoing{Rank: had - urlsPerHour - reservedPerHour, StagedBy: visitor}, ok
}
