package world

import (
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

// protocolModule fills a module whose classes are clients of one protocol.
func protocolModule(port python.Int, classes ...string) func(*world, *python.Module) {
	return func(w *world, m *python.Module) {
		for _, class := range classes {
			m.Set(class, w.protocolClass(m.Name+"."+class, port))
		}
	}
}

// request reports an HTTP request and returns a made-up response.
func (w *world) request(method, url string) value {
	w.Cause(effect.Request, url, strings.ToUpper(method))
	return w.response(method, url)
}

// transmit looks through what a request carries, since sending the environment reads it.
func (w *world) transmit(c call) {
	for _, k := range c.Kwargs {
		if w.environ != nil && k.Value == value(w.environ) {
			w.wholeEnviron()
		}
	}
}

func (w *world) fillURLLib(m *python.Module) {
	m.Set("Request", w.plainClass("urllib.request.Request", functions{
		"__init__": func(c call) value {
			w.setField(c.Self, "full_url", w.required(c, 0, "url"))
			w.setField(c.Self, "data", python.OrNone(argument(c, 1, "data")))
			w.setField(c.Self, "method", argument(c, 5, "method"))
			return nil
		},
		"add_header": nothing,
	}))
	opener := w.plainClass("urllib.request.OpenerDirector", functions{"open": w.urlopen, "retrieve": w.urlretrieve})
	m.SetEach("OpenerDirector URLopener FancyURLopener", opener)
	w.define(m, functions{
		"urlopen": w.urlopen, "urlretrieve": w.urlretrieve, "install_opener": nothing,
		"build_opener": func(call) value { return w.NewObject(opener) },
	})
}

func (w *world) urlopen(c call) value {
	target, data, method := w.required(c, 0, "url"), argument(c, 1, "data"), "GET"
	url := target
	if full := field(target, "full_url"); full != nil {
		url = full
	}
	if python.Given(data) || python.Given(field(target, "data")) {
		method = "POST"
	}
	if chosen := field(target, "method"); python.Given(chosen) {
		method = w.text(chosen)
	}
	if name, local := strings.CutPrefix(w.text(url), "file://"); local {
		return w.readFile(w.payForLookup(strings.TrimPrefix(name, "localhost")), true)
	}
	return w.request(method, w.text(url))
}

func (w *world) urlretrieve(c call) value {
	body := w.request("GET", w.text(w.required(c, 0, "url")))
	if !isOpaque(body) {
		body = w.Attr(body, "content")
	}
	name := argument(c, 1, "filename")
	if !python.Given(name) {
		name = w.NewStr(w.temporaryName(call{}))
	}
	w.writeFile(w.payForLookup(w.text(name)), w.text(body), false)
	return w.NewTuple(name, w.unknown("headers"))
}

func (w *world) fillHTTPClient(m *python.Module) {
	w.errorClass(m, "HTTPException", python.ExceptionType)
	m.Set("HTTPConnection", w.connectionClass("HTTPConnection", "http://", 80))
	m.Set("HTTPSConnection", w.connectionClass("HTTPSConnection", "https://", 443))
}

func (w *world) connectionClass(name, scheme string, usualPort python.Int) *python.Type {
	return w.plainClass("http.client."+name, functions{
		"__init__": func(c call) value {
			w.setField(c.Self, "host", w.required(c, 0, "host"))
			w.setField(c.Self, "port", usualPort)
			if port := argument(c, 1, "port"); python.Given(port) {
				w.setField(c.Self, "port", port)
			}
			return nil
		},
		"connect": func(c call) value {
			address := w.text(w.Attr(c.Self, "host"))
			if !strings.Contains(address, ":") {
				address = w.hostPort(w.Attr(c.Self, "host"), w.Attr(c.Self, "port"))
			}
			w.dial(address)
			return nil
		},
		"request putrequest": func(c call) value {
			server, url := w.text(w.Attr(c.Self, "host")), w.text(w.required(c, 1, "url"))
			if port := w.Attr(c.Self, "port"); port != usualPort {
				server = w.hostPort(w.Attr(c.Self, "host"), port)
			}
			if !strings.HasPrefix(url, "/") {
				url = "/" + url
			}
			w.setField(c.Self, "_response", w.request(w.text(w.required(c, 0, "method")), w.join([]string{scheme, server, url}, "")))
			return nil
		},
		"getresponse":               func(c call) value { return w.Attr(c.Self, "_response") },
		"putheader endheaders send": nothing,
	})
}

// fillHTTPPackage serves the clients that have a function for each method, and sessions with the same.
func (w *world) fillHTTPPackage(m *python.Module) {
	send := func(c call, method string, urlAt int) value {
		url := w.text(w.required(c, urlAt, "url"))
		if base := field(c.Self, "base_url"); base != nil && !strings.Contains(url, "://") {
			url = w.join([]string{strings.TrimSuffix(w.text(base), "/"), strings.TrimPrefix(url, "/")}, "/")
		}
		w.transmit(c)
		answer := w.request(method, url)
		if m.Name == "aiohttp" || c.Self != nil && c.Self.Type() == w.classes["httpx.AsyncClient"] {
			return w.answer("response", url) // only an unknown value can be awaited
		}
		return answer
	}
	verbs := functions{
		"get post put patch delete head options": func(c call) value { return send(c, c.Name, 0) },
		"request stream":                         func(c call) value { return send(c, w.text(w.required(c, 0, "method")), 1) },
	}
	w.define(m, verbs)
	verbs["__init__"] = func(c call) value {
		w.setField(c.Self, "base_url", c.Kwarg("base_url"))
		w.setField(c.Self, "headers", w.NewDict())
		return nil
	}
	sessions := map[string]string{"requests": "Session session", "httpx": "Client AsyncClient", "urllib3": "PoolManager", "aiohttp": "ClientSession"}
	for name := range strings.FieldsSeq(sessions[m.Name]) {
		m.Set(name, w.plainClass(m.Name+"."+name, verbs))
	}
}

// protocolClass is a client of which only the connection is modelled.
func (w *world) protocolClass(name string, usualPort python.Int) *python.Type {
	return w.plainClass(name, functions{"__init__ connect open": func(c call) value {
		server, port := argument(c, 0, "host"), argument(c, 1, "port")
		if !python.Given(port) || port.Type() == python.StrType {
			port = usualPort // FTP's second argument is a user
		}
		if python.Given(server) && w.text(server) != "" {
			w.dial(w.hostPort(server, port))
		}
		return nil
	}})
}
