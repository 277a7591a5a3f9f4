package apply

import (
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// unchangedColumns lists the columns that an update has left out.
func unchangedColumns(rows *format.Rows, row int) (columns []int) {
	for column, unchanged := range rows.Unchanged {
		if unchanged.Has(row) {
			columns = append(columns, column)
		}
	}
	return columns
}

// completer gives updates the values that they have left out.
type completer struct {
	shape        contents.Shape
	values       *train.Train
	ofNew, ofOld []*train.Vector
}

// complete gives a row with the values of an old one in some columns.
func (c *completer) complete(row, old contents.Row, columns []int) contents.Row {
	if len(columns) == 0 {
		return row
	}
	if c.values == nil {
		c.values = train.New(c.shape.Columns)
	}
	c.values.Reset()
	c.ofNew = append(c.ofNew[:0], c.values.Columns...)
	c.ofOld = append(c.ofOld[:0], make([]*train.Vector, len(c.ofNew))...)
	for _, column := range columns {
		c.ofNew[column], c.ofOld[column] = nil, c.ofNew[column]
	}
	c.shape.Decode(c.ofNew, row)
	c.shape.Decode(c.ofOld, old)
	return c.shape.Encode(c.values.Columns, 0)
}
