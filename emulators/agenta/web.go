package agenta

import (
	_ "embed"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/text/pyjson"
)

//go:embed shell.html
var shellPage string

//go:embed front.js
var frontScript []byte

//go:embed front.css
var frontStyle []byte

var pagePath = regexp.MustCompile(`^/(apps|auth|testsets|observability|settings|workspaces/accept|` +
	`apps/[^/]+/(overview|playground|variants|traces|deployments|endpoints))$`)

// webFront is the Next.js server that gets every path outside the API.
type webFront struct {
	shell, notFound []byte
	assets          map[string]asset // by path
}

type asset struct {
	contentType string
	body        []byte
}

const typeScript = "application/javascript; charset=UTF-8"

func newWebFront(keys keyring) webFront {
	build := mint.Spell(keys.derive(21, "web build", ""))
	script := fmt.Sprintf("/_next/static/chunks/pages/_app-%x.js", keys.derive(8, "web script", ""))
	style := fmt.Sprintf("/_next/static/css/%x.css", keys.derive(8, "web style", ""))
	page := func(title, content string) []byte {
		return []byte(strings.NewReplacer("{title}", title, "{content}", content, "{build}", build,
			"{script}", script, "{style}", style, "\n", "").Replace(shellPage))
	}
	return webFront{
		shell:    page("Agenta: The LLMOps platform.", ""),
		notFound: page("404: This page could not be found", "<h1>404</h1><h2>This page could not be found.</h2>"),
		assets: map[string]asset{
			script:                {typeScript, frontScript},
			style:                 {"text/css; charset=UTF-8", frontStyle},
			"/assets/favicon.ico": {"image/x-icon", icon()},
		},
	}
}

func (w webFront) serve(c *fastapi.Context) *fastapi.Response {
	r := w.route(c)
	r.Bare = true
	r.Header.Add("date", fastapi.HTTPDate(c.Exchange.Time()))
	return r
}

func (w webFront) route(c *fastapi.Context) *fastapi.Response {
	if a, ok := w.assets[c.Path]; ok {
		return fastapi.Content(http.StatusOK, a.contentType, a.body).Prepend(fastapi.Fields("cache-control", "public, max-age=0"))
	}
	path := strings.TrimSuffix(c.Path, "/")
	switch isPage := pagePath.MatchString(path); {
	case c.Path == "/":
		return permanentRedirect("/apps")
	case c.Path == "/__env.js":
		return environment(c)
	case isPage && path != c.Path:
		return permanentRedirect(fastapi.Quote(path, "/"))
	case isPage:
		return nextPage(http.StatusOK, w.shell)
	}
	c.Exchange.SetUnrouted(true)
	return nextPage(http.StatusNotFound, w.notFound)
}

func nextPage(status int, html []byte) *fastapi.Response {
	return fastapi.Content(status, fastapi.TypeHTML, html).Prepend(fastapi.Fields("vary", "Accept-Encoding", "x-powered-by", "Next.js"))
}

func permanentRedirect(path string) *fastapi.Response {
	return fastapi.Content(http.StatusPermanentRedirect, "", []byte(path)).Prepend(fastapi.Fields("location", path, "refresh", "0;url="+path))
}

func environment(c *fastapi.Context) *fastapi.Response {
	site := c.BaseURL()
	env, err := pyjson.Compact(pyjson.Obj(
		"NEXT_PUBLIC_AGENTA_LICENSE", "oss", "NEXT_PUBLIC_AGENTA_API_URL", site+apiPrefix, "NEXT_PUBLIC_AGENTA_WEB_URL", site,
		"NEXT_PUBLIC_POSTHOG_API_KEY", "", "NEXT_PUBLIC_CRISP_WEBSITE_ID", ""))
	if err != nil {
		return fastapi.InternalError()
	}
	return fastapi.Content(http.StatusOK, typeScript, fmt.Appendf(nil, "window.__env = %s;\n", env))
}
