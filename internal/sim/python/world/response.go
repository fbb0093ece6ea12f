package world

import (
	"strings"

	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

// responseSize is the price of a response without its body.
const responseSize = 4 << 10

// response is the answer to a request: a 200 with made-up content, in the shape
// of both urllib's and requests' responses. On a placeholder it is unknown.
func (w *world) response(method, url string) value {
	if w.Host.Placeholder {
		return w.answer("response", url)
	}
	w.Budget.Alloc(responseSize)
	body := w.newStream("", true)
	body.data, body.origin = w.Host.DownloadContent(method, url), python.Origin{Remote: url}
	w.Budget.Step(len(body.data) / 8)
	w.Budget.Allocated(len(body.data))
	content := w.read(body, -1)
	body.position = 0
	headers := w.NewDict("Server", python.Const("nginx"), "Content-Type", python.Const(host.DownloadType(body.data)),
		"Content-Length", w.NewStr(w.Str(python.Int(len(body.data)))))
	return w.NewObject(w.responseClass(), "raw", body, "content", content, "data", content, "text", w.str(string(body.data), body.origin),
		"url", w.NewStr(url), "headers", headers, "reason", python.Const("OK"), "ok", python.Bool(true),
		"status", python.Int(200), "status_code", python.Int(200), "code", python.Int(200))
}

func (w *world) responseClass() *python.Type {
	attribute := func(name string) func(call) value {
		return func(c call) value { return w.Attr(c.Self, name) }
	}
	return w.plainClass("http.client.HTTPResponse", functions{
		"read readline readlines __iter__": func(c call) value { return w.CallMethod(w.Attr(c.Self, "raw"), c.Name, c.Args...) },
		"iter_content iter_bytes":          func(c call) value { return w.NewList(w.Attr(c.Self, "content")) },
		"json":                             w.responseJSON,
		"__repr__":                         always(python.Const("<Response [200]>")),
		"raise_for_status":                 nothing,
		"getcode":                          attribute("status"),
		"geturl":                           attribute("url"),
		"info":                             attribute("headers"),
	})
}

// responseJSON returns a dict even if the made-up body is not JSON, so that the code goes on.
func (w *world) responseJSON(c call) value {
	if text := w.Attr(c.Self, "text"); strings.HasPrefix(w.text(text), "{") {
		return w.Call(w.Member("json", "loads"), text)
	}
	return w.NewDict("status", python.Const("ok"))
}
