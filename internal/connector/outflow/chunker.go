package outflow

import (
	"errors"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// errClosed unwinds a reader whose driver has returned.
var errClosed = errors.New("the sink has been closed")

// chunker cuts the rows of commits into chunks. It holds a full chunk back until another row comes, because the last
// chunk of a commit has to say so.
type chunker struct {
	yield func(*driver.Chunk) bool
	chunk driver.Chunk
	width int   // how many of the columns are the relation's own
	skip  int64 // how many more rows of the commit have been delivered already
}

func newChunker(columns []format.Column, width int, from driver.Mark) *chunker {
	return &chunker{chunk: driver.Chunk{Rows: format.NewRows(format.Types(columns)), End: from}, width: width, skip: from.Rows}
}

func (c *chunker) begin(position, time int64, initial bool) {
	c.chunk.Position, c.chunk.Time, c.chunk.Initial = position, time, initial
}

// addTrain adds rows of a stream.
func (c *chunker) addTrain(columns []*train.Vector, rows int) error {
	skipped, err := c.admit(rows, format.Insert)
	for i := 0; i < c.width && err == nil; i++ {
		c.chunk.Columns[i].AppendRange(columns[i], skipped, rows)
	}
	c.chunk.Len += rows - skipped
	return err
}

// addChange adds one change to a table or a view.
func (c *chunker) addChange(shape contents.Shape, row contents.Row, op format.Op) error {
	if skipped, err := c.admit(1, op); err != nil || skipped == 1 {
		return err
	}
	chunk := &c.chunk
	if shape.Decode(chunk.Columns[:c.width], row); op != format.Insert {
		chunk.SetOp(chunk.Len, op)
	}
	if len(chunk.Columns) > c.width {
		diff, position := chunk.Columns[c.width], chunk.Columns[c.width+1]
		sign := train.Insertion
		if op.Removes() {
			sign = train.Retraction
		}
		diff.Ints, position.Ints = append(diff.Ints, int64(sign)), append(position.Ints, chunk.Position)
	}
	chunk.Len++
	return nil
}

// admit makes room for some rows, and says how many of them are to be skipped instead.
func (c *chunker) admit(rows int, op format.Op) (skipped int, err error) {
	chunk := &c.chunk
	if rows > 0 && c.skip > 0 && chunk.End.Within != chunk.Position {
		return 0, errDiverged(chunk.End)
	}
	skipped = int(min(c.skip, int64(rows)))
	c.skip -= int64(skipped)
	endsUpdate := op == format.UpdateAfter && chunk.Len > 0 && chunk.Op(chunk.Len-1) == format.UpdateBefore
	if rows > skipped && !endsUpdate && chunk.Full() {
		err = c.send(driver.Mark{Position: chunk.End.Position, Within: chunk.Position, Rows: chunk.End.Rows + int64(chunk.Len)})
	}
	return skipped, err
}

// end sends the last rows of the commit.
func (c *chunker) end() error {
	switch chunk := &c.chunk; {
	case chunk.Len > 0:
		return c.send(driver.Mark{Position: chunk.Position})
	case !chunk.End.EndsCommit() && chunk.End.Within <= chunk.Position:
		return errDiverged(chunk.End)
	}
	return nil
}

func (c *chunker) send(end driver.Mark) error {
	c.chunk.Start, c.chunk.End = c.chunk.End, end
	if !c.yield(&c.chunk) {
		return errClosed
	}
	c.chunk.Reset()
	return nil
}

func errDiverged(mark driver.Mark) error {
	return sqlerr.New(sqlerr.SnapshotTooOld, "the target has part of the commit at position %d, whose rows are no longer the same", mark.Within).
		WithHint(startAgain)
}
