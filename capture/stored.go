package capture

import (
	"iter"
	"slices"
)

// RequestTextsExcept yields the texts of a recorded request in which a [Recorder] looks for honeytokens:
// credentials, decoded values, payloads and their layers. echoed is what [Exchange.Echoes] was given, if anything.
func (e *Event) RequestTextsExcept(echoed string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, c := range e.Credentials {
			if !yield(c.Secret) || !yield(c.Username) {
				return
			}
		}
		r := request{head: e.Head, body: e.Body, content: e.Body}
		if r.parseHead(); r.chunked {
			r.content = dechunk(e.Body)
		}
		for v := range r.values(r.decodedContent()) {
			if (echoed == "" || v.field() != echoed) && !yield(v.text) {
				return
			}
		}
		for _, s := range e.Submissions {
			if !yield(s.Payload.Text) {
				return
			}
			for _, layer := range s.Payload.Analysis.Layers {
				if !yield(layer.Text) {
					return
				}
			}
		}
	}
}

// MarkTokenUse notes on a concluded event that it brought back a honeytoken
// which its own sensor did not know. It changes no list that a copy of e shares.
func (e *Event) MarkTokenUse(token string) {
	if !slices.Contains(e.TokensUsed, token) {
		e.TokensUsed = append(slices.Clip(e.TokensUsed), token)
	}
	if !slices.Contains(e.Findings, stolenKey) {
		e.Findings = append(slices.Clip(e.Findings), stolenKey)
	}
	e.Verdict, e.Severity = Exploit, stolenKey.Severity
	if e.Activity != ActivityCodeExecution && e.Activity != ActivityProductFlaw {
		e.Activity = ActivityKeyAbuse
	}
}
