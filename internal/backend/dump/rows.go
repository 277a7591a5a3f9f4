package dump

import (
	"context"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
)

// copier writes rows as the data of COPY. It begins a statement whenever it has a row and none is open.
type copier struct {
	script  *script
	sql     string
	encoder *rowformat.Encoder
	isOpen  bool
	line    []byte
}

func allColumns(r *catalog.Relation) []int { return lists.UpTo[int](len(r.Columns)) }

// newCopier makes one for the columns of its trains, and any others that follow them.
func (d *dump) newCopier(target string, columns []catalog.Column, others ...catalog.Column) (*copier, error) {
	formats := lists.Map(columns, func(c catalog.Column) rowformat.Column { return rowformat.Column{Name: c.Name, Type: c.Type} })
	options, err := rowformat.ParseOptions(nil, rowformat.To, formats)
	if err != nil {
		return nil, err
	}
	names := lists.Map(slices.Concat(columns, others), func(c catalog.Column) string { return sqlfront.QuoteIdentifier(c.Name) })
	sql := "COPY " + target + onlyIf(len(names) > 0, " ("+strings.Join(names, ", ")+")") + " FROM stdin" +
		onlyIf(slices.ContainsFunc(columns, catalog.Column.IsGenerated), " WITH ("+option.KeepGenerated+")")
	return &copier{script: &d.script, sql: sql, encoder: rowformat.NewCopyEncoder(formats, options, nil)}, nil
}

// write writes a row, followed by the text of the other columns.
func (c *copier) write(t *train.Train, row int, others string) error {
	c.begin()
	c.line = c.encoder.AppendLine(c.line[:0], t, row)
	c.line = append(append(c.line[:len(c.line)-1], others...), '\n')
	_, err := c.script.out.Write(c.line)
	return err
}

func (c *copier) begin() {
	if !c.isOpen {
		c.script.statement("%s", c.sql)
	}
	c.isOpen = true
}

func (c *copier) end() {
	if c.isOpen {
		c.script.line(`\.`)
	}
	c.isOpen = false
}

func (d *dump) copyTable(ctx context.Context, table *catalog.Relation) error {
	if d.Contents == nil {
		return nil
	}
	rows, err := d.newCopier(qualified(table), table.Columns)
	if err == nil {
		err = d.Contents.Rows(ctx, table, func(t *train.Train, row int) error { return rows.write(t, row, "") })
	}
	if err == nil {
		rows.end()
	}
	return err
}
