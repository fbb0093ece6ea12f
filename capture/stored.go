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
		r := e.request()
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

// BodyTexts yields the decoded values in a recorded request's body, each with a field named as in a [Submission].
func (e *Event) BodyTexts() iter.Seq2[string, string] {
	return func(yield func(field, text string) bool) {
		r := e.request()
		s := splitter{yield: func(v value) bool { return yield(v.field(), v.text) }}
		s.body(r.header.Get("Content-Type"), r.decodedContent())
	}
}

func (e *Event) request() *request {
	r := &request{head: e.Head, body: e.Body, content: e.Body}
	if r.parseHead(); r.chunked {
		r.content = dechunk(e.Body)
	}
	return r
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
