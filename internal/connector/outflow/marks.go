package outflow

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
)

// firstChange is the first position whose changes a sink sends.
func firstChange(sink *catalog.Relation, among *catalog.Snapshot) int64 {
	return sink.Query.Starts[among.ByID(sink.Connector.From).ID]
}

// startsWithContents reports whether a sink first sends what its relation held, as a commit just before its first change.
func startsWithContents(sink *catalog.Relation, among *catalog.Snapshot) bool {
	return among.ByID(sink.Connector.From).HasContents() && !sink.Connector.SinceNow
}

// Delivered is how far a sink has got.
func Delivered(sink *catalog.Relation, among *catalog.Snapshot, totals job.Totals) driver.Mark {
	start := firstChange(sink, among) - 1
	if startsWithContents(sink, among) {
		start--
	}
	return driver.Mark{Position: max(totals.Done, start), Within: totals.Within, Rows: totals.Part}
}

// unsettled has the bounds of the commits, or parts of commits, that a driver has taken and not yet delivered.
type unsettled []extent

type extent struct {
	start, end driver.Mark
	rows       int64
}

func (u *unsettled) add(chunk *driver.Chunk) {
	if last := len(*u) - 1; last >= 0 && !chunk.Start.EndsCommit() {
		(*u)[last].end, (*u)[last].rows = chunk.End, (*u)[last].rows+int64(chunk.Len)
	} else {
		*u = append(*u, extent{chunk.Start, chunk.End, int64(chunk.Len)})
	}
}

// settle forgets the rows up to a mark, and counts them.
func (u *unsettled) settle(mark driver.Mark) (rows int64) {
	for ; len(*u) > 0 && !mark.Before((*u)[0].end); *u = (*u)[1:] {
		rows += (*u)[0].rows
	}
	if len(*u) > 0 && (*u)[0].start.Before(mark) {
		first := &(*u)[0]
		part := mark.Rows - first.start.Rows
		rows, first.rows, first.start = rows+part, first.rows-part, mark
	}
	return rows
}
