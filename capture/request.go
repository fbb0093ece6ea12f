package capture

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"antlion/internal/text/percent"
)

// A request is what arrived, parsed as far as it goes. The rules are those of
// h11, the parser in front of the real products: unlike net/http it takes any
// Host and any percent sign.
type request struct {
	head, body []byte // as on the wire
	content    []byte // body without chunk framing
	fault      Fault
	truncated  bool

	method, target string
	http10         bool
	header         Header
	strayLines     []byte // those in the head that are not fields
	chunked        bool
	length         int64

	echoed string // see Exchange.Echoes
}

// parseHead fills in what it can even when it returns false, since a broken
// request still has a target and credentials worth keeping.
func (r *request) parseHead() bool {
	line, rest, _ := strings.Cut(string(r.head), "\n")
	valid := r.parseRequestLine(line)
	for len(rest) > 0 {
		end := fieldEnd(rest)
		field := trimLineEnd(rest[:end])
		if field == "" {
			break
		}
		if !r.parseField(field) {
			valid, r.strayLines = false, append(r.strayLines, rest[:end]...)
		}
		rest = rest[end:]
	}
	return r.parseFraming() && valid && r.hasOneHost()
}

func (r *request) parseRequestLine(line string) bool {
	method, rest, _ := strings.Cut(trimLineEnd(line), " ")
	target, version, found := strings.Cut(rest, " HTTP/")
	if !httpguts.ValidHeaderFieldName(method) || !found && !strings.HasPrefix(target, "/") {
		return false
	}
	r.method, r.target = method, target
	major, minor, ok := http.ParseHTTPVersion("HTTP/" + version)
	r.http10 = major < 1 || major == 1 && minor == 0
	return ok && target != "" && !strings.ContainsFunc(target, func(c rune) bool { return c <= ' ' || c > '~' })
}

// fieldEnd returns the length of the first line and of any that are folded onto it.
func fieldEnd(lines string) (end int) {
	for line := range strings.Lines(lines) {
		if end > 0 && line[0] != ' ' && line[0] != '\t' {
			break
		}
		end += len(line)
	}
	return end
}

var folding = regexp.MustCompile(`\r?\n[ \t]+`)

func (r *request) parseField(field string) bool {
	name, value, found := strings.Cut(field, ":")
	if strings.Contains(value, "\n") {
		value = folding.ReplaceAllString(value, " ")
	}
	if !found || !httpguts.ValidHeaderFieldName(name) || strings.ContainsAny(value, "\x00\r\v\f") {
		return false
	}
	r.header.Add(name, strings.Trim(value, " \t"))
	return true
}

func (r *request) parseFraming() bool {
	if _, ok := r.header.Lookup("Transfer-Encoding"); ok {
		codings := r.header.list("Transfer-Encoding")
		r.chunked = len(codings) == 1 && strings.EqualFold(codings[0], "chunked")
		return r.chunked
	}
	if _, ok := r.header.Lookup("Content-Length"); !ok {
		return true
	}
	lengths := r.header.list("Content-Length")
	for _, length := range lengths {
		if length != lengths[0] || strings.Trim(length, "0123456789") != "" {
			return false
		}
		// A number too large for 64 bits parses as the largest, which is past MaxBody too.
		r.length, _ = strconv.ParseInt(length, 10, 64)
	}
	return len(lengths) > 0
}

func (r *request) hasOneHost() bool {
	hosts := 0
	for _, f := range r.header {
		if strings.EqualFold(f.Name, "Host") {
			hosts++
		}
	}
	return hosts == 1 || hosts == 0 && r.http10
}

func (r *request) wantsClose() bool { return r.http10 || r.header.hasToken("Connection", "close") }

func (r *request) expectsContinue() bool {
	return !r.http10 && r.header.hasToken("Expect", "100-continue")
}

func (r *request) toHTTP(ctx context.Context, remote string) *http.Request {
	path, query, _ := strings.Cut(r.target, "?")
	out := &http.Request{
		Method:        r.method,
		URL:           &url.URL{Path: percent.Decode(path), RawQuery: query},
		RequestURI:    r.target,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Host:          r.header.Get("Host"),
		Header:        make(http.Header, len(r.header)),
		Body:          io.NopCloser(bytes.NewReader(r.content)),
		ContentLength: int64(len(r.content)),
		RemoteAddr:    remote,
	}
	if r.http10 {
		out.Proto, out.ProtoMinor = "HTTP/1.0", 0
	}
	for _, f := range r.header {
		name := textproto.CanonicalMIMEHeaderKey(f.Name)
		out.Header[name] = append(out.Header[name], f.Value)
	}
	return out.WithContext(ctx)
}

func trimLineEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}
