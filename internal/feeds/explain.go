package feeds

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/store/ledger"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

// Explain takes an address, URL, domain or payload hash, defanged or not. It publishes nothing.
func (f *Feed) Explain(ctx context.Context, value string) (Explanation, error) {
	subjects := subjectsFor(value)
	if len(subjects) == 0 {
		return Explanation{}, fmt.Errorf("%.80q is not an address, a domain, a full SHA-256 hash or a URL that a feed could hold", value)
	}
	if err := f.catchUp(ctx); err != nil {
		return Explanation{}, err
	}
	judged, err := f.judge(ctx, f.view, subjects)
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{Value: judged[0].Value}
	for i := range judged {
		j := &judged[i]
		if i > 0 && j.Count == 0 { // an address that no exploit names
			continue
		}
		entries, err := f.entriesAbout(ctx, subjects[i])
		if err != nil {
			return Explanation{}, err
		}
		listed, reasons := f.reasons(j, entries)
		e.Listed, e.Reasons = e.Listed || listed, append(e.Reasons, reasons...)
	}
	return e, nil
}

func subjectsFor(value string) []ledger.FeedSubject {
	value = inert.Refang(strings.TrimSpace(value))
	if hash, err := hex.DecodeString(value); err == nil && len(hash) == len(capture.Hash{}) {
		return []ledger.FeedSubject{{Role: ledger.FeedPayload, Key: hash}}
	}
	name := indicator.Host(value)
	if indicator.Kind(value) == indicator.URL {
		name = publishableURL(value)
	}
	named := ledger.FeedSubject{Role: ledger.FeedNamed, Key: []byte(name)}
	if addr, err := netip.ParseAddr(name); err == nil {
		key := addr.As16()
		return []ledger.FeedSubject{{Role: ledger.FeedSource, Key: key[:]}, named}
	}
	if name == "" {
		return nil
	}
	return []ledger.FeedSubject{named}
}

func (f *Feed) entriesAbout(ctx context.Context, subject ledger.FeedSubject) ([]ledger.FeedEntry, error) {
	latest, _, err := f.ledger.Clock(ctx, f.Now())
	if err != nil {
		return nil, err
	}
	return f.ledger.Entries(ctx, ledger.FeedListing{AsOf: latest, UntilAfter: f.Now(), Subject: subject,
		Private: f.view.IncludePrivate})
}

var roleWords = map[Role]struct{ as, did, didNot string }{
	Source:  {"a source", "it sent an exploit or used a honeytoken", "it has sent no exploit and used no honeytoken that counts"},
	Named:   {"a host or URL that payloads name", "an exploit named it", "no exploit that counts names it"},
	Payload: {"a payload", "it was sent as an exploit", "it has not been sent as an exploit that counts"},
}

func (f *Feed) reasons(j *judgement, entries []ledger.FeedEntry) (listed bool, reasons []string) {
	say := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	words := roleWords[j.Role]
	standing := slices.ContainsFunc(entries, func(e ledger.FeedEntry) bool { return !e.Revoked })
	switch {
	case j.excluded != "":
		say("Not listed as %s: %s.", words.as, j.excluded)
	case j.private && !f.view.IncludePrivate:
		say("Not listed as %s: it is private or reserved, and --include-private is off.", words.as)
	case j.unproven() && standing:
		listed = true
		say("Listed as %s until it expires, although its evidence has been deleted.", words.as)
	case j.Count == 0:
		say("Not listed as %s: %s.", words.as, words.didNot)
	case !j.Current(f.Now()):
		say("Not listed as %s: it expired at %s.", words.as, stamp(j.Expires))
	default:
		listed = true
		say("Listed as %s with confidence %d, until %s.", words.as, j.Confidence, stamp(j.Expires))
		if j.Role == Named && !j.Blockable {
			say("It is not in the blocklist, since visitors choose what their payloads name.")
		}
	}
	if j.Count > 0 {
		say("In %s, from %s to %s, %s.", view.Count(j.Count, "event"), stamp(j.FirstSeen), stamp(j.LastSeen), words.did)
	}
	for _, ignored := range []struct {
		count int
		why   string
	}{
		{j.excused, "from a source that is allowed, labelled or marked harmless"},
		{j.overruled, "with a payload that is marked harmless"},
		{j.followed, "that a crawler or browser could cause by following a link"},
		{j.harmless, "with only a visit, a mention or harmless code"},
		{j.unheeded, "with only an order in words, of which nothing was run"},
		{j.deleted, "whose payload has been deleted"},
	} {
		if ignored.count > 0 {
			say("Not counted: %s %s.", view.Count(ignored.count, "event"), ignored.why)
		}
	}
	if !listed && len(entries) > 0 && (j.excluded != "" || j.Count == 0) && j.excluded != excludedSecret {
		say("It was published before, so the feeds carry its revocation.")
	}
	return listed, reasons
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Explainable reports whether [Feed.Explain] takes a value.
func Explainable(value string) bool {
	return len(subjectsFor(value)) > 0
}
