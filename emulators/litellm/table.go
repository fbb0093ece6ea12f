package litellm

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"time"

	"antlion/emulators"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/honeytoken"
	"antlion/internal/text/pyjson"
)

// The kinds of state. A key's row is filed under its owner, whom keyOwners finds from its hash.
const (
	keyRows   = "key"
	keyOwners = "key-owner"
	userRows  = "user"
	// A password's row is filed under its user's address. passwordOwners finds the owner from its hash.
	passwordRows   = "password"
	passwordOwners = "password-owner"
)

const (
	maxRowSize = 8 << 10
	maxRowID   = 256
)

var errRowTooLarge = errors.New("row too large")

// A table is one visitor's part of a table in the proxy's database.
type table struct {
	c            *fastapi.Context
	state        emulators.State
	kind, prefix string
	maxRow       int // bytes
	// masked, if set, are kept out of rows. A stranger who guesses a chosen key is shown
	// its maker's rows, and must not be made a thief by what was left there.
	masked *honeytoken.Mint
}

func (p *proxy) table(c *fastapi.Context, kind, owner string) table {
	return table{c, p.state, kind, owner + " ", maxRowSize, p.sandbox.Tokens}
}

// get returns nil for a row that is not there.
func (t table) get(id string) (pyjson.Object, error) {
	data, err := t.state.Get(t.c.Request.Context(), t.kind, t.prefix+id)
	if data == nil {
		return nil, err
	}
	return decodeRow(data)
}

func (t table) put(id string, row pyjson.Object) error {
	data, err := pyjson.Compact(row)
	if err != nil {
		return err
	}
	if len(data) > t.maxRow || len(id) > maxRowID {
		return errRowTooLarge
	}
	// Find reports only so many at a time.
	for found := t.masked != nil; found; {
		before := len(data)
		for _, token := range t.masked.Find(string(data)) {
			data = bytes.ReplaceAll(data, []byte(token), []byte("..."))
		}
		found = len(data) < before
	}
	return t.state.Put(t.c.Request.Context(), t.kind, t.prefix+id, t.c.Exchange.Visitor(), data)
}

func (t table) delete(id string) error {
	return t.state.Delete(t.c.Request.Context(), t.kind, t.prefix+id)
}

// where returns the rows that keep accepts, oldest first.
func (t table) where(keep func(pyjson.Object) bool) (rows []pyjson.Object, err error) {
	stored, err := t.state.List(t.c.Request.Context(), t.kind, t.prefix)
	for _, data := range stored {
		row, err := decodeRow(data)
		if err != nil {
			return nil, err
		}
		if keep(row) {
			rows = append(rows, row)
		}
	}
	return rows, err
}

func decodeRow(data []byte) (pyjson.Object, error) {
	v, err := pyjson.Decoder{}.DecodeBytes(data)
	row, _ := v.(pyjson.Object)
	return row, err
}

// overlay returns row with those of its columns changed that changes has too.
func overlay(row, changes pyjson.Object) pyjson.Object {
	row = slices.Clone(row)
	for i, column := range row {
		if v, ok := changes.Lookup(column.Key); ok {
			row[i].Value = v
		}
	}
	return row
}

// declared returns the members of a request that its model knows, and that are not null.
func declared(m *fastapi.Model, request pyjson.Object) (known pyjson.Object) {
	for _, f := range m.Fields {
		if v := request.Get(f.Name); v != nil {
			known = append(known, pyjson.Member{Key: f.Name, Value: v})
		}
	}
	return known
}

// optionalFields declares fields of one type that may be null or absent.
func optionalFields(t fastapi.Type, names ...string) (fields []fastapi.Field) {
	for _, name := range names {
		fields = append(fields, fastapi.Field{Name: name, Type: t, Nullable: true})
	}
	return fields
}

// prismaTime spells a time as Prisma returns it, to the millisecond.
func prismaTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000") + "000Z" }

// withDatabase adapts a handler whose reads and writes can fail.
func withDatabase(handle func(*fastapi.Context) (*fastapi.Response, error)) fastapi.Handler {
	return func(c *fastapi.Context) *fastapi.Response {
		switch r, err := handle(c); {
		case errors.Is(err, errRowTooLarge):
			return badRequest("The provided value for the column is too long for the column's type.")
		case err != nil:
			return fastapi.InternalError()
		default:
			return r
		}
	}
}

func badRequest(message string) *fastapi.Response {
	return proxyError(http.StatusBadRequest, "bad_request_error", "None", message)
}

const maxPageSize = 100

// paging declares the query parameters of a list: the page's number and its size.
func paging(sizeName string, usual int64) []fastapi.Count {
	return []fastapi.Count{{Name: "page", Default: 1}, {Name: sizeName, Default: usual, Most: maxPageSize}}
}

func keyPaging() []fastapi.Count  { return paging("size", 10) }
func userPaging() []fastapi.Count { return paging("page_size", 25) }

// paginate returns the page of rows that the query asks for, its number and size, and the number of pages.
func paginate(c *fastapi.Context, rows []pyjson.Object, counts []fastapi.Count) (part []pyjson.Object, page, size, pages int64) {
	page, size = counts[0].Value(c), counts[1].Value(c)
	total := int64(len(rows))
	pages = (total + size - 1) / size
	if page <= pages {
		part = rows[(page-1)*size : min(total, page*size)]
	}
	return part, page, size, pages
}
