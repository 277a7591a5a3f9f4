package pipeline

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// Overlay shows a query what a transaction has yet to commit.
type Overlay interface {
	// Bind gives the stream that a scan is to read, and what the transaction adds to that. AsCommit says that
	// the scan will take those writes as a commit, and so needs the stored rows even if they are all to be replaced.
	Bind(spec *graph.Scan, asCommit bool) (*stream.Stream, Writes, error)
	// Redefined gives a relation's definition if the transaction has created or changed it, and otherwise nil.
	Redefined(id uint64) *catalog.Relation
}

// Writes is what the commit of a transaction will do to the relation of one scan.
type Writes interface {
	// Definition gives nil unless the transaction has created or changed the relation.
	Definition() (*catalog.Relation, commitlog.Definition)
	// Compute works out, on top of a position, the changes to a derived stream or a view. It returns the
	// memory that they take, or 0 if that has been returned for another scan.
	Compute(ctx context.Context, position int64) (bytes int64, err error)
	// ReplacesStored reports whether those take the place of all the stored rows.
	ReplacesStored() bool
	// Change is a copy of the change to a table or a view. Its shape is nil if it is that of the stored rows.
	Change() (contents.Rows, *contents.Shape, error)
	// Appended reads the scan's columns of the rows added so far to an input stream. It is nil if there are none.
	Appended() *commitlog.Reader
	// Erased gives the stored rows that it has so far erased from a stream.
	Erased() commitlog.RowSet
	// EachDerived passes on the scan's columns of the rows that a commit at some time will add to a derived stream.
	EachDerived(time int64, emit func(*train.Train) error) error
}

// followsWrites reports whether a transaction's writes come to the scan as one more commit. If not, it has them from the start.
func (s *scan) followsWrites() bool {
	_, earlier := s.set.query.Lookups[s.spec.Stream]
	return earlier || s.set.options.FollowsWrites
}

// ComputeWrites has the overlay, if there is one, work out what the transaction will do to the derived
// streams and views that are scanned. It comes before the scans take the rows of tables.
func (ss *Scans) ComputeWrites(ctx context.Context, position int64) error {
	for _, s := range ss.all {
		if s.writes == nil {
			continue
		}
		bytes, err := s.writes.Compute(ctx, position)
		if s.node.AddScratch(bytes); err == nil && bytes > 0 {
			err = s.node.Measure()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Replay is Located.Prime, and then every Step through a position that the inputs have reached.
func (p *Pipeline) Replay(located *Located, position int64, view *catalog.Relation) error {
	if p.Progress.sendFrom > 1 { // the kept rows would only be dropped
		view = nil
	}
	err := located.Prime(position, view)
	for more := true; more && err == nil; {
		more, err = p.Step(position)
	}
	return err
}

// PushWrites follows Replay. It pushes the transaction's rows as the commit at a position, changes to tables first.
func (p *Pipeline) PushWrites(position int64) error {
	stamp := commitlog.Stamp{Position: position, Time: max(p.runtime.Now(), p.runtime.Log.Head().Time)}
	p.Progress.began.Time, p.Progress.presentAt = stamp.Time, position
	tables, streams := lists.Partition(p.Scans.live, func(s *scan) bool { return !s.node.Flows })
	for _, s := range slices.Concat(tables, streams) {
		emit := func(t *train.Train) error {
			if err := p.ready(s, stamp); err != nil {
				return err
			}
			return s.node.Emit(t)
		}
		each := s.eachAppended
		if s.spec.Contents != nil {
			each = s.eachChange
		}
		if err := each(stamp, emit); err != nil {
			return err
		}
	}
	return p.completeUpTo(position)
}

// eachAppended passes on the rows that the transaction's commit adds to the scan's stream.
func (s *scan) eachAppended(stamp commitlog.Stamp, emit func(*train.Train) error) error {
	written := s.writes.Appended()
	if written == nil {
		return s.writes.EachDerived(stamp.Time, emit)
	}
	defer written.Close()
	for {
		if _, ok, err := written.Peek(saturating.Never); err != nil || !ok {
			return err
		}
		t, err := s.nextFrom(written)
		if err == nil {
			err = emit(&t)
		}
		if err != nil {
			return err
		}
	}
}

// eachChange passes on what the transaction's commit does to the scan's table or view.
func (s *scan) eachChange(stamp commitlog.Stamp, emit func(*train.Train) error) error {
	if !s.followsWrites() { // it began with the changed rows
		return nil
	}
	if s.writes.ReplacesStored() {
		stored, err := s.stream.Heap().RowsAt(stamp.Position - 1)
		if err == nil {
			err = table.EmitChange(s.shape, stored, s.spec.Columns, -1, emit)
		}
		if err != nil {
			return err
		}
	}
	change, shape, err := s.writes.Change()
	if err != nil {
		return err
	}
	return table.EmitChange(*cmp.Or(shape, &s.shape), change, s.spec.Columns, +1, emit)
}
