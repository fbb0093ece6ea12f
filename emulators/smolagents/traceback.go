package smolagents

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"antlion/emulators/internal/fastapi"
)

type frame struct {
	file     string
	line     int
	function string
	source   string
}

const (
	stdlib       = "/usr/local/lib/python3.10/"
	packages     = stdlib + "site-packages/"
	gradioRoutes = packages + "gradio/routes.py"
	appFile      = "/home/user/app/main.py"
)

var (
	starletteFrames = []frame{
		{packages + "starlette/middleware/errors.py", 165, "__call__", "await self.app(scope, receive, _send)"},
		{packages + "starlette/middleware/exceptions.py", 62, "__call__", "await wrap_app_handling_exceptions(self.app, conn)(scope, receive, send)"},
		{packages + "starlette/_exception_handler.py", 53, "wrapped_app", "raise exc"},
		{packages + "starlette/_exception_handler.py", 42, "wrapped_app", "await app(scope, receive, sender)"},
		{packages + "starlette/routing.py", 714, "__call__", "await self.middleware_stack(scope, receive, send)"},
		{packages + "starlette/routing.py", 734, "app", "await route.handle(scope, receive, send)"},
		{packages + "starlette/routing.py", 288, "handle", "await self.app(scope, receive, send)"},
		{packages + "starlette/routing.py", 76, "app", "await wrap_app_handling_exceptions(app, request)(scope, receive, send)"},
		{packages + "starlette/_exception_handler.py", 53, "wrapped_app", "raise exc"},
		{packages + "starlette/_exception_handler.py", 42, "wrapped_app", "await app(scope, receive, sender)"},
		{packages + "starlette/routing.py", 73, "app", "response = await f(request)"},
	}
	messageFrames = []frame{
		{appFile, 199, "chat", `message = data.get("message", "").strip()`},
	}
	loadsFrames = []frame{
		{appFile, 198, "chat", "data = await request.json()"},
		{packages + "starlette/requests.py", 249, "json", "self._json = json.loads(body)"},
		{stdlib + "json/__init__.py", 346, "loads", "return _default_decoder.decode(s)"},
	}
	decoderFrames = []frame{
		{stdlib + "json/decoder.py", 337, "decode", "obj, end = self.raw_decode(s, idx=_w(s, 0).end())"},
		{stdlib + "json/decoder.py", 353, "raw_decode", "obj, end = self.scan_once(s, idx)"},
	}
	// Gradio's CORS middleware sits second in Starlette's stack.
	gradioFrames = slices.Concat(
		starletteFrames[:1],
		[]frame{{packages + "gradio/route_utils.py", 834, "__call__", "await self.app(scope, receive, send)"}},
		starletteFrames[1:],
		[]frame{
			{packages + "fastapi/routing.py", 301, "app", "raw_response = await run_endpoint_function("},
			{packages + "fastapi/routing.py", 212, "run_endpoint_function", "return await dependant.call(**values)"},
		},
	)
)

// Gradio's own frames, for the two ways of naming a function that is not there.
var (
	callFrame    = frame{gradioRoutes, 1238, "simple_predict_post", "fn = route_utils.get_fn("}
	predictFrame = frame{gradioRoutes, 1188, "predict", "fn = route_utils.get_fn(blocks=app.get_blocks(), api_name=api_name, body=body)"}
	joinFrames   = []frame{
		{gradioRoutes, 1256, "queue_join", "return await queue_join_helper(body, request, username)"},
		{gradioRoutes, 1274, "queue_join_helper", "success, event_id = await blocks._queue.push("},
		{packages + "gradio/queueing.py", 225, "push", "fn = session_state.blocks_config.fns[body.fn_index]"},
	}
	unknownNameFrame  = frame{packages + "gradio/route_utils.py", 229, "get_fn", "raise FnIndexInferError("}
	unknownIndexFrame = frame{packages + "gradio/route_utils.py", 233, "get_fn", "return fns[body.fn_index]"}
)

// traceback is the 500 of a server in debug mode.
func traceback(c *fastapi.Context, exception string, stack ...[]frame) *fastapi.Response {
	frames := slices.Concat(stack...)
	if strings.Contains(c.Exchange.Header().Get("Accept"), "text/html") {
		r := fastapi.Uncaught(debuggerPage(exception, frames))
		r.Header = fastapi.Content(r.Status, fastapi.TypeHTML, r.Body).Header
		return r
	}
	var text strings.Builder
	text.WriteString("Traceback (most recent call last):\n")
	for _, f := range frames {
		fmt.Fprintf(&text, "  File \"%s\", line %d, in %s\n    %s\n", f.file, f.line, f.function, f.source)
	}
	return fastapi.Uncaught(text.String() + exception + "\n")
}

//go:embed assets/debugger.html
var debuggerFile string

// debuggerPage has the innermost frame first, and the exception without its module.
func debuggerPage(exception string, frames []frame) string {
	var list strings.Builder
	for _, f := range slices.Backward(frames) {
		fmt.Fprintf(&list, `<p class="frame-title">File <span class="frame-filename">%s</span>, line <i>%d</i>, in <b>%s</b></p>`+"\n"+
			`<pre class="source-code">%d. %s</pre>`+"\n", f.file, f.line, f.function, f.line, html.EscapeString(f.source))
	}
	class, _, _ := strings.Cut(exception, ":")
	exception = exception[strings.LastIndex(class, ".")+1:]
	return strings.NewReplacer("$error", html.EscapeString(exception), "$frames", list.String()).Replace(debuggerFile)
}
