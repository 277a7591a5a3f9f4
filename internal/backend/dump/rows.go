package dump

import (
	"context"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
)

// interruption gives a statement that has to run before a row is loaded, or "".
type interruption func(t *train.Train, row int) string

// copyRows writes a COPY of some columns of a relation into a target, unless it has no rows. before may be nil.
func (d *dump) copyRows(ctx context.Context, r *catalog.Relation, target string, columns []int, before interruption) error {
	if d.Contents == nil {
		return nil
	}
	copied := lists.Pick(r.Columns, columns)
	formats := lists.Map(copied, func(c catalog.Column) rowformat.Column { return rowformat.Column{Name: c.Name, Type: c.Type} })
	options, err := rowformat.ParseOptions(nil, rowformat.To, formats)
	if err != nil {
		return err
	}
	if len(copied) > 0 {
		target += " (" + strings.Join(lists.Map(copied, func(c catalog.Column) string { return sqlfront.QuoteIdentifier(c.Name) }), ", ") + ")"
	}
	if r.IsStream() && r.Time != catalog.ByCommitTime { // it may be generated, and before needs it
		columns = append(columns, r.Time)
	}
	encoder, isOpen, line := rowformat.NewCopyEncoder(formats, options, nil), false, []byte(nil)
	end := func() {
		if isOpen {
			d.line(`\.`)
		}
		isOpen = false
	}
	err = d.Contents.Rows(ctx, r, columns, func(t *train.Train, row int) error {
		if before != nil {
			if sql := before(t, row); sql != "" {
				end()
				d.statement("%s", sql)
			}
		}
		if !isOpen {
			d.statement("COPY %s FROM stdin", target)
			isOpen = true
		}
		line = encoder.AppendLine(line[:0], t, row)
		_, err := d.out.Write(line)
		return err
	})
	if err == nil {
		end()
	}
	return err
}
