package taxii

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"time"

	"antlion/internal/feeds"
	"antlion/internal/feeds/stix"
)

const (
	addedFirst = "X-TAXII-Date-Added-First"
	addedLast  = "X-TAXII-Date-Added-Last"
)

func dateAdded(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

type paging struct {
	More bool   `json:"more,omitempty"`
	Next string `json:"next,omitempty"`
}

type envelope struct {
	paging
	Objects []stix.Object `json:"objects,omitempty"`
}

func (s server) objects(header http.Header, r *http.Request) (any, error) { return s.page(header, r) }

func (s server) manifest(header http.Header, r *http.Request) (any, error) {
	type record struct {
		ID        string `json:"id"`
		DateAdded string `json:"date_added"`
		Version   string `json:"version"`
		MediaType string `json:"media_type"`
	}
	page, err := s.page(header, r)
	var records []record
	for _, o := range page.Objects {
		records = append(records, record{o.ID, dateAdded(o.Added), stix.Timestamp(o.Version), stix.MediaType})
	}
	return struct {
		paging
		Objects []record `json:"objects,omitempty"`
	}{page.paging, records}, err
}

func (s server) versions(header http.Header, r *http.Request) (any, error) {
	page, err := s.page(header, r)
	var list struct {
		Versions []string `json:"versions,omitempty"`
	}
	for _, o := range page.Objects {
		list.Versions = append(list.Versions, stix.Timestamp(o.Version))
	}
	return list, err
}

// page returns the objects that a request asks for, and sets the headers that date them.
func (s server) page(header http.Header, r *http.Request) (envelope, error) {
	c, err := collectionOf(r)
	if err != nil {
		return envelope{}, err
	}
	f, err := parseFilter(r.URL.RawQuery)
	if err != nil {
		return envelope{}, err
	}
	if _, err := s.feed.Refresh(r.Context(), nil); err != nil {
		return envelope{}, err
	}
	if id := r.PathValue("id"); id != "" {
		// An object that the filters leave out is an empty result, and not a missing one.
		f.ids = []string{id}
		found, err := s.read(r.Context(), c, filter{limit: 1, ids: f.ids})
		if err != nil {
			return envelope{}, err
		}
		if len(found.Objects) == 0 {
			return envelope{}, refusal{http.StatusNotFound, "No such object", "It may have expired."}
		}
	}
	page, err := s.read(r.Context(), c, f)
	if err != nil {
		return envelope{}, err
	}
	if n := len(page.Objects); n > 0 {
		header.Set(addedFirst, dateAdded(page.Objects[0].Added))
		header.Set(addedLast, dateAdded(page.Objects[n-1].Added))
	} else if !f.after.IsZero() {
		// Without this a client may go on from its own clock, which can be ahead of ours.
		header.Set(addedLast, dateAdded(f.after))
	}
	return page, nil
}

func (s server) read(ctx context.Context, c Collection, f filter) (envelope, error) {
	selection := feeds.Selection{AddedAfter: f.after}
	prefixes := f.idPrefixes()
	if len(prefixes) == 1 {
		selection.IDPrefix = prefixes[0]
	}
	keep := func(in feeds.Indicator) bool {
		wanted := func(prefix []byte) bool { return bytes.HasPrefix(in.ID[:], prefix) }
		return (c.role == "" || in.Role == c.role) && (len(f.ids) == 0 || slices.ContainsFunc(prefixes, wanted))
	}
	var page envelope
	for object, err := range stix.Changes(ctx, s.feed, selection, keep) {
		if err != nil {
			return envelope{}, err
		}
		if !f.matches(object) {
			continue
		}
		if len(page.Objects) == f.limit {
			page.paging = paging{More: true, Next: next(page.Objects[f.limit-1])}
			break
		}
		page.Objects = append(page.Objects, object)
	}
	return page, nil
}
