package format

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/text/inert"
)

// formulaStarts are the characters with which a cell may be run as a formula.
const formulaStarts = "=+-@＝＋－＠"

// writeRow writes one line of CSV that is safe to open in a spreadsheet, whatever the cells hold.
// It quotes every cell, which encoding/csv cannot be made to do.
func writeRow(w io.Writer, cells ...string) error {
	line := make([]byte, 0, 512)
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(appendCell(append(line, '"'), cell), '"')
	}
	_, err := w.Write(append(line, '\r', '\n'))
	return err
}

// appendCell puts an apostrophe before whatever could start a formula. That can also follow a
// semicolon: a spreadsheet that splits at those sees our quotes in mid-cell and ignores them.
func appendCell(line []byte, cell string) []byte {
	atStart := true
	for _, r := range inert.Line(cell) {
		if atStart && strings.ContainsRune(formulaStarts, r) {
			line = append(line, '\'')
		}
		if r == '"' {
			line = append(line, '"')
		}
		line = utf8.AppendRune(line, r)
		atStart = r == ';' || atStart && (r == '"' || unicode.IsSpace(r))
	}
	return line
}
