package write

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// merge writes a train of the plan of a MERGE.
func (m *modification) merge(ctx context.Context, t *train.Train) error {
	width := len(m.Target.Columns)
	for _, action := range []translate.MergeAction{translate.MergeDelete, translate.MergeUpdate, translate.MergeInsert} {
		rows, err := selectRows(t, func(row int) (bool, error) { return t.Columns[2*width].Ints[row] == int64(action), nil })
		if err != nil {
			return err
		} else if rows.Len == 0 {
			continue
		}
		old, written := &train.Train{Columns: rows.Columns[:width], Len: rows.Len}, &train.Train{Columns: rows.Columns[width : 2*width], Len: rows.Len}
		before := m.outcome.Count
		switch action {
		case translate.MergeDelete:
			err = m.deleteRows(old)
		case translate.MergeUpdate:
			err = m.updateRows(ctx, old, written, nil)
		default:
			err = m.insertRows(ctx, written)
		}
		if err != nil {
			return err
		} else if m.outcome.Count-before < int64(rows.Len) {
			return sqlerr.New(sqlerr.CardinalityViolation, "MERGE command cannot affect row a second time").
				WithHint("Ensure that not more than one source row matches any one target row.")
		}
	}
	return nil
}
