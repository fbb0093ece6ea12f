package record

import (
	"math/bits"
	"strings"

	"antlion/internal/store/db"
)

// maxInsertShift bounds the rows of one INSERT, at two to this power.
const maxInsertShift = 5

// A bulkInsert adds many rows with few statements, since a statement costs far more than a row.
type bulkInsert struct {
	width      int
	statements [maxInsertShift + 1]string // of 1, 2, 4... rows
}

func newBulkInsert(insert, columns string) *bulkInsert {
	b := &bulkInsert{width: strings.Count(columns, ",") + 1}
	row := "(?" + strings.Repeat(", ?", b.width-1) + ")"
	for shift := range b.statements {
		b.statements[shift] = insert + " (" + columns + ") VALUES " + row + strings.Repeat(", "+row, 1<<shift-1)
	}
	return b
}

// run takes the values of one row after another.
func (b *bulkInsert) run(tx *db.Tx, values []any) error {
	for len(values) > 0 {
		shift := min(bits.Len(uint(len(values)/b.width))-1, maxInsertShift)
		// The driver binds a query's values in one call to C, where Exec makes a call for each.
		if err := tx.Each(nil, b.statements[shift], values[:b.width<<shift]...); err != nil {
			return err
		}
		values = values[b.width<<shift:]
	}
	return nil
}
