package signature

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
)

const (
	// maxEnd is how much is read of each end of a URL, a head or a body. Padding comes before an exploit or after it.
	maxEnd = 8 << 10
	// maxStart is how many of a connection's first bytes are read as they are.
	maxStart = 256
	// maxParameter is the longest value in the body of a served route that is not taken for somebody's document.
	maxParameter = 512
	// maxValues bounds the values of a body that are told from conversation.
	maxValues = 1024
)

// A request is an event's request, folded for matching.
type request struct {
	event  *capture.Event
	method string
	served bool
	texts  [partCount]string
	// parameters is texts with no conversation in the body. It is made when it is first needed.
	parameters *[partCount]string
}

func newRequest(e *capture.Event) *request {
	r := &request{event: e, method: strings.ToUpper(e.Method), served: e.Routed()}
	if !r.served {
		r.texts[partStart], r.texts[partFault] = string(e.Head[:min(len(e.Head), maxStart)]), string(e.Fault)
	}
	fields, query := e.Head, ""
	if e.Method != "" {
		_, fields, _ = bytes.Cut(e.Head, []byte("\n"))
		target := withoutOrigin(ends(e.Target))
		var path string
		path, query, _ = strings.Cut(target, "?")
		r.texts[partPath], r.texts[partURL] = withoutDotFolders(fold(path+"/")), fold(target)
	}
	r.texts[partHeader] = fold(ends(fields))
	// Where the decoy runs code or has found a flaw of its own, the body is meant for it.
	if len(e.Body) > 0 && e.Endpoint == "" && !slices.ContainsFunc(e.Findings, isFlaw) {
		r.texts[partBody] = fold(ends(r.content()))
	}
	r.texts[partCommand] = r.commands(query)
	return r
}

func isFlaw(f capture.Finding) bool { return f.Name != capture.FindingStolenKey }

// content spares the usual request a second parse of its head.
func (r *request) content() []byte {
	header, body := r.texts[partHeader], r.event.Body
	if strings.Contains(header, "transfer-encoding:") || strings.Contains(header, "content-encoding:") ||
		bytes.HasPrefix(body, []byte("\x1f\x8b")) { // gzip
		return capture.Content(r.event.Head, body)
	}
	return body
}

func ends[T string | []byte](text T) string {
	if len(text) <= 2*maxEnd {
		return string(text)
	}
	return string(text[:maxEnd]) + "\x00" + string(text[len(text)-maxEnd:])
}

// withoutOrigin returns the path and query of a target that is a whole URL, as one for a proxy is.
func withoutOrigin(target string) string {
	scheme, rest, found := strings.Cut(target, "://")
	if !found || strings.ContainsAny(scheme, "/?") {
		return target
	}
	if i := strings.IndexAny(rest, "/?"); i >= 0 {
		return rest[i:]
	}
	return "/"
}

// explains reports whether a generic rule matched only what is better known as something else.
func (r *request) explains(s *Signature, u *rule) bool {
	if !u.isGeneric() {
		return false
	}
	// A shell command or a path inside a Python escape does not make that an attack on another product.
	// Nor do the words of the page that a browser came from.
	if s.File == "" && s.CVE == "" &&
		(slices.ContainsFunc(r.event.Submissions, isEscape) || !u.holds(r.withoutReferer())) {
		return true
	}
	if r.texts[partBody] == "" || !slices.Contains(u.conditions[0].parts, partBody) {
		return false
	}
	if r.parameters == nil {
		r.parameters = new(r.texts)
		r.parameters[partBody] = r.bodyWithoutConversation()
	}
	return !u.holds(r.parameters)
}

func (r *request) withoutReferer() *[partCount]string {
	texts := r.texts
	if strings.Contains(texts[partHeader], "referer:") {
		lines := strings.Split(ends(r.event.Head), "\n")[1:]
		texts[partHeader] = fold(strings.Join(slices.DeleteFunc(lines, func(line string) bool {
			return strings.HasPrefix(strings.ToLower(line), "referer:")
		}), "\n"))
	}
	return &texts
}

func isEscape(s capture.Submission) bool {
	a := &s.Payload.Analysis
	return a.Verdict == capture.Exploit && slices.ContainsFunc(a.Techniques, func(t string) bool {
		return t != taxonomy.TemplateInject && t != taxonomy.EncodedPayload && t != taxonomy.PromptInjection
	})
}

// bodyWithoutConversation returns the whole body if it holds none, so that a marker may span names and values.
func (r *request) bodyWithoutConversation() string {
	var kept strings.Builder
	dropped, n := false, 0
	for field, text := range r.event.BodyTexts() {
		if n++; n > maxValues || kept.Len() > 2*maxEnd {
			dropped = dropped || r.served
			break
		}
		if r.isConversation(field, text) {
			dropped = true
		} else {
			kept.WriteString(ends(text) + "\x00")
		}
	}
	if !dropped {
		return r.texts[partBody]
	}
	return fold(kept.String())
}

var (
	// chatFields hold what is said to a model, at any server.
	chatFields = []string{"messages", "contents", "prompt", "instructions"}
	// textFields may hold that, or anything else.
	textFields = []string{
		"message", "content", "text", "texts", "input", "inputs", "query", "question", "system", "data", "csvdata",
		"documents", "description", "file", "files", "metadata", "parameters", "tools",
	}
)

// isConversation reports whether a value is text that somebody wrote, which may speak of any attack.
func (r *request) isConversation(field, text string) bool {
	inText := false
	for name := range strings.SplitSeq(strings.ToLower(field), ".") {
		if slices.Contains(chatFields, name) {
			return true
		}
		inText = inText || slices.Contains(textFields, name)
	}
	// No decoy takes anything at its root, where exploits are sprayed.
	if r.served && r.texts[partPath] != "/" {
		return inText || len(text) > maxParameter || opensWithWord(text)
	}
	return inText && opensWithWord(text)
}

// opensWithWord reports whether text starts as a sentence does.
func opensWithWord(text string) bool {
	rest := strings.TrimLeftFunc(text, unicode.IsLetter)
	word := text[:len(text)-len(rest)]
	for _, next := range []string{" ", ", ", ": ", ":\n", "'s ", "'m "} {
		if word != "" && strings.HasPrefix(rest, next) {
			return true
		}
	}
	return strings.ContainsFunc(word, func(c rune) bool { return c > unicode.MaxLatin1 }) // it may need no spaces
}
