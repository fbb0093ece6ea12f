package redact

import (
	"cmp"
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/percent"
)

// maxLocal bounds the hosts and keys of one request. One with more is withheld.
const maxLocal = 256

// A localSecret is a host that a request was addressed to, or a key that it offered.
type localSecret struct {
	text string
	host bool
}

func secretsOf(list []localSecret) (set secrets) {
	for _, s := range list {
		if s.host {
			set.addHost(s.text)
		} else if len(s.text) >= minDistinct { // a shorter key is masked only where it was offered
			set.addKey(s.text)
		}
	}
	return set
}

func (r *Redactor) with(list []localSecret) *Redactor {
	return &Redactor{install: r.install, local: secretsOf(list)}
}

// A Request is what may be published of an event's request.
type Request struct {
	// Head and Body are empty if they are withheld.
	Head, Body           string
	HeadState, BodyState State
	// Payloads are in the order of the event's submissions.
	Payloads []capture.Payload
	// RunIndicators are what the event's run named.
	RunIndicators []string
	// Redactor also knows this request's hosts and keys, unless they were too many.
	Redactor *Redactor
}

// Request takes an event with its bytes and its payloads' texts. Beyond the install's
// secrets, it hides the hosts that the request was addressed to and the keys that it offered.
// The error is that of [Redactor.Payload]: the result is then safe, but withholds more than it need.
func (r *Redactor) Request(ctx context.Context, e *capture.Event) (_ Request, failure error) {
	head, local := readHead(string(e.Head))
	content := string(capture.Content(e.Head, e.Body))
	body, keys := maskKeys(content, bodyKeys)
	local = append(local, keys...)
	for _, c := range e.Credentials {
		local = append(local, localSecret{text: c.Secret})
	}
	if len(local) > maxLocal {
		out := Request{HeadState: Withheld, BodyState: Withheld, Redactor: r}
		for _, s := range e.Submissions {
			out.Payloads = append(out.Payloads, withhold(*s.Payload))
		}
		return out, nil
	}
	r = r.with(local)

	ran := slices.Clone(taxonomy.Shareable(e.Run).Indicators)
	out := Request{Redactor: r, RunIndicators: slices.DeleteFunc(ran, r.Reveals)}
	out.Head, out.HeadState = r.publishable(head, string(e.Head))
	out.Body, out.BodyState = r.publishable(body, content)
	if packed := content != string(e.Body); packed || contentCoding.Match(e.Head) {
		// Packed bytes cannot be edited, so they go out whole or not at all.
		out.Body = string(e.Body)
		if !packed || out.BodyState != Intact || len(content) >= capture.MaxBody || unreadCoding(e.Head) || r.Reveals(out.Body) {
			out.Body, out.BodyState = "", Withheld
		}
	}
	for _, s := range e.Submissions {
		p, state, err := r.Payload(ctx, *s.Payload)
		out.Payloads, failure = append(out.Payloads, p), cmp.Or(failure, err)
		if state == Withheld && strings.HasPrefix(s.Field, "body") {
			out.Body, out.BodyState = "", Withheld
		} else if state == Withheld {
			out.Head, out.HeadState = "", Withheld
		}
	}
	return out, failure
}

func (r *Redactor) publishable(masked, original string) (string, State) {
	switch text := r.Text(masked); {
	case r.Reveals(text):
		return "", Withheld
	case text != original:
		return text, Redacted
	}
	return original, Intact
}

var contentCoding = regexp.MustCompile(`(?im)^content-encoding:([^\r\n]*)`)

// unreadCoding reports whether a body is compressed in a way that capture.Content leaves as it is.
func unreadCoding(head []byte) bool {
	codings := contentCoding.FindAllSubmatch(head, 2)
	return len(codings) > 1 || len(codings) == 1 &&
		!slices.Contains([]string{"gzip", "x-gzip", "deflate", "identity"}, lowerASCII(strings.TrimSpace(string(codings[0][1]))))
}

const keyName = `(?:[\w.-]*(?:(?:api|access|master|subscription|secret|private)[_-]?key|token|secret|session(?:[_-]?id)?|passw(?:or)?d|authorization)|pwd|pass)`

// Each pattern's groups are keys.
var (
	keyHeader  = regexp.MustCompile(`(?i)^` + keyName + `$`)
	hostHeader = regexp.MustCompile(`(?i)^(?:host|origin|referer|forwarded|via|x-forwarded-.*|x-original-(?:host|url)|x-host|x-real-ip)$`)
	// These say how a proxy was reached, not where.
	mannerHeader = regexp.MustCompile(`(?i)^x-forwarded-(?:proto|port|scheme|ssl|prefix)$`)
	targetKeys   = regexp.MustCompile(`(?i)[?&;](?:key|` + keyName + `)=([^&\s]+)`)
	bodyKeys     = regexp.MustCompile(`(?i)(?:^|&)` + keyName + `=([^&\s]+)|"` + keyName + `"\s*:\s*"((?:[^"\\]|\\.)+)"|name="` + keyName + `"\r?\n\r?\n([^\r\n]+)`)
	absoluteHost = regexp.MustCompile(`(?i)^(?:\S+ +[a-z]+://|connect +)([^/?\s]+)`)
)

// maskKeys hides what a pattern's groups match.
func maskKeys(text string, pattern *regexp.Regexp) (string, []localSecret) {
	var spans []span
	var keys []localSecret
	for _, match := range pattern.FindAllStringSubmatchIndex(text, maxLocal+1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] >= 0 {
				spans = append(spans, span{group[0], group[1]})
				keys = append(keys, localSecret{text: percent.Decode(text[group[0]:group[1]])})
			}
		}
	}
	return replace(text, spans), keys
}

// readHead masks the values that are secret because of where they stand, and
// returns them. It goes by lines, since a head may be malformed.
func readHead(head string) (masked string, found []localSecret) {
	var out strings.Builder
	var name string
	for line := range strings.Lines(head) {
		start := len(line) - len(strings.TrimLeft(line, " \t"))
		if start == 0 { // else it continues the header before
			name, _, _ = strings.Cut(line, ":")
			start = min(len(name)+1, len(line))
			name = strings.TrimSpace(name)
		}
		value := strings.TrimSpace(line[start:])
		secrets, secret := headerSecrets(name, value)
		if secret && value != "" {
			line = line[:start] + strings.Replace(line[start:], value, Placeholder, 1)
		} else {
			line, secrets = maskKeys(line, targetKeys)
		}
		found = append(found, secrets...)
		out.WriteString(line)
	}
	if target := absoluteHost.FindStringSubmatch(head); target != nil {
		found = append(found, localSecret{target[1], true})
	}
	return out.String(), found
}

func headerSecrets(name, value string) (found []localSecret, secret bool) {
	isHost := hostHeader.MatchString(name) && !mannerHeader.MatchString(name)
	switch {
	case isHost && strings.Contains(value, "://") && !strings.Contains(value, ","):
		return []localSecret{{value, true}}, true
	case isHost, strings.EqualFold(name, "cookie"):
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == ',' }) {
			key, text, paired := strings.Cut(strings.TrimSpace(part), "=")
			if !paired {
				text = key
			}
			if !isHost || !strings.EqualFold(key, "proto") {
				found = append(found, localSecret{strings.Trim(text, `"`), isHost})
			}
		}
		return found, true
	case keyHeader.MatchString(name):
		key := value[strings.LastIndexByte(value, ' ')+1:]
		found = []localSecret{{text: key}}
		if basic, err := base64.StdEncoding.DecodeString(key); err == nil {
			if _, password, ok := strings.Cut(string(basic), ":"); ok {
				found = append(found, localSecret{text: password})
			}
		}
		return found, true
	}
	return nil, false
}
