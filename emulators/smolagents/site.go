package smolagents

import (
	"cmp"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

// In these files, a word that starts with $ is filled in by newSite.
var (
	//go:embed assets/config.json
	configFile string
	//go:embed assets/endpoints.json
	endpointsFile string
	//go:embed assets/messages.json
	messagesFile string
	//go:embed assets/index.html
	pageFile string
)

// A site holds the documents that describe the Gradio app, rendered once.
type site struct {
	appID        string
	info         string
	config, page rooted
}

// rooted is a document with a gap for the app's address.
type rooted struct{ before, after []byte }

// inScript keeps JSON from ending the script element that holds it.
var inScript = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

func newSite() site {
	s := site{appID: strconv.FormatUint(rand.Uint64(), 10)}
	heap := 0x7F00_0000_0000 + rand.Uint64N(1<<28)<<12
	address := func(offset uint64) string { return fmt.Sprintf("%#x", heap+offset) }
	fill := strings.NewReplacer(`"$messages"`, messagesFile, `"$app_id"`, s.appID,
		"$address1", address(0xF6640), "$address2", address(0x870), "$address3", address(0x900))

	// The text box and the button each have a copy of the endpoints.
	endpoints := mustDecode(fill.Replace(endpointsFile))
	for _, e := range slices.Clone(endpoints) {
		endpoints = append(endpoints, pyjson.Member{Key: e.Key + "_1", Value: e.Value})
	}
	s.info = mustEncode(pyjson.Obj("named_endpoints", endpoints, "unnamed_endpoints", pyjson.Object{}))

	config := mustEncode(append(mustDecode(fill.Replace(configFile)), pyjson.Obj("root", "$root", "username", nil)...))
	s.config = cutAtRoot(config)
	s.page = cutAtRoot(strings.NewReplacer("$config", inScript.Replace(config), "$info", inScript.Replace(s.info)).Replace(pageFile))
	return s
}

func mustDecode(embedded string) pyjson.Object {
	v, err := pyjson.Decoder{}.Decode(embedded)
	if err != nil {
		panic(err)
	}
	return v.(pyjson.Object)
}

func mustEncode(embedded pyjson.Object) string {
	text, err := pyjson.Compact(embedded)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func cutAtRoot(document string) rooted {
	before, after, _ := strings.Cut(document, `"$root"`)
	return rooted{[]byte(before), []byte(after)}
}

func (d rooted) serve(c *fastapi.Context, contentType string) *fastapi.Response {
	root, err := pyjson.Compact(rootURL(c))
	if err != nil {
		return fastapi.InternalError()
	}
	return fastapi.Content(http.StatusOK, contentType, slices.Concat(d.before, []byte(inScript.Replace(string(root))), d.after))
}

func (s site) servePage(c *fastapi.Context) *fastapi.Response {
	return s.page.serve(c, fastapi.TypeHTML)
}

func (s site) serveConfig(c *fastapi.Context) *fastapi.Response {
	return s.config.serve(c, fastapi.TypeJSON)
}

func rootURL(c *fastapi.Context) string {
	forwarded, _ := c.RequestHeader("X-Forwarded-Host")
	forwarded, _, _ = strings.Cut(forwarded, ",")
	host := cmp.Or(strings.TrimSpace(forwarded), c.Host())
	if c.Exchange.Header().Get("X-Forwarded-Proto") == "https" {
		return "https://" + host
	}
	return c.Exchange.Scheme() + "://" + host
}
