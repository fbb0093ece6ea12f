package view

import (
	"strings"

	"github.com/rivo/uniseg"

	"antlion/internal/text/inert"
)

const (
	// sampleRows is how many rows are held back to choose the columns' widths.
	sampleRows = 200
	// A column of free text is kept between these widths.
	narrowestText = 10
	widestText    = 100
	columnGap     = "  "
)

// A column describes one cell of each row.
type column[T any] struct {
	title string
	cell  func(T) string
	// reserve is a width to leave for rows that come after the sample.
	reserve int
	// elastic columns are cut to fit; the others are shown whole or not at all.
	elastic bool
	// On a narrow screen the columns with the highest spare are hidden first. Zero is always shown.
	spare int
	// yields marks a column that goes only if the elastic ones would have no room at all.
	yields bool
}

// A Table writes aligned rows, holding only the first few in memory.
type Table[T any] struct {
	screen  *Screen
	columns []column[T]
	held    [][]string
	widths  []int // nil until the sample is written; zero hides a column
}

// Add appends a row.
func (t *Table[T]) Add(item T) error {
	row := make([]string, len(t.columns))
	for i, c := range t.columns {
		row[i] = inert.Line(inert.Clip(c.cell(item), 2*widestText))
		if row[i] == "" {
			row[i] = "-"
		}
	}
	if t.widths != nil {
		return t.write(row)
	}
	if t.held = append(t.held, row); len(t.held) == sampleRows {
		return t.Flush()
	}
	return nil
}

// Rows is a [Table], or a stream of JSON lines.
type Rows[T any] interface {
	Add(T) error
	Flush() error
}

// WriteAll adds items to out, and flushes it.
func WriteAll[T any](out Rows[T], items []T) error {
	for _, item := range items {
		if err := out.Add(item); err != nil {
			return err
		}
	}
	return out.Flush()
}

// Flush writes what has been added. A table with no rows writes nothing.
func (t *Table[T]) Flush() error {
	if len(t.held) > 0 {
		titles := make([]string, len(t.columns))
		for i, c := range t.columns {
			titles[i] = c.title
		}
		rows := append([][]string{titles}, t.held...)
		t.held = nil
		t.measure(rows)
		t.fit()
		for _, row := range rows {
			if err := t.write(row); err != nil {
				return err
			}
		}
	}
	return t.screen.Flush()
}

func (t *Table[T]) measure(rows [][]string) {
	t.widths = make([]int, len(t.columns))
	for i, c := range t.columns {
		t.widths[i] = c.reserve
		for _, row := range rows {
			t.widths[i] = max(t.widths[i], uniseg.StringWidth(row[i]))
		}
		if c.elastic {
			t.widths[i] = min(t.widths[i], widestText)
		}
	}
}

// fit hides spare columns until the rest can fit, then narrows the elastic ones.
func (t *Table[T]) fit() {
	if t.screen.Width == 0 {
		return
	}
	const comfortableText = 24
	for t.span(comfortableText) > t.screen.Width {
		sparest := -1
		for i, c := range t.columns {
			if t.widths[i] > 0 && c.spare > 0 && (sparest < 0 || c.spare > t.columns[sparest].spare) {
				sparest = i
			}
		}
		if sparest < 0 {
			break
		}
		t.widths[sparest] = 0
	}
	for i, c := range t.columns {
		if c.yields && t.span(narrowestText) > t.screen.Width {
			t.widths[i] = 0
		}
	}
	limit := widestText
	for limit > narrowestText && t.span(limit) > t.screen.Width {
		limit--
	}
	for i, c := range t.columns {
		if c.elastic {
			t.widths[i] = min(t.widths[i], limit)
		}
	}
}

// span is the table's width if no elastic column is wider than limit.
func (t *Table[T]) span(limit int) int {
	total := -len(columnGap)
	for i, width := range t.widths {
		if t.columns[i].elastic {
			width = min(width, limit)
		}
		if width > 0 {
			total += width + len(columnGap)
		}
	}
	return total
}

func (t *Table[T]) write(row []string) error {
	var b strings.Builder
	for i, cell := range row {
		if t.widths[i] == 0 {
			continue
		}
		if t.columns[i].elastic && i < len(row)-1 {
			cell = cut(cell, t.widths[i])
		} else if t.columns[i].elastic {
			cell = cut(cell, widestText)
		}
		// A late, wider cell such as an IPv6 address moves the columns from here on.
		width := uniseg.StringWidth(cell)
		t.widths[i] = max(t.widths[i], width)
		b.WriteString(cell + strings.Repeat(" ", t.widths[i]-width) + columnGap)
	}
	line := strings.TrimRight(b.String(), " ")
	if t.screen.Width > 0 {
		line = cut(line, t.screen.Width)
	}
	_, err := t.screen.WriteString(line + "\n")
	return err
}

// cut shortens s to at most width columns, the last of them an ellipsis.
func cut(s string, width int) string {
	used, keep, state := 0, 0, -1
	for rest := s; rest != ""; {
		var w int
		_, rest, w, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += w; used > width {
			return s[:keep] + "…"
		} else if used < width {
			keep = len(s) - len(rest)
		}
	}
	return s
}
