package database

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/fence"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// sentRowsCopier writes the history with which a restored derived stream begins. See staging.SentRows.
type sentRowsCopier struct {
	writer      *commitlog.Writer
	timeColumns []int
	marks       *train.Train // no rows, and the watermarks so far
	rows        *train.Train
}

// storeSentRows has the commit create a derived stream with the history that it is to begin with, if any.
func (c *commit) storeSentRows(writes *transaction.Transaction, r *catalog.Relation) error {
	sent := c.change.SentRows(r)
	if sent == nil {
		return nil
	}
	if source := c.change.Before().ByID(sent.Stream); writes.WritesTo(source.ID) {
		return sqlerr.New(sqlerr.ObjectInUse, `cannot write to stream "%s" in the transaction that copies it to "%s"`, source.Name, r.Name)
	}
	if err := sent.Check(); err != nil {
		return err
	}
	return writes.Prefill(r.ID, stored.LogDefinition(r), func(writer *commitlog.Writer) error { return c.copySentRows(writer, r, sent) })
}

// copySentRows keeps the positions that the rows have in their source, so that a query can begin between two of its commits.
func (c *commit) copySentRows(writer *commitlog.Writer, r *catalog.Relation, sent *staging.SentRows) error {
	reader := c.db.log.Stream(sent.Stream).NewReader(1, lists.UpTo[int](len(staging.SentRowsTypes(r))))
	defer reader.Close()
	copier := sentRowsCopier{writer: writer, timeColumns: stored.TimeColumns(r), marks: train.New(r.Types()), rows: train.New(r.Types())}
	for {
		stamp, ok, err := reader.Peek(r.Query.Position)
		if err != nil {
			return err
		} else if !ok {
			return writer.Complete(r.Query.Position)
		}
		t, err := reader.Next()
		if err == nil {
			err = copier.copy(stamp, t)
		}
		if err != nil {
			return err
		}
	}
}

func (c *sentRowsCopier) copy(stamp commitlog.Stamp, t *train.Train) error {
	width, start := len(c.marks.Columns), 0
	for row := 0; row < t.Len && len(c.timeColumns) > 0; row++ {
		if isMark := t.Columns[width]; isMark.IsNull(row) || isMark.Ints[row] == 0 {
			continue
		}
		if err := c.copyRows(stamp, t, start, row); err != nil {
			return err
		}
		for i, column := range c.timeColumns {
			if watermarks := t.Columns[width+1+i]; !watermarks.IsNull(row) {
				c.marks.Columns[column].Watermark = watermarks.Ints[row]
			}
		}
		if err := c.writer.Write(stamp, c.marks); err != nil {
			return err
		}
		start = row + 1
	}
	return c.copyRows(stamp, t, start, t.Len)
}

// copyRows writes a run of rows among which there is no mark.
func (c *sentRowsCopier) copyRows(stamp commitlog.Stamp, t *train.Train, start, end int) error {
	if start == end {
		return nil
	}
	width, rows := len(c.marks.Columns), c.rows
	rows.Reset()
	rows.AppendRange(&train.Train{Columns: t.Columns[:width], Len: t.Len}, start, end)
	for i, column := range c.timeColumns {
		times, arrivals := rows.Columns[column], t.Columns[width+1+i]
		for row := start; row < end; row++ {
			if !arrivals.IsNull(row) {
				times.SetArrival(row-start, arrivals.Ints[row])
			}
		}
		rows = fence.Raise(rows, column, c.marks.Columns[column].Watermark) // whatever the source says, no row breaks that promise
	}
	return c.writer.Write(stamp, rows)
}
