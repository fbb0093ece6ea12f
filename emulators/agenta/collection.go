package agenta

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
)

// The limits on one caller's apps, and on their configs. Past either, the answer is the 500.
const (
	maxEntries   = 100
	maxEntrySize = 128 << 10
)

// An entry is an app or an evaluator config. It is stored as a line of JSON, followed by shown.
type entry struct {
	ID       uuid.UUID `json:"id"`
	Name     string    `json:"name"`
	Type     string    `json:"type"`               // an app's type, or a config's evaluator
	Settings string    `json:"settings,omitempty"` // JSON, for a config without shown
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	// Removed hides an installed entry from one caller.
	Removed bool `json:"removed,omitempty"`

	// shown is a config as replies have it, so that reading one decodes none of its settings.
	// Installed configs lack it, as do those that an earlier release stored.
	shown []byte
}

func newEntry(c *fastapi.Context, name, entryType string) entry {
	now := c.Exchange.Time()
	return entry{ID: timeOrdered(uuid.New(), now), Name: name, Type: entryType, Created: now, Updated: now}
}

// A collection is what the install came with, under each caller's own changes.
type collection struct {
	state     emulators.State
	kind      string
	installed []entry
}

// A view is a collection as one request's caller sees it.
type view struct {
	*collection
	c       *fastapi.Context
	entries []entry
}

func (col *collection) view(c *fastapi.Context) (view, error) {
	stored, err := col.state.List(c.Request.Context(), col.kind, caller(c).item(""))
	if err != nil {
		return view{}, err
	}
	entries := slices.Clone(col.installed)
	for _, data := range stored {
		line, shown, _ := bytes.Cut(data, []byte("\n"))
		e := entry{shown: shown}
		if err := json.Unmarshal(line, &e); err != nil {
			return view{}, err
		}
		if at := indexOf(entries, e.ID); at >= 0 {
			entries[at] = e
		} else {
			entries = append(entries, e)
		}
	}
	return view{col, c, slices.DeleteFunc(entries, func(e entry) bool { return e.Removed })}, nil
}

func indexOf(entries []entry, id uuid.UUID) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.ID == id })
}

func (col *collection) handler(handle func(*fastapi.Context, view) *fastapi.Response) fastapi.Handler {
	return func(c *fastapi.Context) *fastapi.Response {
		v, err := col.view(c)
		if err != nil {
			return fastapi.InternalError()
		}
		return handle(c, v)
	}
}

func (v view) find(id string) (entry, bool) {
	parsed, err := uuid.Parse(id)
	if at := indexOf(v.entries, parsed); err == nil && at >= 0 {
		return v.entries[at], true
	}
	return entry{}, false
}

// joined answers with a list of encoded entries. Together they may pass the limit on a computed reply.
func joined(entries [][]byte) *fastapi.Response {
	size := len("[]")
	for _, e := range entries {
		size += len(e) + len(",")
	}
	body := append(make([]byte, 0, size), '[')
	for i, e := range entries {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, e...)
	}
	return fastapi.Encoded(append(body, ']'))
}

// put stores e and answers with r. What cannot be shown is not stored, or it would break the list.
func (v view) put(e entry, r *fastapi.Response) *fastapi.Response {
	data, err := json.Marshal(e)
	data = slices.Concat(data, []byte("\n"), e.shown)
	full := len(v.entries) >= len(v.installed)+maxEntries && indexOf(v.entries, e.ID) < 0
	if err != nil || full || len(data) > maxEntrySize || r.Status != http.StatusOK ||
		v.state.Put(v.c.Request.Context(), v.kind, caller(v.c).item(e.ID.String()), v.c.Exchange.Visitor(), data) != nil {
		return fastapi.InternalError()
	}
	return r
}

// remove deletes e and answers with reply.
func (v view) remove(e entry, reply any) *fastapi.Response {
	if indexOf(v.installed, e.ID) >= 0 {
		return v.put(entry{ID: e.ID, Removed: true}, fastapi.OK(reply))
	}
	if v.state.Delete(v.c.Request.Context(), v.kind, caller(v.c).item(e.ID.String())) != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(reply)
}
