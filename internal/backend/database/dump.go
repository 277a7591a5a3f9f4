package database

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/train"
)

// What a dump reads that no query can, and what its restore writes that no INSERT can.

// WithoutDDL runs a function while no DDL can commit.
func (db *Database) WithoutDDL(ctx context.Context, run func() error) error {
	release, err := db.engine.HoldDefinitions(ctx)
	if err != nil {
		return err
	}
	defer release()
	return run()
}

// WatermarkAt gives that of a stream's time column after a position. A derived stream must have got that far.
func (db *Database) WatermarkAt(stream *catalog.Relation, column int, position int64) int64 {
	if s := db.log.Stream(stream.ID); s != nil {
		return s.WatermarkAt(position, stream.Slot(column))
	}
	return train.NoWatermark
}

// HasLostRows reports whether a stream's retention or max_bytes has deleted rows. If it has either option, erased rows count too.
func (db *Database) HasLostRows(stream *catalog.Relation) bool {
	ever := db.engine.RowsEver(stream)
	rows, ok := db.engine.Rows(stream)
	s := db.log.Stream(stream.ID)
	expires := stream.Options.Retention != retention.Off || stream.Options.MaxBytes > 0 || s != nil && s.First() > 1
	return expires && ok && rows < ever
}

// storeSentRows gives a new derived stream the history that it is to begin with, if any. Its query has yet to start.
func (c *commit) storeSentRows(r *catalog.Relation) error {
	sent := c.change.SentRows(r)
	if sent == nil {
		return nil
	}
	reader := c.db.log.Stream(sent.Stream).NewReader(1, lists.UpTo[int](len(r.Columns)))
	defer reader.Close()
	writer, stamp := c.db.log.Stream(r.ID).Writer(), commitlog.Stamp{Position: r.Query.Position, Time: r.Query.Time}
	for {
		rows, err := reader.Next()
		if err != nil {
			return err
		} else if rows == nil {
			break
		}
		if err := writer.Write(stamp, rows); err != nil {
			return err
		}
	}
	marks := train.New(r.Types())
	for column, watermark := range sent.Watermarks {
		marks.Columns[column].Watermark = watermark
	}
	if err := writer.Write(stamp, marks); err != nil {
		return err
	}
	if err := writer.Complete(stamp.Position); err != nil {
		return err
	}
	return c.db.log.Checkpoint() // no replay could give these rows again
}
