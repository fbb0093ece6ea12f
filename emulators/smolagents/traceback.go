package smolagents

import (
	"fmt"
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
	stdlib   = "/usr/local/lib/python3.10/"
	packages = stdlib + "site-packages/"
	appFile  = "/home/user/app/main.py"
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

// traceback is the 500 of a server in debug mode.
func traceback(exception string, stack ...[]frame) *fastapi.Response {
	var text strings.Builder
	text.WriteString("Traceback (most recent call last):\n")
	for _, f := range slices.Concat(stack...) {
		fmt.Fprintf(&text, "  File \"%s\", line %d, in %s\n    %s\n", f.file, f.line, f.function, f.source)
	}
	return fastapi.Uncaught(text.String() + exception + "\n")
}
