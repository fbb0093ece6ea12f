package smolagents

import (
	_ "embed"
	"net/http"
	"slices"
	"strings"

	"antlion/emulators/internal/fastapi"
)

const typeCSS = "text/css; charset=utf-8"

var (
	//go:embed assets/theme.css
	themeFile string
	//go:embed assets/chat.css
	styleFile []byte
	//go:embed assets/chat.js
	scriptFile []byte
	//go:embed assets/logo.svg
	logoFile []byte

	logo = fastapi.StaticFile("image/svg+xml", logoFile)
	// bundle has the names that the page asks for, in the style of Gradio's build.
	bundle = map[string]fastapi.Handler{
		"index-Bq7mXk2d.css": fastapi.StaticFile(typeCSS, styleFile),
		"index-D4fLw9Tz.js":  fastapi.StaticFile("application/javascript", scriptFile),
	}
)

// folder serves files by the route's path parameter, with Gradio's refusals.
func folder(files map[string]fastapi.Handler) fastapi.Handler {
	return func(c *fastapi.Context) *fastapi.Response {
		name, status := c.Param("path"), http.StatusNotFound
		switch {
		case files[name] != nil:
			return files[name](c)
		case name == "":
			status = http.StatusBadRequest
		case name[0] == '/' || strings.Contains(name, "://") || slices.Contains(strings.Split(name, "/"), ".."):
			status = http.StatusForbidden
		}
		c.Exchange.SetUnrouted(true)
		return fastapi.Detail(status, http.StatusText(status))
	}
}
