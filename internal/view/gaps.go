package view

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/search"
)

// Gap is a ranked gap in JSON.
type Gap struct {
	capture.Gap
	Visitors int       `json:"visitors"`
	Count    int       `json:"count"`
	LastSeen time.Time `json:"last_seen"`
	Example  uuid.UUID `json:"example_event"`
}

// NewGap returns the JSON shape of g.
func NewGap(g *search.GapRecord) Gap { return Gap(*g) }

// NewGapTable returns a table with a row for each gap.
func NewGapTable(s *Screen) *Table[*search.GapRecord] {
	type gap = *search.GapRecord
	return &Table[gap]{screen: s, columns: []column[gap]{
		{title: "VISITORS", cell: func(g gap) string { return fmt.Sprintf("%8d", g.Visitors) }},
		{title: "COUNT", cell: func(g gap) string { return fmt.Sprintf("%5d", g.Count) }},
		{title: "LAST SEEN (UTC)", cell: func(g gap) string { return timestamp(g.LastSeen) }, spare: 1},
		{title: "EXAMPLE", cell: func(g gap) string { return g.Example.String()[:shortID] }},
		{title: "KIND", cell: func(g gap) string { return g.Kind }},
		{title: "NAME", cell: func(g gap) string { return g.Name }, elastic: true},
	}}
}
