package wire

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
)

// MaxEventSize bounds an event's JSON, whole or joined. It has room for every bound below at once.
const MaxEventSize = 80 << 20

// Each bound is at or above what capture can record.
const (
	maxValues = 16384
	// Hiding the console's cookies can lengthen a head.
	maxHead = 2 * capture.MaxHead
	// A body has its chunk framing.
	maxBody = capture.MaxBody + 2<<20
	// A reply's head may repeat the request's, escaped.
	maxReplyHead = 1 << 20
	maxReplyBody = 512 << 10

	maxFindings     = 64
	maxPayloads     = 32
	maxField        = 256
	maxPayloadBytes = 32 << 20
	maxCredentials  = 16
	maxCredential   = 4096
	maxTokens       = 64
	maxToken        = 1024
	maxFiles        = 1024
	maxFileBytes    = 16 << 20
	maxGaps         = 32
	maxGapName      = 100
	maxRunItems     = 256
	maxRunBytes     = 256 << 10
	maxPlaceName    = 256
)

// A clock that was never set starts in 1970, and what it dates is still evidence.
var earliest, latest = time.Unix(0, 0), time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

var (
	label       = regexp.MustCompile(`^\w[\w.-]{0,63}$`)
	cveID       = regexp.MustCompile(`^(CVE-\d{4}-\d{4,19})?$`)
	ja4         = regexp.MustCompile(`^\w{0,64}$`)
	countryCode = regexp.MustCompile(`^([A-Z]{2})?$`)

	faults = []capture.Fault{
		"", capture.FaultMalformed, capture.FaultHeadTooLarge, capture.FaultBodyTooLarge, capture.FaultIncomplete, capture.FaultTimeout,
		capture.FaultSilent, capture.FaultShed, capture.FaultAfterClose, capture.FaultHandshake, capture.FaultInternal,
		capture.FaultWorkerCrash, capture.FaultWorkerTimeout,
	}
	gapKinds = []string{"python", "shell"}
)

func (w *event) check() error {
	switch {
	case w.ID == uuid.Nil:
		return errors.New("id: missing")
	case !w.Source.IsValid():
		return errors.New("source: missing")
	case w.Status != 0 && (w.Status < 100 || w.Status > 999):
		return fmt.Errorf("status: %d is not an HTTP status", w.Status)
	}
	return cmp.Or(
		checkTime("time", w.Time), matches("persona", w.Persona, label), matches("ja4", w.JA4, ja4), checkLocation(w.Geo),
		checkAddr("source", w.Source.Addr()), checkAddr("peer", w.Peer.Addr()), checkAddr("local", w.Local.Addr()), checkAddr("claimed", w.Claimed),
		atMost("method", len(w.Method), capture.MaxHead), atMost("target", len(w.Target), capture.MaxHead),
		atMost("user_agent", len(w.UserAgent), capture.MaxHead), atMost("head", len(w.Head), maxHead), atMost("body", len(w.Body), maxBody),
		atMost("reply_head", len(w.ReplyHead), maxReplyHead), atMost("reply_body", len(w.ReplyBody), maxReplyBody),
		oneOf("fault", w.Fault, faults),
		each("findings", w.Findings, maxFindings, func(f capture.Finding) error {
			return cmp.Or(matches("name", f.Name, label), matches("cve", f.CVE, cveID))
		}),
		each("credentials", w.Credentials, maxCredentials, func(c credential) error {
			return atMost("kind, username or secret", max(len(c.Kind), len(c.Username), len(c.Secret)), maxCredential)
		}),
		each("tokens_issued", w.TokensIssued, maxTokens, checkToken), each("tokens_used", w.TokensUsed, maxTokens, checkToken),
		each("gaps", w.Gaps, maxGaps, func(g gap) error {
			return cmp.Or(oneOf("kind", g.Kind, gapKinds), atMost("name", len(g.Name), maxGapName))
		}),
		w.checkPayloads(), w.checkFiles(), checkRun(w.Run), w.checkLineage(),
	)
}

func (w *event) checkEndpoint(known []capture.Endpoint) error {
	if w.Endpoint == "" {
		return nil
	}
	return oneOf("endpoint", w.Endpoint, known)
}

func (w *event) checkLineage() error {
	for token, stolen := range w.MadeWith {
		if !slices.Contains(w.TokensIssued, token) && !slices.Contains(w.TokensUsed, token) {
			return errors.New("made_with: a key is in neither tokens_issued nor tokens_used")
		}
		if err := checkToken(stolen); err != nil {
			return fmt.Errorf("made_with: %w", err)
		}
	}
	return nil
}

func (w *event) checkPayloads() error {
	var seen []capture.Hash
	size := 0
	return each("payloads", w.Payloads, maxPayloads, func(p payload) error {
		switch {
		case strings.TrimSpace(string(p.Text)) == "":
			return errors.New("text: blank")
		case slices.Contains(seen, p.Hash):
			return errors.New("the same as an earlier one")
		}
		seen, size = append(seen, p.Hash), size+len(p.Text)
		return cmp.Or(atMost("field", len(p.Field), maxField), atMost("texts together", size, maxPayloadBytes))
	})
}

func (w *event) checkFiles() error {
	size := 0
	return each("files", w.Files, maxFiles, func(f file) error {
		size += len(f.Path) + len(f.Data)
		return atMost("paths and data together", size, maxFileBytes)
	})
}

func checkRun(r capture.Run) error {
	size := 0
	count := func(text string) error {
		size += len(text)
		return atMost("the run's texts together", size, maxRunBytes)
	}
	return cmp.Or(
		each("run.effects", r.Effects, maxRunItems, func(e capture.Effect) error {
			if e.Line != 0 || e.Layer != 0 {
				return errors.New("a run's effect has no line or layer")
			}
			return cmp.Or(matches("kind", e.Kind, label), count(e.Subject), count(e.Detail))
		}),
		each("run.intents", r.Intents, maxRunItems, count), each("run.commands", r.Commands, maxRunItems, count),
		each("run.indicators", r.Indicators, maxRunItems, count),
	)
}

// checkHashes keeps one sensor from putting its own text under the name of another's payload.
func (w *event) checkHashes() error {
	same := func(given, computed capture.Hash) error {
		if given != computed {
			return fmt.Errorf("sha256: the content has %s, not %s", computed, given)
		}
		return nil
	}
	return cmp.Or(
		each("payloads", w.Payloads, maxPayloads, func(p payload) error { return same(p.Hash, capture.HashOf(string(p.Text))) }),
		each("files", w.Files, maxFiles, func(f file) error { return same(f.Hash, sha256.Sum256(f.Data)) }),
	)
}

func checkLocation(l geo.Location) error {
	if onEarth := math.Abs(l.Latitude) <= 90 && math.Abs(l.Longitude) <= 180; !onEarth {
		return errors.New("geo: latitude or longitude out of range")
	}
	if !printable(l.City + l.Org) {
		return errors.New("geo: want printable text")
	}
	return cmp.Or(matches("geo.country", l.Country, countryCode),
		atMost("geo.city", len(l.City), maxPlaceName), atMost("geo.org", len(l.Org), maxPlaceName))
}

func checkTime(name string, t time.Time) error {
	if t.Before(earliest) || !t.Before(latest) {
		return fmt.Errorf("%s: missing, or not between the years 1970 and %d", name, latest.Year())
	}
	return nil
}

// checkAddr allows each address one spelling, so that none escapes a rule that is about it.
func checkAddr(name string, addr netip.Addr) error {
	if addr.Zone() != "" || addr.Is4In6() {
		return fmt.Errorf("%s: want an address without a zone, and IPv4 in its own form", name)
	}
	return nil
}

func checkToken(token string) error {
	if token == "" || len(token) > maxToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("want 1 to %d characters of printable ASCII, without spaces", maxToken)
	}
	return nil
}

func atMost(name string, size, limit int) error {
	if size > limit {
		return fmt.Errorf("%s: %d bytes is past the limit of %d", name, size, limit)
	}
	return nil
}

func matches(name, value string, pattern *regexp.Regexp) error {
	if !pattern.MatchString(value) {
		return fmt.Errorf("%s: %.40q does not match %s", name, value, pattern)
	}
	return nil
}

func oneOf[T ~string](name string, value T, known []T) error {
	if !slices.Contains(known, value) {
		return fmt.Errorf("%s: unknown value %.40q", name, value)
	}
	return nil
}

func each[T any](name string, items []T, limit int, check func(T) error) error {
	if len(items) > limit {
		return fmt.Errorf("%s: %d items is past the limit of %d", name, len(items), limit)
	}
	for i, item := range items {
		if err := check(item); err != nil {
			return fmt.Errorf("%s[%d]: %w", name, i, err)
		}
	}
	return nil
}
