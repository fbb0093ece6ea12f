package bait

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"golang.org/x/net/http/httpguts"

	"antlion/emulators/internal/fastapi"
)

type matchTable struct {
	Personas             []string
	Method, Path, Prefix string
	// Each of these must be present and contain the text.
	Header, Query map[string]string
	Body          string
}

type match struct {
	matchTable
	methods []string
	pattern *regexp.Regexp
}

func (t matchTable) compile(personas []string) (m match, _ *mistake) {
	m = match{matchTable: t, methods: strings.Fields(strings.ToUpper(strings.ReplaceAll(t.Method, ",", " ")))}
	for _, persona := range t.Personas {
		if !slices.Contains(personas, persona) {
			return m, wrong("match.personas", "unknown persona %q; want %s", persona, strings.Join(personas, ", "))
		}
	}
	if slices.ContainsFunc(m.methods, func(method string) bool { return strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-") != "" }) {
		return m, wrong("match.method", `want a method such as "POST", or several as in "GET, POST"`)
	}
	for name := range t.Header {
		if !httpguts.ValidHeaderFieldName(name) {
			return m, wrong("match.header", "%q is not a header's name", name)
		}
	}
	var failed *mistake
	m.pattern, failed = t.compilePath()
	return m, failed
}

var parameter = regexp.MustCompile(`\{(\w+)(:path)?}`)

func (t matchTable) compilePath() (*regexp.Regexp, *mistake) {
	key, end, path := "match.path", "$", cmp.Or(t.Path, t.Prefix)
	if t.Prefix != "" {
		key, end = "match.prefix", ""
	}
	switch {
	case (t.Path == "") == (t.Prefix == ""):
		return nil, wrong(key, "[match] needs either a path or a prefix")
	case !strings.HasPrefix(path, "/"):
		return nil, wrong(key, "must start with /")
	case strings.Contains(path, "?"):
		return nil, wrong(key, `cannot hold a query; write query = { name = "text" }`)
	case strings.ContainsAny(parameter.ReplaceAllString(path, ""), "{}*"):
		return nil, wrong(key, "write a parameter as {name}, or as {name:path} if it may hold slashes")
	}
	pattern, literals := "(?s)^", parameter.Split(path, -1)
	for i, p := range parameter.FindAllStringSubmatch(path, -1) {
		value := "[^/]+"
		if p[2] != "" {
			value = ".*"
		}
		pattern += regexp.QuoteMeta(fastapi.Unquote(literals[i])) + "(?P<" + p[1] + ">" + value + ")"
	}
	compiled, err := regexp.Compile(pattern + regexp.QuoteMeta(fastapi.Unquote(literals[len(literals)-1])) + end)
	if err != nil {
		return nil, wrong(key, "%v", err)
	}
	return compiled, nil
}

func (m *match) aimedAt(persona, method, path string) bool {
	return (len(m.Personas) == 0 || slices.Contains(m.Personas, persona)) &&
		(len(m.methods) == 0 || slices.Contains(m.methods, method)) && m.pattern.MatchString(path)
}

func (m *match) params(path string) (params gin.Params) {
	for i, value := range m.pattern.FindStringSubmatch(path)[1:] {
		params = append(params, gin.Param{Key: m.pattern.SubexpNames()[i+1], Value: value})
	}
	return params
}

func (m *match) conditionsHold(c *fastapi.Context) bool {
	return allContained(m.Header, c.Exchange.Header().Lookup) && allContained(m.Query, c.QueryParam) &&
		bytes.Contains(c.Exchange.Body(), []byte(m.Body))
}

func allContained(wanted map[string]string, lookup func(name string) (string, bool)) bool {
	for name, part := range wanted {
		if value, found := lookup(name); !found || !strings.Contains(value, part) {
			return false
		}
	}
	return true
}
