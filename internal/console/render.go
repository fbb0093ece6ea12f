package console

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"antlion/internal/console/listing"
	"antlion/internal/store/sensors"
)

//go:embed templates static
var assets embed.FS

// templates hold, by name, each page joined with the layout and the shared parts.
// A page is parsed at its first use, so that an unvisited console costs no memory.
type templates map[string]func() (*template.Template, error)

func parseTemplates() (templates, error) {
	files, err := fs.Glob(assets, "templates/*.html")
	all := templates{}
	for _, file := range files {
		all[strings.TrimSuffix(path.Base(file), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.New("").Funcs(functions).ParseFS(assets, "templates/parts/*.html", file)
		})
	}
	return all, err
}

// A screen is what every template is given. The page's own value is Data.
type screen struct {
	Title, Notice, User string
	Admin               bool
	URL                 *url.URL
	Data                any
	sensors.Scope
	ctx    context.Context
	colour listing.Colourer
}

// Query returns the q parameter.
func (s screen) Query() string { return s.URL.Query().Get("q") }

// With returns this page's URL with parameters changed, given as name, value.
// An empty value removes one, and any change goes back to the first page.
func (s screen) With(pairs ...string) string {
	params := s.URL.Query()
	params.Del("cursor")
	for i := 0; i+1 < len(pairs); i += 2 {
		if params.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			params.Del(pairs[i])
		}
	}
	return strings.TrimSuffix(s.URL.EscapedPath()+"?"+params.Encode(), "?")
}

// A section is an entry of the navigation.
type section struct {
	Name, Path string
	Current    bool
}

// Sections returns the navigation.
func (s screen) Sections() (sections []section) {
	for name := range strings.FieldsSeq("Overview Payloads Events Sources Sensors Indicators Credentials Files Techniques Gaps Triage Feeds Classify") {
		if name == "Sensors" && !s.Fleet {
			continue
		}
		at := "/" + strings.TrimPrefix(strings.ToLower(name), "overview")
		sections = append(sections, section{name, at, s.URL.Path == at || strings.HasPrefix(s.URL.Path, at+"/")})
	}
	return sections
}

func (c *console) render(w http.ResponseWriter, r *request, status int, s spec, value any) {
	title := s.Title
	if titled, ok := value.(interface{ Title() string }); ok {
		title = cmp.Or(titled.Title(), title)
	}
	var scope sensors.Scope
	if r.user != "" {
		scope, _ = r.store.Sensors.Scope(r.Context()) // the page may be the one that reports a failing store
	}
	// Rendered whole first, so that a fault never leaves half a page.
	var html bytes.Buffer
	err := fmt.Errorf("no template %q", s.Template)
	if load := c.templates[s.Template]; load != nil {
		var t *template.Template
		if t, err = load(); err == nil {
			shown := screen{title, c.notice(), r.user, r.admin, r.URL, value, scope, r.Context(), c.Colour}
			err = t.ExecuteTemplate(&html, "layout", shown)
		}
	}
	if err != nil {
		c.Logger.Error("cannot render a page", "template", s.Template, "error", err)
		http.Error(w, "This page cannot be shown. The log has the cause.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

var staticTypes = map[string]string{"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}

// serveStatic joins all the files of one kind, so that each part of the console keeps its own.
func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if staticTypes[name] == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", staticTypes[name]+"; charset=utf-8")
	w.Header().Set("Cache-Control", "max-age=300")
	files, _ := fs.Glob(assets, "static/*"+path.Ext(name))
	for _, file := range files {
		content, _ := assets.ReadFile(file)
		_, _ = w.Write(content)
	}
}
