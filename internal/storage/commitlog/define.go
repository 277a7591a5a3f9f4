package commitlog

import (
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// A commit can create or redefine a stream and add rows to it. The rows then follow the new definition.

// Draft returns a stream that has the given definition within this transaction. If the log has no stream of that id,
// the result is a new one, private to the transaction, which joins the log when a Define of it is committed.
func (t *Txn) Draft(id uint64, def Definition) *Stream {
	s := t.log.Stream(id)
	if s == nil {
		s = t.draftOf(id)
	}
	if s == nil {
		s = newStream(t.log, id, def.normalized())
	}
	if t.drafts == nil {
		t.drafts = map[*Stream]*Definition{}
	}
	t.flushCoalesced()
	if t.drafts[s] = def.normalized(); t.log.Stream(id) == nil {
		s.def.Store(t.drafts[s])
	}
	if sp := t.find(s); sp != nil {
		sp.draft = t.drafts[s]
	}
	return s
}

func (t *Txn) draftOf(id uint64) *Stream {
	for s := range t.drafts {
		if s.id == id {
			return s
		}
	}
	return nil
}

// Define creates a stream, or gives one new options or more columns at the end. Rows that are
// already stored keep their watermarks, and have NULL in the new columns.
func (t *Txn) Define(id uint64, def Definition) {
	c := change{Op: opDefine, Stream: id, Definition: def.normalized()}
	if len(t.spools)+len(t.drafts) > 0 {
		c.created = t.Draft(id, def)
		c.Prefilled = c.created.prefilled()
	}
	t.changes = append(t.changes, c)
}

// Drop removes a stream and its files. Its id must not be used again.
func (t *Txn) Drop(id uint64) { t.changes = append(t.changes, change{Op: opDrop, Stream: id}) }

// DiscardRows discards the rows that the transaction has added to a stream. No savepoint is valid afterwards.
func (t *Txn) DiscardRows(s *Stream) {
	t.flushCoalesced()
	if sp := t.find(s); sp != nil {
		sp.discard()
		t.spools, t.latest = slices.DeleteFunc(t.spools, func(other *spool) bool { return other == sp }), nil
	}
}

// definition is the stream's definition as the transaction sees it.
func (t *Txn) definition(s *Stream) *Definition {
	if def := t.drafts[s]; def != nil {
		return def
	}
	return s.def.Load()
}

// CheckColumns fails if the transaction has added rows to a stream that lack a column which a definition requires.
func (t *Txn) CheckColumns(s *Stream, def Definition) error {
	t.flushCoalesced()
	if sp := t.find(s); sp != nil {
		return sp.checkColumns(&def)
	}
	return nil
}

func (sp *spool) checkColumns(def *Definition) error {
	if def == nil || sp.rows == 0 || sp.columns >= def.Required.Columns {
		return nil
	}
	err := sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, def.Required.Name, def.Name).
		WithDetail("The column was added after this transaction had written its rows.")
	err.Table, err.Column = def.Name, def.Required.Name
	return err
}

// checkRows checks the rows against the definitions that their streams will have once all earlier commits are visible.
// The caller holds l.mu.
func (t *Txn) checkRows() error {
	for _, sp := range t.spools {
		s := sp.stream
		if s.dropPending {
			return s.errDropped()
		}
		if t.log.Stream(s.id) != s && !slices.ContainsFunc(t.changes, func(c change) bool { return c.created == s }) {
			return sqlerr.New(sqlerr.InternalError, "rows were written to stream %d, which has not been defined", s.id)
		}
		for _, def := range [...]*Definition{s.def.Load(), s.pendingDef, sp.draft} {
			if err := sp.checkColumns(def); err != nil {
				return err
			}
		}
	}
	return nil
}

// streamFor finds the stream that a commit being redone writes to. The commit itself may create it.
func (l *Log) streamFor(c *commit, id uint64) *Stream {
	if s := l.Stream(id); s != nil {
		return s
	}
	for i, change := range c.changes {
		if change.Op == opDefine && change.Stream == id {
			c.changes[i].created = newStream(l, id, change.Definition)
			return c.changes[i].created
		}
	}
	return nil
}

// endDrafts discards the streams that an ended transaction drafted and did not create, since they may have files.
func (t *Txn) endDrafts() {
	for s := range t.drafts {
		isInDoubt := s.prefilled() != nil && t.log.hasFailed() // the next Open may find the commit, and else deletes the files
		if t.log.Stream(s.id) != s && !s.dropped.Swap(true) && !isInDoubt {
			s.discard()
		}
	}
	t.drafts = nil
}

// Empty returns a stream that has no rows and is not part of the log.
func (l *Log) Empty(columns []types.Type) *Stream {
	return newStream(l, 0, &Definition{Columns: columns, EventTime: -1})
}
