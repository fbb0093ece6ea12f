package alerts

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/indicator"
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
	payload *outbox.SightedPayload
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
	var e *capture.Event
	for _, payload := range s.Payloads {
		urls, err := p.urlsOf(ctx, payload)
		if err != nil {
			return err
		}
		for _, url := range urls {
			key := urlKey(url)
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
			if !p.cfg.Guard.passes(e, url) {
				continue
			}
			p.known[key] = outbox.AlertSubject{Key: key}
			p.touch(key, s)
			p.update.ForgetBefore = p.now.Add(-forgetAfter) // there may never be a digest to do it
			if err := p.queue(stagingURL{url, e, payload}, place); err != nil {
				return err
			}
		}
	}
	return nil
}

// urlsOf returns the URLs of a payload that may go to a fetcher, and adds to p.known those already sent.
// Reading them once a pass makes a flood of one exploit many times cheaper.
func (p *pass) urlsOf(ctx context.Context, payload *outbox.SightedPayload) ([]string, error) {
	if urls, read := p.urls[payload.Hash]; read || !slices.ContainsFunc(payload.Indicators, isDownload) {
		return urls, nil
	}
	values, err := p.outbox.WholeIndicators(ctx, payload.Hash)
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
	p.urls[payload.Hash] = urls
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
