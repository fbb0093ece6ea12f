package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"antlion/internal/feeds"
	"antlion/internal/feeds/format"
	"antlion/internal/feeds/taxii"
	"antlion/internal/feeds/web"
)

// previewSize is how many bytes of an export the feeds page shows.
const previewSize = 4 << 10

type feedsPage struct {
	Consumers []feedConsumer     `json:"consumers"`
	Files     []feedFile         `json:"files"`
	Policy    feeds.Description  `json:"policy"`
	Preview   feedPreview        `json:"preview"`
	Explained *feeds.Explanation `json:"explanation"`
	// OwnListener says that the consumers' URLs are those of --feeds rather than the console's.
	OwnListener bool `json:"own_listener"`
}

// A feedConsumer is a kind of tool, with what to paste into it.
type feedConsumer struct {
	Name   string      `json:"name"`
	Advice string      `json:"advice"`
	Fields []feedField `json:"fields"`
}

type feedField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type feedFile struct {
	Format  string `json:"format"`
	Summary string `json:"summary"`
	URL     string `json:"url"`
	// Private says that a feed token cannot have it.
	Private bool `json:"private"`
	// Archive says that it has no preview.
	Archive bool `json:"-"`
}

type feedPreview struct {
	Format    string `json:"format"`
	Text      string `json:"text"`
	Truncated bool   `json:"truncated"`
}

// mountFeeds serves the feeds, which take a console session as well as their own kinds of token.
func (c *console) mountFeeds(mux *http.ServeMux) {
	handler := c.Feeds.OnConsole(func(r *http.Request) bool {
		_, err := c.session(r)
		return err == nil
	})
	mux.Handle(web.FilesRoot, handler)
	mux.Handle(web.TAXIIRoot, handler)
}

func loadFeeds(r *request) (p feedsPage, err error) {
	if _, err := r.query(); err != nil {
		return p, err
	}
	service, search := r.console.Feeds, strings.TrimSpace(r.param("q"))
	here := "http://" + r.Host
	if isSecure(r.Request) {
		here = "https://" + r.Host
	}
	site := cmp.Or(r.console.FeedsURL, here)
	p = feedsPage{
		Consumers: feedConsumers(site), Files: feedFiles(here, search), Policy: service.Feed.Describe(), OwnListener: r.console.FeedsURL != "",
		Preview: feedPreview{Format: cmp.Or(r.param("preview"), "blocklist")},
	}
	p.Preview.Text, p.Preview.Truncated, err = service.Preview(r.Context(), p.Preview.Format, search, previewSize)
	if status, refused := web.Refused(err); refused {
		return p, refuse(status, "%v", err)
	}
	if value := strings.TrimSpace(r.param("explain")); value != "" && err == nil {
		p.Explained = &feeds.Explanation{Value: value, Reasons: []string{"It is not an address, a domain, a URL or a full SHA-256 hash."}}
		if feeds.Explainable(value) {
			*p.Explained, err = service.Feed.Explain(r.Context(), value)
		}
	}
	return p, err
}

func feedFiles(site, search string) (files []feedFile) {
	for _, f := range format.All() {
		address := site + web.FilesRoot + f.AsOneFile().File
		if search != "" {
			address += "?q=" + url.QueryEscape(search)
		}
		files = append(files, feedFile{f.Name, f.Summary, address, f.Private, f.IsArchive()})
	}
	return files
}

func feedConsumers(site string) []feedConsumer {
	server := []feedField{{"Discovery", site + web.TAXIIRoot}, {"API root", site + web.TAXIIRoot + "feeds/"}}
	for _, c := range taxii.Collections() {
		server = append(server, feedField{"Collection: " + c.Alias, c.ID})
	}
	file := func(name string) string {
		f, _ := format.Named(name)
		return site + web.FilesRoot + f.File + "?token=TOKEN"
	}
	return []feedConsumer{
		{"Firewall", "A URL table or external list, with one address a line.", []feedField{{"URL", file("blocklist")}}},
		{"MISP", "A feed with the source format “MISP Feed”.", []feedField{{"URL", site + web.TokenRoot + "TOKEN/misp"}}},
		{"OpenCTI, Sentinel and other TAXII 2.1 clients", "The token is the password, with any user name.", server},
		{"Scripts and SIEM look-up tables", "They can also send the token as a Bearer token.", []feedField{{"CSV", file("csv")}, {"STIX 2.1", file("stix")}}},
	}
}
