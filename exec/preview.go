package exec

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// preview runs a private copy of a persistent query: over the log up to a position, and then over a
// transaction's writes as if they were the next commit. Its boxes are those that run after the real commit,
// so it closes the same windows and skips the same rows.
type preview struct {
	*pipeline
	ctx      context.Context
	relation *catalog.Relation
	into     *pending // nil if its rows are not wanted
}

func (e *Engine) newPreview(ctx context.Context, query Query, relation *catalog.Relation, position int64) (_ *preview, err error) {
	v := &preview{ctx: ctx, relation: relation}
	query.Echo = true
	if v.pipeline, err = e.newPipeline(query, v, relation.Name); err != nil {
		return nil, err
	}
	v.began = moment{position: relation.Query.Position, time: relation.Query.Time, contents: position}
	return v, nil
}

// preview finds what the transaction will do to a relation.
func (o *overlay) preview(ctx context.Context, p *pending, position int64) error {
	query := p.query
	query.overlay, query.followsWrites, query.keepsFailures = o, !p.starts, p.relation.HasContents() && !p.relation.Options.SkipErrors
	e := o.txn.engine
	var err error
	if p.starts && !p.whole || p.starts && p.relation.Query.Kept != nil {
		if query.Handover, err = e.Handover(ctx, p.relation, query, position); err != nil {
			return err
		}
	}
	v, err := e.newPreview(ctx, query, p.relation, position)
	if err != nil {
		return err
	}
	defer v.discard()
	p.rows, p.shape, v.into = contents.New(), shapeOf(p.relation), p
	if p.starts {
		v.began.position = position
	}
	sendFrom := position + 1
	if p.whole {
		sendFrom = 1
	}
	return v.guard(func() error {
		if err := o.compute(ctx, v.scans, position); err != nil {
			return err
		}
		if err := v.findStart(sendFrom, position); err != nil {
			return err
		}
		if err := v.replay(position); err != nil {
			return err
		}
		return v.pushWrites(position + 1)
	})
}

// replay takes the boxes through a position, from where their scans have been located.
func (v *preview) replay(position int64) error {
	if err := v.takeContents(); err != nil {
		return err
	}
	v.stamp, v.silent = commitlog.Stamp{Position: 1}, v.sendFrom > 1
	var kept map[*graph.Box][]*train.Train
	var err error
	if !v.silent {
		kept, err = v.keptRows(v.relation)
	}
	if err == nil {
		err = v.pushFinite(position, kept)
	}
	if err == nil {
		err = v.openLive()
	}
	for more := true; more && err == nil; {
		more, err = v.step(position)
	}
	return err
}

// findStart says where each scan begins, and fails if the log no longer has that.
func (v *preview) findStart(sendFrom, position int64) error {
	for _, s := range v.scans {
		if err := s.stream.await(v.ctx, position); err != nil {
			return err
		}
	}
	if f := v.firstFailure(v.scans, position, position); f != nil && v.relation.HasContents() {
		return f.failure.describe(f.view.Name, v.mayRead(f.inputs)).WithHint("%s", f.failure.hint())
	}
	if v.Since.Kind == graph.SincePosition {
		sendFrom = max(sendFrom, v.Since.Position)
	}
	if v.followsWrites { // it is found below, and may be later
		v.Lookups = nil
	}
	if err := v.locate(sendFrom); err != nil {
		return err
	}
	earliest := position + 1
	for _, s := range v.live {
		if s.spec.Contents != nil {
			continue
		}
		if earliest = min(earliest, s.from); s.stream.hasRowsBetween(s.from, s.stream.retainedFrom(v.engine.now())) {
			return v.errExpired(s)
		}
	}
	if !v.followsWrites || len(v.Graph.LookedUp()) == 0 {
		return nil
	}
	// Each earlier row has to look up what the tables had at its own commit.
	v.Lookups = map[uint64]int64{}
	for _, s := range v.live {
		if s.spec.Contents == nil {
			continue
		}
		v.Lookups[s.spec.Stream] = min(position, max(earliest-1, v.relation.Query.LookedUpFrom(s.spec.Stream)))
		if s.from = s.contentsAt() + 1; s.stream.stored.First() > s.from {
			return v.errExpired(s)
		}
	}
	return nil
}

func (v *preview) errExpired(s *scan) error {
	return sqlerr.New(sqlerr.SnapshotTooOld, `"%s" cannot show this transaction's writes before they are committed`, v.label).
		WithDetail(`Its query would have to run again over rows of "%s" that have expired.`, s.spec.Name).
		WithHint("Commit first, and read it in a message of its own.")
}

// pushWrites pushes the transaction's rows as the commit at a position, changes to tables first.
func (v *preview) pushWrites(position int64) error {
	stamp := commitlog.Stamp{Position: position, Time: max(v.engine.now(), v.engine.log.Head().Time)}
	v.began.time, v.presentAt = stamp.Time, position
	for _, flows := range []bool{false, true} {
		for _, s := range v.live {
			if s.node.flows != flows {
				continue
			}
			err := v.emitWrites(s, stamp, func(t *train.Train) error {
				if err := v.ready(s, stamp); err != nil {
					return err
				}
				return s.node.emit(t)
			})
			if err != nil {
				return err
			}
		}
	}
	if err := v.completeUpTo(position); err != nil || v.failing == nil || v.failing.example() == nil {
		return err
	}
	f := v.failing.example()
	return f.describe(v.label, v.mayRead(v.scanned())).WithHint("%s", f.hint())
}

func (v *preview) mayRead(relations []uint64) bool {
	return v.overlay != nil && v.overlay.mayRead(relations)
}

func (v *preview) emitWrites(s *scan, stamp commitlog.Stamp, emit func(*train.Train) error) error {
	switch {
	case s.spec.Contents == nil && s.pending != nil:
		return s.emitPending(stamp.Time, emit)
	case s.spec.Contents == nil:
		return s.emitWritten(v.overlay.txn, emit)
	case !s.followsWrites(): // it began with the changed rows
		return nil
	}
	shape := s.shape
	if s.pending != nil {
		shape = s.pending.shape
	}
	if s.pending != nil && s.pending.whole {
		stored, err := s.stream.index.Load().rowsAt(stamp.Position - 1)
		if err == nil {
			err = emitChange(s.shape, stored, s.spec.Columns, -1, emit)
		}
		if err != nil {
			return err
		}
	}
	return emitChange(shape, v.overlay.change(s), s.spec.Columns, +1, emit)
}

// emitWritten hands over the rows that a transaction has added to the scan's stream.
func (s *scan) emitWritten(txn *Transaction, emit func(*train.Train) error) error {
	written := txn.written(s)
	if written == nil {
		return nil
	}
	defer written.Close()
	for {
		if _, ok, err := written.Peek(never); err != nil || !ok {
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

func (v *preview) deliver(t *train.Train) error {
	p := v.into
	switch {
	case p == nil:
		return nil
	case p.relation.HasContents():
		for row := range t.Len {
			p.rows.Add(p.shape.Encode(t.Columns, row), int64(t.Diff(row)))
		}
		p.bytes = p.rows.Bytes()
	default:
		kept := train.New(t.Types())
		kept.AppendRange(t, 0, t.Len)
		for i, column := range t.Columns {
			kept.Columns[i].Watermark = column.Watermark
		}
		p.trains, p.bytes = append(p.trains, kept), p.bytes+int64(kept.Footprint())
	}
	v.result.scratch = p.bytes
	return v.result.measure()
}

func (v *preview) retainedFrom(s *stream) int64 {
	return max(1, v.relation.Query.Starts[s.relation().ID])
}

func (v *preview) poll() error { return context.Cause(v.ctx) }

// It is always running, stores nothing, and lists no rejected rows.

func (*preview) beginCommit(int64)                  {}
func (*preview) evict()                             {}
func (*preview) rowFailed(error)                    {}
func (*preview) rejectStamp() (int64, rejectSerial) { return 0, rejectSerial{} }
func (*preview) holdOutput() error                  { return nil }
func (*preview) showFailing(int64) error            { return nil }
func (*preview) mayShare() bool                     { return false }
func (*preview) storedMarks() ([]int, *train.Train) { return nil, nil }
func (*preview) describe(*QueryStatus)              {}
