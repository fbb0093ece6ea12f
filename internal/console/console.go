// Package console serves the researcher's web pages and the JSON API.
//
// The two are one table, [routes]. Each [page] in it has a function that loads a
// typed value; the page's template renders that value, and the same path under
// /api/v1 returns it as JSON. An [action] is likewise a form and an API call.
// Everything shown came from a visitor, so templates get plain strings and the
// content security policy allows no inline script or style.
package console

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"antlion/capture"
	"antlion/internal/console/listing"
	"antlion/internal/feeds/web"
	"antlion/internal/query"
	"antlion/internal/webserver"
	"antlion/storage"
)

// apiRoot is where each page and action is served as JSON.
const apiRoot = "/api/v1"

// Config is what a console works with.
type Config struct {
	Store *storage.Store
	// Language returns the query language as of now.
	Language func() query.Language
	// Analyze and Colour read hostile text, in workers. With an error, Analyze returns the best that could be had.
	Analyze func(ctx context.Context, text string) (capture.Analysis, error)
	Colour  listing.Colourer
	// GeoIPBuilt returns when the oldest GeoIP file in use was made, or zero. It may be nil.
	GeoIPBuilt func() time.Time
	// Notice, if set, is shown at the top of every page.
	Notice string
	// Feeds is served beside the pages. FeedsURL is where its own listener is, if it has one.
	Feeds    *web.Service
	FeedsURL string
	// Healthy is behind /healthz, and Metrics behind /metrics. Either may be nil.
	Healthy func() bool
	Metrics http.Handler
	// Hosts are the names that it answers to, besides localhost.
	Hosts  []string
	Logger *slog.Logger
}

type console struct {
	Config
	templates templates
	tokens    *webserver.Tokens
}

// New returns the console's handler.
func New(config Config) (http.Handler, error) {
	c := &console{Config: config, tokens: webserver.NewTokens(config.Store.Parts().Access)}
	var err error
	if c.templates, err = parseTemplates(); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for _, r := range routes() {
		if r.api() {
			mux.Handle(r.method+" "+r.apiPath(), c.handle(r, true))
		}
		if r.Path == "/" {
			mux.Handle(r.method+" /{$}", c.handle(r, false))
		} else if !r.APIOnly {
			mux.Handle(r.method+" "+r.Path, c.handle(r, false))
		}
	}
	missing := route{serve: func(*request) (any, error) { return nil, refuse(http.StatusNotFound, "There is no such page.") }}
	mux.Handle("/", c.handle(missing, false))
	mux.Handle(apiRoot+"/", c.handle(missing, true))
	mux.HandleFunc("GET /login", c.login)
	mux.HandleFunc("POST /login", c.login)
	mux.HandleFunc("POST /logout", c.logout)
	mux.HandleFunc("GET /static/{name}", serveStatic)
	c.mountFeeds(mux)
	if c.Metrics != nil {
		mux.HandleFunc("GET /metrics", c.serveMetrics)
	}
	return c.guard(mux), nil
}
