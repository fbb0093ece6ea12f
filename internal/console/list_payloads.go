package console

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/text/inert"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
)

// maxRowExcerpt is how many characters of a payload its row has room for.
const maxRowExcerpt = 200

type payloadList struct {
	Items      []payloadListItem `json:"items"`
	NextCursor string            `json:"next_cursor"`
	Group      string            `json:"group"`
	Sort       string            `json:"sort"`
	Facets     listFacets        `json:"facets"`
}

// A payloadListItem is a payload as the command line prints it. In a grouped list it stands for its family.
type payloadListItem struct {
	view.Payload
	FamilyTotals *familyTotals `json:"family_totals,omitempty"`
	totals       familyTotals
}

// familyTotals sum up the variants that match the query.
type familyTotals struct {
	Variants  int64            `json:"variants"`
	Count     int64            `json:"count"`
	FirstSeen time.Time        `json:"first_seen"`
	LastSeen  time.Time        `json:"last_seen"`
	Severity  capture.Severity `json:"severity"`
	Novel     bool             `json:"novel"`
	// Sensors are those that saw any variant, matching or not.
	Sensors []string `json:"sensors"`
}

// Totals returns the row's figures, whether or not it is a family's.
func (p payloadListItem) Totals() familyTotals { return p.totals }

// Excerpt returns the payload's first command, or else the start of its text, on one line.
func (p payloadListItem) Excerpt() string {
	text := p.Text
	if len(p.Commands) > 0 {
		text = p.Commands[0]
	}
	start := inert.Clip(strings.TrimLeft(text, " \t\r\n"), 10*maxRowExcerpt)
	words := strings.FieldsFunc(start, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
	return inert.Clip(strings.Join(words, " "), maxRowExcerpt)
}

func listPayloads(r *request) (payloadList, error) {
	list := payloadList{Items: []payloadListItem{}, Group: "family", Sort: cmp.Or(r.param("sort"),
		string(search.ByLastSeen))}
	if r.asJSON {
		list.Group = "none"
	}
	list.Group = cmp.Or(r.param("group"), list.Group)
	listing, err := list.listing(r)
	if err != nil {
		return list, err
	}
	scope, err := r.store.Sensors.Scope(r.Context())
	if err != nil {
		return list, err
	}
	found, err := r.store.Search.ListPayloads(r.Context(), listing)
	overrides := fetch.NewOverrides(r.store.Triage)
	for _, g := range found.Groups {
		newest, err := overrides.Payload(r.Context(), &g.Newest)
		if err != nil {
			return list, err
		}
		totals := familyTotals{g.Variants, g.Count, g.FirstSeen, g.LastSeen, g.Severity, g.Novel, newest.Sensors}
		if listing.ByFamily && scope.Several {
			if totals.Sensors, err = r.store.Sensors.OfFamily(r.Context(), newest.Family, newest.SHA256); err != nil {
				return list, err
			}
		}
		item := payloadListItem{Payload: newest, totals: totals}
		if listing.ByFamily {
			item.FamilyTotals = &totals
		}
		list.Items = append(list.Items, item)
	}
	list.NextCursor, list.Facets = listCursor(list.order(), found.Next), newListFacets(found.Facets, r.param("q"))
	return list, err
}

func (list *payloadList) order() string { return list.Group + "-" + list.Sort }

func (list *payloadList) listing(r *request) (l search.PayloadListing, err error) {
	if l.ByFamily = list.Group == "family"; !l.ByFamily && list.Group != "none" {
		return l, refuse(http.StatusBadRequest, "group must be family or none.")
	}
	if l.Order = search.PayloadOrder(list.Sort); !l.Order.Valid() {
		return l, refuse(http.StatusBadRequest, "sort must be last_seen, first_seen, count or severity.")
	}
	if l.Query, err = r.query(); err != nil {
		return l, err
	}
	if l.Limit, err = r.limit(); err != nil {
		return l, err
	}
	l.After, err = r.listPosition(list.order())
	return l, err
}
