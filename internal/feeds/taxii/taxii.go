// Package taxii serves a feed as a read-only TAXII 2.1 server.
package taxii

import (
	"net/http"
	"slices"
	"strings"

	"antlion/internal/feeds"
	"antlion/internal/feeds/stix"
)

const (
	// Discovery and Root are the paths of the discovery resource and of the one API root.
	Discovery = "/taxii2/"
	Root      = Discovery + "feeds/"
)

// A Collection is a part of the feed that a client can poll. Its id is the same on every install.
type Collection struct {
	ID          string `json:"id"`
	Alias       string `json:"alias"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// role is empty for every indicator.
	role feeds.Role
}

var collections = []Collection{
	{"7d1f6c0e-52b4-4a39-9c57-0b8e3a6d41f2", "all", "All indicators", "Sources of exploits, the URLs and hosts that exploits name, and the hashes of exploits.", ""},
	{"c2a94e73-8f06-4d1b-b5e8-64d07f9a3c15", "sources", "Sources", "Addresses that sent an exploit or used a honeytoken.", feeds.Source},
}

// Collections returns the collections, the whole feed first.
func Collections() []Collection { return slices.Clone(collections) }

type server struct{ feed *feeds.Feed }

// An endpoint returns a resource, or an error that may be a [refusal]. It can set headers.
type endpoint func(http.Header, *http.Request) (any, error)

// Handler serves everything under [Discovery]. It refreshes the feed, and authenticates nobody.
func Handler(feed *feeds.Feed) http.Handler {
	s := server{feed}
	const collection = Root + "collections/{collection}/"
	mux := http.NewServeMux()
	for path, e := range map[string]endpoint{
		Discovery:                             s.discovery,
		Root:                                  s.root,
		Root + "collections/":                 listCollections,
		collection:                            oneCollection,
		collection + "manifest/":              s.manifest,
		collection + "objects/":               s.objects,
		collection + "objects/{id}/":          s.objects,
		collection + "objects/{id}/versions/": s.versions,
	} {
		// People leave the last slash out, and a client may drop its credentials at a redirect.
		mux.Handle(path+"{$}", e)
		mux.Handle(strings.TrimSuffix(path, "/"), e)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refusal{http.StatusNotFound, "No such resource", "The API root is " + Root + "."}.write(w)
	})
	return mux
}

func (s server) discovery(http.Header, *http.Request) (any, error) {
	// A relative root stays right behind a proxy.
	return struct {
		Title    string   `json:"title"`
		Default  string   `json:"default"`
		APIRoots []string `json:"api_roots"`
	}{s.feed.Name, Root, []string{Root}}, nil
}

func (s server) root(http.Header, *http.Request) (any, error) {
	// Nothing can be posted, but the length must be positive.
	return struct {
		Title            string   `json:"title"`
		Versions         []string `json:"versions"`
		MaxContentLength int      `json:"max_content_length"`
	}{s.feed.Name, []string{mediaType}, 1}, nil
}

type collectionResource struct {
	Collection
	CanRead    bool     `json:"can_read"`
	CanWrite   bool     `json:"can_write"`
	MediaTypes []string `json:"media_types"`
}

func (c Collection) resource() collectionResource {
	return collectionResource{Collection: c, CanRead: true, MediaTypes: []string{stix.MediaType}}
}

func listCollections(http.Header, *http.Request) (any, error) {
	var list struct {
		Collections []collectionResource `json:"collections"`
	}
	for _, c := range collections {
		list.Collections = append(list.Collections, c.resource())
	}
	return list, nil
}

func oneCollection(_ http.Header, r *http.Request) (any, error) {
	c, err := collectionOf(r)
	return c.resource(), err
}

func collectionOf(r *http.Request) (Collection, error) {
	name := strings.ToLower(r.PathValue("collection"))
	for _, c := range collections {
		if name == c.ID || name == c.Alias {
			return c, nil
		}
	}
	return Collection{}, refusal{http.StatusNotFound, "No such collection", "They are listed at " + Root + "collections/."}
}
