package format

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"antlion/internal/text/inert"
)

func TestRowHasNoFormulaWhateverItsCells(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"=", "+", "-", "@", "＝", "＋", "－", "＠", ";", ",", `"`, " ", "\t", "\r", "\n", "\xff", "1"}))
	cell := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(cell, 1, 4).Draw(t, "cells")
		var out bytes.Buffer
		if err := writeRow(&out, cells...); err != nil {
			t.Fatal(err)
		}
		line := strings.TrimSuffix(out.String(), "\r\n")
		if !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n\t") {
			t.Fatalf("not one clean line: %q", line)
		}
		read, err := csv.NewReader(&out).Read()
		if err != nil || len(read) != len(cells) {
			t.Fatalf("%q was read as %q: %v", line, read, err)
		}
		for i := range cells {
			if strings.ReplaceAll(read[i], "'", "") != strings.ReplaceAll(inert.Line(cells[i]), "'", "") {
				t.Fatalf("%q became %q", cells[i], read[i])
			}
		}
		for _, cell := range slices.Concat(read, strings.Split(line, ";")) {
			if strings.IndexAny(strings.TrimLeft(cell, `" `), "=+-@＝＋－＠") == 0 {
				t.Fatalf("%q has the formula %q", line, cell)
			}
		}
	})
}

func TestRowLeavesOrdinaryCellsAlone(t *testing.T) {
	var out strings.Builder
	err := writeRow(&out, "http://example.com/?a=1", `a "b"`, "", "=1+1")
	if want := `"http://example.com/?a=1","a ""b""","","'=1+1"` + "\r\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}
