package redact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"antlion/capture"
)

// A State says how much of a text may be published.
type State string

// The states.
const (
	Intact   State = "intact"
	Redacted State = "redacted"
	Withheld State = "withheld"
)

// maxMentioned bounds the hosts and keys of its requests that one payload is searched for at a time.
const maxMentioned = 256

// StoredPayload is [Redactor.Payload] with the hosts and keys of every request that carried p.
func (r *Redactor) StoredPayload(ctx context.Context, p capture.Payload) (capture.Payload, State, error) {
	if !fullyRead(p) {
		return withhold(p), Withheld, nil
	}
	whole := p.Text + "\n" + derived(p.Analysis)
	var mentioned, batch []localSecret
	sift := func() {
		mentioned, batch = append(mentioned, mentionedIn(whole, batch, maxMentioned+1-len(mentioned))...), batch[:0]
	}
	consider := func(found ...localSecret) {
		for _, secret := range found {
			if !slices.Contains(batch, secret) && !slices.Contains(mentioned, secret) {
				batch = append(batch, secret)
			}
		}
		if len(batch) >= maxMentioned {
			sift()
		}
	}
	err := r.install.search.EachCarrier(ctx, p.Hash,
		func(head string) { _, found := readHead(head); consider(found...) },
		func(key string) { consider(localSecret{text: key}) })
	if err != nil {
		return capture.Payload{}, Withheld, err
	}
	if sift(); len(mentioned) > maxMentioned {
		return withhold(p), Withheld, nil
	}
	return r.with(mentioned).Payload(ctx, p)
}

// HoldsKey reports whether text holds one of the keys, plain or encoded.
func HoldsKey(text string, keys []string) bool {
	offered := make([]localSecret, len(keys))
	for i, key := range keys {
		offered[i].text = key
	}
	return len(mentionedIn(text, offered, 1)) > 0
}

// mentionedIn returns the candidates that text reveals, stopping at limit. Few are, so it halves the list.
func mentionedIn(text string, candidates []localSecret, limit int) []localSecret {
	if len(candidates) == 0 || limit <= 0 {
		return nil
	}
	set := secretsOf(candidates)
	if !searchDecodings(text, func(text string, decoded bool) []span { return set.find(lowerASCII(text), decoded) }) {
		return nil
	}
	if len(candidates) == 1 {
		return slices.Clone(candidates)
	}
	first := mentionedIn(text, candidates[:len(candidates)/2], limit)
	return append(first, mentionedIn(text, candidates[len(candidates)/2:], limit-len(first))...)
}

// Payload returns what may be published of p. One that is withheld keeps its
// hash and its labels, and nothing that was made from its text. An error
// says that it is withheld only because no worker could be had.
func (r *Redactor) Payload(ctx context.Context, p capture.Payload) (capture.Payload, State, error) {
	text, a := r.Text(p.Text), &p.Analysis
	if !fullyRead(p) || r.Reveals(text) || text == p.Text && r.Reveals(derived(*a)) {
		return withhold(p), Withheld, nil
	}
	if text == p.Text {
		return p, Intact, nil
	}
	// Analysing what is left shows whether the code also builds a secret. It gives
	// offsets that fit, too, and excerpts that are not cut in the middle of a secret.
	again, err := r.install.config.Analyze(ctx, text)
	if err != nil {
		return withhold(p), Withheld, fmt.Errorf("redact payload %.12s: %w", p.Hash, err)
	}
	if again.Partial || r.Reveals(derived(again)) || r.buildsAnother(p) {
		return withhold(p), Withheld, nil
	}
	p.Text = text
	a.Commands, a.Evidence, a.Layers, a.Effects = again.Commands, again.Evidence, again.Layers, again.Effects
	a.Indicators = slices.DeleteFunc(slices.Clone(a.Indicators), r.Reveals)
	return p, Redacted, nil
}

// buildsAnother reports whether p's analysis shows a secret that its text does
// not. A placeholder can break the code, and so hide that from a second analysis.
func (r *Redactor) buildsAnother(p capture.Payload) bool {
	plain, built := map[string]bool{}, derived(p.Analysis)
	for _, at := range r.find(p.Text, false) {
		plain[lowerASCII(p.Text[at.start:at.end])] = true
	}
	return slices.ContainsFunc(r.find(built, false), func(at span) bool { return !plain[lowerASCII(built[at.start:at.end])] })
}

// fullyRead reports whether the analysis shows all that the payload unpacks.
func fullyRead(p capture.Payload) bool {
	return p.Analysis.Version > 0 && !p.Analysis.Partial && !slices.ContainsFunc(p.Analysis.Layers, func(l capture.Layer) bool {
		start, shortened := strings.CutSuffix(l.Text, "…")
		return shortened && !strings.Contains(p.Text, start)
	})
}

// derived joins the texts that analysis computed. Evidence is only excerpts of them and of the payload.
func derived(a capture.Analysis) string {
	texts := slices.Concat(a.Commands, a.Indicators)
	for _, l := range a.Layers {
		texts = append(texts, l.Text)
	}
	for _, e := range a.Effects {
		texts = append(texts, e.Subject, e.Detail)
	}
	return strings.Join(texts, " \n")
}

func withhold(p capture.Payload) capture.Payload {
	a := p.Analysis
	a.Commands, a.Indicators, a.Evidence, a.Layers, a.Effects = nil, nil, nil, nil, nil
	return capture.Payload{Hash: p.Hash, Analysis: a}
}
