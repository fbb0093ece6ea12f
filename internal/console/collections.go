package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"antlion/internal/store/search"
	"antlion/internal/text/inert"
	"antlion/internal/view"
)

// maxLinkedValue is how many bytes of a value go into a link's query.
const maxLinkedValue = 512

var partParam = param{"q", "Text that the items must contain"}

// wholeTerm writes a term for a whole value, or for the start of one too long for a query.
func wholeTerm(field, value string) string {
	if len(value) > maxLinkedValue {
		return term(field, strings.TrimLeft(strings.ToValidUTF8(value[:maxLinkedValue], ""), "="))
	}
	return term(field, "="+value)
}

func (r *request) part() string { return strings.TrimSpace(r.param("q")) }

var errCursor = refuse(http.StatusBadRequest, "cursor must be the next_cursor of a page of this list.")

// bookmark reads the cursor of a list that is ordered by time.
func (r *request) bookmark() (b search.Bookmark, err error) {
	if cursor := r.param("cursor"); cursor != "" {
		if _, err := fmt.Sscanf(cursor, "%d.%d", &b.Micros, &b.Row); err != nil || bookmarkCursor(b) != cursor {
			return b, errCursor
		}
	}
	return b, nil
}

func bookmarkCursor(b search.Bookmark) string {
	if b == (search.Bookmark{}) {
		return ""
	}
	return fmt.Sprintf("%d.%d", b.Micros, b.Row)
}

// paged is one page of a list. Each list gives it a name of its own, for the API's description.
type paged[Item any] = struct {
	Items      []Item `json:"items"`
	NextCursor string `json:"next_cursor"`
}

// readPage reads the page that r asks for of what matches filter, and gives each record its shape.
func readPage[Filter, Record, Item any](
	r *request, read func(context.Context, Filter, search.Bookmark, int) ([]Record, search.Bookmark, error),
	filter Filter, shape func(*Record) Item,
) (page paged[Item], err error) {
	limit, err := r.limit()
	if err != nil {
		return page, err
	}
	after, err := r.bookmark()
	if err != nil {
		return page, err
	}
	records, next, err := read(r.Context(), filter, after, limit)
	return paged[Item]{shapeAll(records, shape), bookmarkCursor(next)}, err
}

func shapeAll[Record, Shape any](records []Record, shape func(*Record) Shape) []Shape {
	shapes := make([]Shape, len(records))
	for i := range records {
		shapes[i] = shape(&records[i])
	}
	return shapes
}

type indicatorList paged[seenIndicator]

type seenIndicator struct {
	Kind      string    `json:"kind"`
	Value     string    `json:"value"`
	Payloads  int       `json:"payloads"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
}

func listIndicators(r *request) (indicatorList, error) {
	part := inert.Refang(r.part())
	return readPage(r, r.store.Search.IndicatorPage, part, func(i *search.IndicatorRecord) seenIndicator {
		return seenIndicator{kindOfIndicator(i.Value), i.Value, i.Payloads, i.FirstSeen, i.LastSeen}
	})
}

func kindOfIndicator(value string) string {
	if _, err := netip.ParseAddr(value); err == nil {
		return "ip"
	}
	if strings.Contains(value, "/") {
		return "url"
	}
	return "domain"
}

type credentialList paged[triedCredential]

type triedCredential struct {
	view.Credential
	Truncated  bool      `json:"truncated"`
	Honeytoken bool      `json:"honeytoken"`
	Count      int       `json:"count"`
	FirstSeen  time.Time `json:"first_seen"`
	LastSeen   time.Time `json:"last_seen"`
}

func listCredentials(r *request) (credentialList, error) {
	return readPage(r, r.store.Search.CredentialPage, r.part(), func(c *search.CredentialRecord) triedCredential {
		shown := view.NewCredential(c.Credential)
		return triedCredential{shown, c.Truncated, c.Honeytoken, c.Count, c.FirstSeen, c.LastSeen}
	})
}

type fileList paged[droppedFile]

type droppedFile struct {
	view.File
	Start string `json:"start"`
}

func listFiles(r *request) (list fileList, err error) {
	q, err := r.query()
	if err != nil {
		return list, err
	}
	return readPage(r, r.store.Search.FilePage, q, func(f *search.FileRecord) droppedFile {
		return droppedFile{view.NewFile(f), string(f.Data)}
	})
}

type gapList paged[view.Gap]

const gapCursor = "%d.%d.%q.%q"

func compareGaps(a, b search.GapRecord) int {
	return cmp.Or(cmp.Compare(b.Visitors, a.Visitors), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

func listGaps(r *request) (list gapList, err error) {
	limit, err := r.limit()
	if err != nil {
		return list, err
	}
	gaps, err := r.store.Search.GapTotals(r.Context(), r.part())
	if err != nil {
		return list, err
	}
	if cursor := r.param("cursor"); cursor != "" {
		var last search.GapRecord
		if _, err := fmt.Sscanf(cursor, gapCursor, &last.Visitors, &last.Count, &last.Kind, &last.Name); err != nil {
			return list, errCursor
		}
		gaps = slices.DeleteFunc(gaps, func(g search.GapRecord) bool { return compareGaps(g, last) <= 0 })
	}
	if slices.SortFunc(gaps, compareGaps); len(gaps) > limit {
		last := gaps[limit-1]
		gaps, list.NextCursor = gaps[:limit], fmt.Sprintf(gapCursor, last.Visitors, last.Count, last.Kind, last.Name)
	}
	list.Items = shapeAll(gaps, view.NewGap)
	return list, nil
}
