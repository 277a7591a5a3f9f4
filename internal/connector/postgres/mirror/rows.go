package mirror

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// keptBytes is the most memory that a table's buffer keeps between uses.
const keptBytes = 256 << 10

// rowBuffer gathers changes to one mirror, whose values come as text.
type rowBuffer struct {
	*format.Rows
	mirror  *catalog.Relation
	parsers []codec.Parser
}

func newRowBuffer(mirror *catalog.Relation) *rowBuffer {
	parser := func(t types.Type) codec.Parser { return codec.TextParser(t, nil) }
	return &rowBuffer{Rows: format.NewRows(mirror.Types()), mirror: mirror, parsers: lists.Map(mirror.Types(), parser)}
}

// addValue adds a column's value, which is nil for NULL. It reports false if the column cannot hold exactly that.
func (b *rowBuffer) addValue(column int, value []byte) bool {
	v := b.Columns[column]
	if value == nil {
		v.AppendNull()
		return true
	}
	if b.parsers[column](v, value) != nil {
		return false
	}
	return v.Type.Kind != types.Varchar || len(v.Text(b.Len)) == len(value) // spaces are cut off to make a value fit
}

// errUnfit does not quote the value, since those who read a view of the table may have no right to see it.
func (b *rowBuffer) errUnfit(column int) *sqlerr.Error {
	c := b.mirror.Columns[column]
	err := sqlerr.New(sqlerr.DataException, `column "%s" of %s has a value that type %s cannot hold`, c.Name, nameOf(b.mirror), c.Type)
	if c.Type.IsArray() {
		err.Message += ", such as an array of several dimensions"
	}
	return err.WithHint("If PostgreSQL has the same type, change the value there, or add %s.%s to the option text_columns.", quote(b.mirror.Name), quote(c.Name))
}

func (b *rowBuffer) endRow(op format.Op) {
	if op != format.Insert {
		b.SetOp(b.Len, op)
	}
	b.Len++
}

func (b *rowBuffer) addTruncation() {
	for _, v := range b.Columns {
		v.AppendNull()
	}
	b.endRow(format.Truncate)
}

func (b *rowBuffer) flush(batch driver.Batch) error {
	if b.Len == 0 {
		return nil
	}
	defer b.Reset()
	return batch.Apply(b.mirror, b.Rows)
}

// shrink lets go of the memory that large rows have needed.
func (b *rowBuffer) shrink() {
	if b.Footprint() > keptBytes {
		b.Rows = format.NewRows(b.mirror.Types())
	}
}
