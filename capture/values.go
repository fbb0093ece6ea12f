package capture

import (
	"bytes"
	"io"
	"iter"
	"mime"
	"mime/multipart"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"antlion/internal/text/percent"
)

// maxNesting bounds how often a value is opened as JSON held in a string.
const maxNesting = 2

// A value is a piece of text that a visitor put somewhere in a request.
type value struct {
	place string // path, query, header, cookie, basic, body or raw
	name  string // within the place; for JSON, the dotted keys
	text  string
	// isCode is the examiner's answer, once the value has been searched.
	searched, isCode bool
}

func (v value) field() string {
	if v.name == "" {
		return v.place
	}
	return v.place + "." + v.name
}

// values yields every piece of text in the request, decoded as its sender
// meant it. Nothing has to be well-formed: code sent to a honeypot often is not.
func (r *request) values(content []byte) iter.Seq[value] {
	return func(yield func(value) bool) {
		s := splitter{yield: yield}
		if r.method == "" {
			s.document("raw", "", string(r.head)+string(r.body), maxNesting)
			return
		}
		// The body comes first, so that noise in the head cannot use up the event's payloads.
		s.body(r.header.Get("Content-Type"), content)
		path, query, _ := strings.Cut(r.target, "?")
		s.emit("path", "", strings.TrimPrefix(percent.Decode(path), "/"))
		s.form("query", query)
		for _, f := range r.header {
			s.header(f)
			if strings.EqualFold(f.Name, "Authorization") {
				if c := parseAuthorization(f.Value); c.Username != "" {
					s.emit("basic", "", c.Username)
					s.emit("basic", "", c.Secret)
				}
			}
		}
		s.document("raw", "", string(r.strayLines), maxNesting)
	}
}

type splitter struct {
	yield   func(value) bool
	stopped bool
}

func (s *splitter) emit(place, name, text string) {
	if text != "" && !s.stopped {
		s.stopped = !s.yield(value{place: place, name: name, text: text})
	}
}

// A cookie's value may hold a semicolon, as code does; the next cookie starts with a name.
var nextCookie = regexp.MustCompile(`; ?[\w.-]+=`)

func (s *splitter) header(f Field) {
	if !strings.EqualFold(f.Name, "Cookie") {
		if percentEncoded(f.Value) {
			f.Value = percent.Decode(f.Value)
		}
		s.document("header", f.Name, f.Value, 1)
		return
	}
	for rest := f.Value; rest != ""; {
		cookie := rest
		if at := nextCookie.FindStringIndex(rest); at != nil {
			cookie, rest = rest[:at[0]], strings.TrimLeft(rest[at[0]:], "; ")
		} else {
			rest = ""
		}
		name, text := cutPair(cookie)
		s.document("cookie", name, percent.Decode(text), 1)
	}
}

// percentEncoded tells encoded text from code that uses Python's % operator.
func percentEncoded(text string) bool {
	return strings.Contains(text, "%") && !strings.ContainsAny(text, " \"") && !strings.Contains(text, "('")
}

func (s *splitter) body(contentType string, content []byte) {
	if len(content) == 0 {
		return
	}
	mediaType, params, _ := mime.ParseMediaType(contentType)
	if strings.HasPrefix(mediaType, "multipart/") && s.multipart(content, params["boundary"]) {
		return
	}
	// curl labels everything as a form, so the text decides.
	if text := decodeText(content); looksLikeForm(text, mediaType == "application/x-www-form-urlencoded") {
		s.form("body", text)
	} else {
		s.document("body", "", text, maxNesting)
	}
}

// decodeText reads UTF-16 as Python's JSON decoder does, by its mark or its zero bytes.
func decodeText(content []byte) string {
	order := unicode.LittleEndian
	switch {
	case len(content) < 4:
		return string(content)
	case bytes.HasPrefix(content, []byte("\xfe\xff")), content[0] == 0 && content[1] != 0 && content[2] == 0:
		order = unicode.BigEndian
	case bytes.HasPrefix(content, []byte("\xff\xfe")), content[0] != 0 && content[1] == 0 && content[3] == 0:
	default:
		return strings.TrimPrefix(string(content), "\ufeff")
	}
	decoded, _ := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(content) // it replaces what is invalid
	return string(decoded)
}

var formStart = regexp.MustCompile(`^[\w.\-\[\]%+]*[=&]`)

func looksLikeForm(text string, labelled bool) bool {
	encoded := !strings.ContainsAny(strings.TrimSpace(text), " \n\"")
	if !formStart.MatchString(text) {
		return labelled && encoded && strings.Contains(text, "%")
	}
	return encoded || labelled && !strings.Contains(strings.TrimSpace(text), "\n")
}

func (s *splitter) form(place, form string) {
	for form != "" {
		var pair string
		pair, form = cutParameter(form)
		name, text := cutPair(pair)
		// Where spaces or quotes were sent as they are, so were plus signs.
		if !strings.ContainsAny(text, " \"") {
			text = strings.ReplaceAll(text, "+", " ")
		}
		if text = percent.Decode(text); percentEncoded(text) {
			text = percent.Decode(text) // encoded twice, to get past a filter
		}
		s.document(place, percent.Decode(name), text, maxNesting)
	}
}

// cutParameter cuts a form at its first ampersand, but for those of a shell's && and >& that were sent as they are.
func cutParameter(form string) (pair, rest string) {
	for end := 0; ; end++ {
		i := strings.IndexByte(form[end:], '&')
		if i < 0 {
			return form, ""
		}
		end += i
		next, doubled := strings.CutPrefix(form[end+1:], "&")
		after := strings.IndexAny(next, "=& +%$/;|")
		isCommand := after >= 0 && next[after] != '=' && next[after] != '&'
		if !isCommand || !doubled && !strings.HasSuffix(form[:end], ">") {
			return form[:end], form[end+1:]
		}
		if doubled {
			end++
		}
	}
}

// cutPair splits name=text. Code with no name may hold an equals sign of its own.
func cutPair(pair string) (name, text string) {
	if name, text, found := strings.Cut(pair, "="); found && !strings.ContainsAny(percent.Decode(name), "(\n{ ;|`/") {
		return name, text
	}
	return "", pair
}

func (s *splitter) multipart(content []byte, boundary string) (found bool) {
	parts := multipart.NewReader(bytes.NewReader(content), boundary)
	for !s.stopped {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		found = true
		data, _ := io.ReadAll(part) // a part that is cut short still counts
		s.emit("body", part.FormName()+".filename", part.FileName())
		s.document("body", part.FormName(), decodeText(data), maxNesting)
	}
	return found
}

// document emits the strings in text if it is JSON, and otherwise text itself.
func (s *splitter) document(place, name, text string, nesting int) {
	name = clipName(name)
	if nesting == 0 || !looksLikeJSON(text) {
		s.emit(place, name, text)
		return
	}
	isJSON := walkJSON(text, name, func(path, inner string) bool {
		s.document(place, path, inner, nesting-1)
		return !s.stopped
	})
	if !isJSON {
		s.emit(place, name, text)
	}
}

func clipName(name string) string { return name[:min(len(name), maxFieldName)] }
