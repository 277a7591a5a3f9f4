package exec

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/table"
	"aurora-sql/internal/value/datetime"
)

// This file is the part of the Engine that describes the database.

// Head is the position of the newest durable commit.
func (e *Engine) Head() int64 { return e.log.Head().Position }

// Newest is the position of the newest commit that has been acknowledged.
func (e *Engine) Newest() (int64, error) {
	head, err := e.log.Barrier()
	return head.Position, err
}

// Timeline tells the server from the one whose backup it was restored from, and from all other copies.
func (e *Engine) Timeline() int64 { return e.log.Timeline() }

// HasHad reports whether a position is in this server's past, and not that of one whose backup it was restored from.
func (e *Engine) HasHad(position int64) bool {
	_, skipped := e.log.Skipped(position)
	return !skipped && position <= e.Head()
}

// Commits counts the commits that the log has ever had.
func (e *Engine) Commits() int64 { return e.log.CommitsBetween(0, e.log.Head().Position) }

// Health says why the log takes no writes, if it does not.
func (e *Engine) Health() error { return e.log.Health() }

// Queries describes the persistent queries and the continuous cursors, oldest first.
func (e *Engine) Queries(zone *datetime.Zone) []monitor.QueryStatus { return e.monitor.Queries(zone) }

// Streams describes the streams, oldest first.
func (e *Engine) Streams() []monitor.StreamStatus { return monitor.Streams(e.streams, e.runtime.Now()) }

// Checkpoints describes the checkpoints so far.
func (e *Engine) Checkpoints() checkpoint.Status { return e.checkpoints.Status() }

// Rejects lists the newest rejected rows, oldest first.
func (e *Engine) Rejects() []rejects.Reject { return e.rejects.All() }

// Rows counts those that a stream retains, or that a table or a materialized view has stored by now.
func (e *Engine) Rows(relation *catalog.Relation) (count int64, ok bool) {
	s, err := e.streams.Get(relation.ID, relation.Name)
	if err != nil {
		return 0, false
	}
	if h := s.Heap(); h != nil {
		rows, err := h.RowsAt(table.Newest)
		return rows.Len(), err == nil
	}
	return s.Stored().Rows(), true
}

// RowsEver counts those of a stream, with those that have expired.
func (e *Engine) RowsEver(relation *catalog.Relation) (count int64) {
	if s, err := e.streams.Get(relation.ID, relation.Name); err == nil {
		count, _ = s.Stored().Written()
	}
	return count
}

// Size is the bytes that a relation has in the log.
func (e *Engine) Size(relation *catalog.Relation) int64 {
	s, err := e.streams.Get(relation.ID, relation.Name)
	if err != nil {
		return 0 // it is a view, or has been dropped
	}
	return s.Stored().Bytes()
}

// RetainedFrom is the first position that a stream's history has.
func (e *Engine) RetainedFrom(relation *catalog.Relation) (int64, error) {
	s, err := e.streams.Get(relation.ID, relation.Name)
	if err != nil {
		return 0, err
	}
	return s.RetainedFrom(e.runtime.Now()), nil
}

// IndexScans counts the scans that have read by an index since the server started.
func (e *Engine) IndexScans(index *catalog.Relation) int64 {
	if s := e.streams.Find(index.Of); s != nil {
		return s.IndexScans(index.ID).Load()
	}
	return 0
}
