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

// addRange adds some rows of a stream.
func (c *chunker) addRange(columns []*train.Vector, start, end int) error {
	skipped, err := c.admit(end-start, format.Insert)
	for i := 0; i < c.width && err == nil; i++ {
		c.chunk.Columns[i].AppendRange(columns[i], start+skipped, end)
	}
	c.chunk.Len += end - start - skipped
	return err
}

// passErased goes on to the row that had some place in the commit before any was erased. A mark counts the erased rows too, so
// that it means the same before and after, and a chunk has none among its own.
func (c *chunker) passErased(place int64) error {
	chunk := &c.chunk
	if c.skip > 0 && chunk.End.Within != chunk.Position {
		return errDiverged(chunk.End)
	}
	c.skip = max(chunk.End.Rows-place, 0)
	next := driver.Mark{Position: chunk.End.Position, Within: chunk.Position, Rows: place}
	switch {
	case place <= chunk.End.Rows+int64(chunk.Len):
	case chunk.Len > 0:
		return c.send(next)
	default:
		chunk.End = next
	}
	return nil
}

// endErased is end for a stream that has had rows erased, which may be all that was left of a commit.
func (c *chunker) endErased() error {
	if chunk := &c.chunk; chunk.Len == 0 && !chunk.End.EndsCommit() && chunk.End.Within <= chunk.Position {
		chunk.End, c.skip = driver.Mark{Position: chunk.Position}, 0
	}
	return c.end()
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
