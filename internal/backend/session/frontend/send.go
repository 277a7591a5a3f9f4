package frontend

import (
	"context"

	"aurora-sql/catalog/constraint"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/value/train"
)

// maxWriteBytes is the amount of text beyond which rows are written one by one, so that a writer does not
// copy many long rows at once.
const maxWriteBytes = 4 * train.TargetBytes

// Send writes a result's rows to one of a client's writers until they end, and counts them. It flushes the
// client whenever it has to wait for more.
func Send(ctx context.Context, client Client, to RowWriter, from result.Reader) (int64, error) {
	return result.Drain(ctx, from, client.Flush, func(rows result.Rows) error {
		step := rows.Len()
		if constraint.TextBytes(rows.Train, rows.Start, rows.End) > maxWriteBytes {
			step = 1
		}
		err := constraint.CheckSizes(rows.Train, rows.Start, rows.End)
		for err == nil && rows.Len() > 0 {
			err = to.WriteRows(rows.Take(step))
		}
		return err
	})
}

// Format returns how values are written as text under some settings.
func Format(values *settings.Values) result.Format {
	return result.Format{Zone: values.Zone, Style: values.Style}
}
