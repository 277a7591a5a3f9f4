package write

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// checkViews makes sure that the views which have a CHECK OPTION would show the rows that have been written through them.
func (m *modification) checkViews(rows *train.Train) error {
	if m.viewChecks == nil || rows.Len == 0 {
		return nil
	}
	verdicts, err := compute(m.viewChecks, rows)
	if err != nil {
		return err
	}
	for row := range rows.Len {
		for i, verdict := range verdicts.Columns {
			if verdict.IsNull(row) || verdict.Ints[row] == 0 {
				return sqlerr.New(sqlerr.WithCheckOptionViolation, `new row violates check option for view "%s"`, m.ViewChecks[i].View.Name).
					WithDetail("Failing row contains (%s).", rowformat.DescribeRow(m.ofTarget(rows), row, m.session.Env.Zone()))
			}
		}
	}
	return nil
}
