package stdlib

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

// urlPattern is RFC 3986's, with Python's rule for a scheme.
var urlPattern = regexp.MustCompile(`(?s)^(?:([A-Za-z][A-Za-z\d+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$`)

var (
	splitResultType = urlResultType("SplitResult", "scheme netloc path query fragment")
	parseResultType = urlResultType("ParseResult", "scheme netloc path params query fragment")
)

type urlParts struct{ scheme, netloc, path, query, fragment string }

func fillURLParse(_ *python.Interp, m *python.Module) {
	unsplit := func(in *python.Interp, c python.Call) python.Value {
		return in.NewStr(urlFrom(in, in.Bind(c, "components")[0]).String())
	}
	m.Functions(python.Natives{
		"quote": urlQuoter("/", "%20"), "quote_from_bytes": urlQuoter("/", "%20"), "quote_plus": urlQuoter("", "+"),
		"unquote": urlUnquoter("+"), "unquote_plus": urlUnquoter(" "),
		"unquote_to_bytes": func(in *python.Interp, c python.Call) python.Value {
			return in.NewBytes(percentDecoded(in, in.Bind(c, "string")[0], "+"))
		},
		"urlencode": urlEncode, "parse_qsl": parseQueryList, "parse_qs": parseQuery, "urljoin": urlJoin,
		"urlsplit": urlSplit, "urlparse": urlSplit, "urlunsplit": unsplit, "urlunparse": unsplit,
	})
}

func splitURL(in *python.Interp, text string) urlParts {
	in.Budget.Step(20 + 2*len(text))
	found := urlPattern.FindStringSubmatch(strings.TrimLeft(text, asciiBlanks)) // it matches anything
	return urlParts{strings.ToLower(found[1]), found[2], found[3], found[4], found[5]}
}

func (u urlParts) String() string {
	with := func(mark, part string) string {
		if part == "" {
			return ""
		}
		return mark + part
	}
	if u.netloc != "" || u.scheme == "file" {
		u.path = "//" + u.netloc + with("/", strings.TrimPrefix(u.path, "/")) + map[bool]string{true: "/"}[u.path == "/"]
	}
	return strings.TrimPrefix(u.scheme+":", ":") + u.path + with("?", u.query) + with("#", u.fragment)
}

func urlFrom(in *python.Interp, components python.Value) urlParts {
	texts := lists.MapSeq(in.Each(components), func(v python.Value) string { return scannedText(in, v) })
	if len(texts) == 6 {
		texts = slices.Replace(texts, 2, 4, strings.TrimSuffix(texts[2]+";"+texts[3], ";"))
	}
	if len(texts) != 5 {
		in.Raise(python.ValueError, "not enough values to unpack")
	}
	return urlParts{texts[0], texts[1], texts[2], texts[3], texts[4]}
}

func urlSplit(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "url", "scheme?", "allow_fragments?")
	u, class := splitURL(in, in.Text(args[0])), splitResultType
	if u.scheme == "" && args[1] != nil {
		u.scheme = in.Text(args[1])
	}
	texts := []string{u.scheme, u.netloc, u.path, u.query, u.fragment}
	if c.Name == "urlparse" {
		folder, file := path.Split(u.path)
		file, params, _ := strings.Cut(file, ";")
		class, texts = parseResultType, slices.Replace(texts, 2, 3, folder+file, params)
	}
	return &python.Object{Class: class, Base: in.NewTuple(in.NewStrs(texts)...)}
}

func urlResultType(name, fields string) *python.Type {
	class := python.NewFieldTuple("urllib.parse."+name, name, strings.Fields(fields)...)
	class.Partial = true
	getters := python.Getters{}
	for _, name := range strings.Fields("username password hostname port") {
		getters[name] = func(in *python.Interp, self python.Value) python.Value {
			return netlocPart(in, urlFrom(in, self).netloc, name)
		}
	}
	return class.Getters(getters).Methods(python.Natives{
		"geturl": func(in *python.Interp, c python.Call) python.Value { return in.NewStr(urlFrom(in, c.Self).String()) },
	})
}

func netlocPart(in *python.Interp, netloc, name string) python.Value {
	at := strings.LastIndexByte(netloc, '@')
	user, password, _ := strings.Cut(netloc[:max(0, at)], ":")
	host, port, _ := strings.Cut(netloc[at+1:], ":")
	if bracketed, ok := strings.CutPrefix(netloc[at+1:], "["); ok {
		host, port, _ = strings.Cut(bracketed, "]")
		port = strings.TrimPrefix(port, ":")
	}
	switch text := map[string]string{"username": user, "password": password, "hostname": strings.ToLower(host), "port": port}[name]; {
	case text == "":
		return python.None
	case name != "port":
		return in.NewStr(text)
	case strings.Trim(port, "0123456789") != "":
		in.Raise(python.ValueError, "Port could not be cast to integer value as %s", in.Quote(port))
	}
	return in.Call(python.IntType, in.NewStr(port))
}

func urlJoin(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "base", "url", "allow_fragments?")
	base, u := splitURL(in, in.Text(args[0])), splitURL(in, in.Text(args[1]))
	if u.scheme = cmp.Or(u.scheme, base.scheme); u.scheme != base.scheme || u.netloc != "" {
		return in.NewStr(u.String())
	}
	if u.netloc = base.netloc; u.path == "" {
		u.path, u.query = base.path, cmp.Or(u.query, base.query)
		return in.NewStr(u.String())
	}
	if folder, _ := path.Split(base.path); u.path[0] != '/' {
		u.path = cmp.Or(folder, map[bool]string{true: "/"}[u.netloc != ""]) + u.path
	}
	_, last := path.Split(u.path)
	if u.path = path.Clean(u.path); strings.Trim(last, ".") == "" && u.path != "/" {
		u.path += "/"
	}
	return in.NewStr(u.String())
}

func percentEncoded(in *python.Interp, v python.Value, safe, space string) string {
	text, _, ok := textOrData(in, v)
	if !ok {
		in.Raise(python.TypeError, "quote_from_bytes() expected bytes")
	}
	in.Budget.Step(len(text) * (2 + len(safe)/64))
	var out strings.Builder
	for _, b := range []byte(text) {
		switch {
		case strings.IndexByte(base64Alphabet[:62]+"_.-~", b) >= 0, b < 0x80 && strings.IndexByte(safe, b) >= 0:
			out.WriteByte(b)
		case b == ' ':
			out.WriteString(space)
		default:
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

func urlQuoter(safe, space string) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args, safe := in.Bind(c, "string", "safe?", "encoding?", "errors?"), safe
		if args[1] != nil {
			safe, _, _ = textOrData(in, args[1])
		}
		return in.NewStr(percentEncoded(in, args[0], safe, space))
	}
}

func percentDecoded(in *python.Interp, v python.Value, plus string) (data []byte) {
	text, _, _ := textOrData(in, v)
	in.Budget.Step(len(text) / 2)
	for text = strings.ReplaceAll(text, "+", plus); text != ""; {
		if text[0] == '%' && len(text) >= 3 {
			if b, err := hex.DecodeString(text[1:3]); err == nil {
				in.Decoded("url")
				data, text = append(data, b...), text[3:]
				continue
			}
		}
		data, text = append(data, text[0]), text[1:]
	}
	return data
}

func unquoted(in *python.Interp, v python.Value, plus string) python.Value {
	return in.NewStr(in.Decode(percentDecoded(in, v, plus), "", "replace"))
}

func urlUnquoter(plus string) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		return unquoted(in, in.Bind(c, "string", "encoding?", "errors?")[0], plus)
	}
}

func urlEncode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "query", "doseq?", "...")
	pairs := args[0]
	if in.FindAttr(in.Known(pairs), "items") != nil {
		pairs = in.CallMethod(pairs, "items")
	}
	quoted := func(v python.Value) string {
		if _, binary := v.(*python.Bytes); !binary {
			v = python.Const(in.Str(v))
		}
		return percentEncoded(in, v, "", "+")
	}
	var fields []string
	for pair := range in.Each(pairs) {
		values := []python.Value{in.Item(pair, python.Int(1))}
		if class := values[0].Type(); in.Flag(args[1]) && (class == python.ListType || class == python.TupleType) {
			values = in.Collect(values[0])
		}
		for _, v := range values {
			fields = append(fields, quoted(in.Item(pair, python.Int(0)))+"="+quoted(v))
		}
	}
	return in.NewStr(strings.Join(fields, "&"))
}

func parseQueryList(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "qs", "keep_blank_values?", "...")
	var pairs []python.Value
	for field := range strings.SplitSeq(scannedText(in, args[0]), "&") {
		in.Budget.Step(1)
		if name, value, _ := strings.Cut(field, "="); value != "" || field != "" && in.Flag(args[1]) {
			pairs = append(pairs, in.NewTuple(unquoted(in, python.Const(name), " "), unquoted(in, python.Const(value), " ")))
		}
	}
	return in.NewList(pairs...)
}

func parseQuery(in *python.Interp, c python.Call) python.Value {
	dict := in.NewDict()
	for pair := range in.Each(parseQueryList(in, c)) {
		items := tupleItems(pair)
		in.CallMethod(in.CallMethod(dict, "setdefault", items[0], in.NewList()), "append", items[1])
	}
	return dict
}
