package capture

import (
	"slices"
	"strings"
)

// The examiner is given a request's values in batches of at most about this size.
const (
	maxBatchValues = 8192
	maxBatchBytes  = 1 << 20
)

// maxCommand bounds a decoy's script that is searched for each value.
const maxCommand = 8 << 10

// An enrichment is one look through a request for credentials, honeytokens and stray code.
type enrichment struct {
	*Exchange
	scan        *scan
	credentials credentialFinder
	// overflow is the code that does not fit, and what could not be searched.
	// It is judged as one text, so that filler cannot crowd it out.
	overflow strings.Builder
}

// enrich adds the location, credentials and stray code. A bug here must not cost the event.
func (r *Recorder) enrich(x *Exchange) error {
	e, req := &x.event, x.request
	defer func() {
		if p := recover(); p != nil {
			r.logPanic(e.Persona, p)
		}
	}()
	if r.config.Locate != nil {
		e.Geo = r.config.Locate(e.Source.Addr())
	}
	content := req.decodedContent()
	e.Truncated = e.Truncated || len(content) == maxDecoded && len(req.content) != len(content)
	n := enrichment{Exchange: x, scan: r.scans.begin(req, content), credentials: credentialFinder{event: e}}

	var batch []value
	size := 0
	for v := range n.scan.values {
		if req.echoed != "" && v.field() == req.echoed {
			continue
		}
		if batch, size = append(batch, v), size+len(v.text); len(batch) < maxBatchValues && size < maxBatchBytes {
			continue
		}
		if err := n.consider(batch); err != nil {
			return err
		}
		batch, size = batch[:0], 0
	}
	if err := n.consider(batch); err != nil {
		return err
	}
	if e.Fault == "" { // or else the search may have been cut short
		r.scans.finish(n.scan)
	}
	n.credentials.finish()
	err := r.submit(x, "overflow", n.overflow.String())
	_ = r.failed(r.followLineage(x)) // the event is worth keeping without
	e.settleTokens(r.config.FindTokens)
	if r.config.Recognise != nil {
		r.config.Recognise(e)
	}
	return err
}

func (n *enrichment) consider(batch []value) error {
	n.search(batch)
	e := &n.event
	for _, v := range batch {
		tokens := n.recorder.config.FindTokens(v.text)
		if n.credentials.consider(v) || len(tokens) > 0 || !v.searched || v.isCode {
			n.scan.note(v)
		}
		e.TokensUsed = addTokens(e.TokensUsed, tokens)
		switch {
		case !v.isCode || e.holds(v.text) || e.isArgument(v) || n.isInput(v):
		case len(e.Submissions) >= maxSubmissions-1:
			n.overflow.WriteString(v.text + "\n")
		default:
			if err := n.recorder.submit(n.Exchange, v.field(), v.text); err != nil {
				return err
			}
		}
	}
	return nil
}

// isInput reports whether v is data for code that is harmless.
func (n *enrichment) isInput(v value) bool {
	e := &n.event
	isExploit := func(s Submission) bool { return s.Payload.Analysis.Verdict == Exploit }
	holds := func(field string) bool { return strings.HasPrefix(v.field()+".", field+".") }
	return slices.ContainsFunc(n.inputs, holds) && len(e.Submissions) > 0 &&
		!slices.ContainsFunc(e.Submissions, isExploit) && e.Run.Severity == SeverityNone
}

// search marks the values that are code. It passes over what a persona has already submitted.
func (n *enrichment) search(batch []value) {
	var asked []*value
	var texts []string
	for i := range batch {
		if v := &batch[i]; !v.searched && !n.event.holds(v.text) {
			v.searched, asked, texts = true, append(asked, v), append(texts, v.text)
		}
	}
	if len(texts) == 0 {
		return
	}
	found, unread := n.examiner.FindCode(texts)
	for _, i := range found {
		asked[i].isCode = true
	}
	for _, i := range unread {
		// A cookie may be the operator's own session, which a browser sends to every port.
		if asked[i].place != "cookie" {
			n.overflow.WriteString(texts[i] + "\n")
		}
	}
}

func (e *Event) holds(text string) bool {
	return slices.ContainsFunc(e.Submissions, func(s Submission) bool { return s.Payload.Text == text })
}

// isArgument reports whether a decoy has submitted v as part of a script that it made of the body's fields.
func (e *Event) isArgument(v value) bool {
	if e.Endpoint == "" || len(e.Submissions) == 0 || v.place != "body" {
		return false
	}
	script := e.Submissions[0].Payload.Text
	return len(script) <= maxCommand && strings.HasPrefix(script, "#!") && strings.Contains(script, v.text)
}
