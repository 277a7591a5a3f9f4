package exec

import (
	"context"
	"encoding/json"
	"strconv"
	"sync/atomic"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
)

const (
	// rowsPerCheckpoint is about the most that a restart replays, while state is small.
	rowsPerCheckpoint = 512 << 10
	// bytesPerRow bounds the cost of checkpoints once it is large: so much is written for each row of input.
	bytesPerRow = 64
	// rowsPerTrain is the fixed cost of a train, as a number of rows.
	rowsPerTrain = 64
)

// saver is memory that a restart would otherwise have to rebuild from the log: a query's boxes, or an index.
type saver interface {
	// draft writes it out as of some position, or gives nil if there is nothing new.
	draft(ctx context.Context) (d *state.Draft, position int64, err error)
	saved() *checkpoint
}

// checkpoint describes the newest file of a saver.
type checkpoint struct {
	covered    atomic.Int64 // the position that it is of, or 0
	size, time atomic.Int64
	work       atomic.Int64 // the rows that have come since
}

func (c *checkpoint) saved() *checkpoint { return c }

func (c *checkpoint) note(position, size, time int64) {
	c.covered.Store(position)
	c.size.Store(size)
	c.time.Store(time)
}

func (c *checkpoint) isDue() bool {
	return c.work.Load() >= max(rowsPerCheckpoint, c.size.Load()/bytesPerRow)
}

func queryFile(id uint64) string { return strconv.FormatUint(id, 10) + "-query" }
func rowsFile(id uint64) string  { return strconv.FormatUint(id, 10) + "-rows" }

func (q *persistent) draft(ctx context.Context) (d *state.Draft, position int64, err error) {
	isReady := func() bool { return q.health() == nil && q.started && q.presentAt == presented }
	err = q.pause(ctx, func() {
		if isReady() {
			q.attempt(q.finishCommit)
		}
	})
	if err != nil {
		return nil, 0, context.Cause(ctx) // one that spins keeps the checkpoint that it has
	}
	defer q.running.Unlock()
	if !isReady() {
		return nil, 0, nil
	}
	q.work.Store(0)
	if position = q.done.Load(); position <= q.covered.Load() {
		return nil, 0, nil
	}
	err = q.guard(func() (err error) {
		d, err = q.engine.store.Draft(queryFile(q.derived.relation().ID), func(a *state.Archive) {
			state.Int(a, &q.definition.Generation)
			archiveGraph(a, q.Graph)
			q.archive(a)
			q.archiveDrops(a, q.pipeline)
			if q.archiveFailing(a) {
				q.spans.archive(a)
			}
		})
		return err
	})
	return d, position, err
}

// finishCommit brings the query to the end of a commit, if it is in the middle of one.
func (q *persistent) finishCommit() error {
	for q.inCommit {
		next, err := q.nextScan()
		switch {
		case err != nil:
		case next == nil || next.next.Position > q.stamp.Position:
			err = q.completeUpTo(q.stamp.Position)
		case next.starved:
			next.leave()
		default:
			_, err = q.stepAndMark(q.limit)
		}
		if err != nil {
			return err
		}
	}
	q.passOver()
	defer q.engine.scheduler.wake(&q.task)
	return q.publish()
}

// passOver takes a query that sleeps past the commits that it has not been woken for.
func (q *persistent) passOver() {
	reached, err := q.frontier(min(q.lastInput(), q.engine.log.Head().Position))
	if err != nil || reached <= q.done.Load() {
		return
	}
	q.done.Store(reached)
	for _, s := range q.live {
		if m, d := s.sleeper(); m != nil {
			m.count(d.rows)
		}
	}
}

func archiveGraph(a *state.Archive, g *graph.Graph) {
	var text []byte
	var err error
	if !a.Loading() {
		text, err = json.Marshal(g)
		a.Fail(err)
	}
	if state.Numbers(a, &text); a.Loading() {
		a.Check(json.Unmarshal(text, g) == nil && len(g.Boxes) > 0)
	}
}

// archive covers all that a pipeline knows between two commits.
func (p *pipeline) archive(a *state.Archive) {
	archiveAtomic(a, &p.done, &p.lateRows, &p.errorRows)
	state.Int(a, &p.stamp.Position, &p.stamp.Time, &p.Env.Now)
	for _, s := range p.live {
		state.Int(a, &s.from)
	}
	for _, n := range p.nodes {
		state.Bool(a, &n.finished)
		state.Int(a, &n.openInputs)
		archiveAtomic(a, &n.rowsIn, &n.rowsOut, &n.nanos)
		if n.operator != nil && !n.finished {
			n.operator.Archive(a)
		}
		n.archiveFences(a)
	}
	p.archiveCutters(a)
}

func archiveAtomic(a *state.Archive, values ...*atomic.Int64) {
	for _, value := range values {
		n := value.Load()
		state.Int(a, &n)
		value.Store(n)
	}
}

// restore gives the query the pipeline of its checkpoint, if it has one for its present definition.
func (q *persistent) restore(e *Engine, id uint64, name string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.New(sqlerr.DataCorrupted, "the checkpoint of %q cannot be understood: %v", name, cause)
		}
	}()
	var p *pipeline
	size, err := e.store.Load(queryFile(id), func(a *state.Archive) {
		var generation int64
		if state.Int(a, &generation); generation != q.definition.Generation {
			a.Fail(errSuperseded)
		}
		query := q.planned
		query.Graph = &graph.Graph{}
		if archiveGraph(a, query.Graph); a.Err() == nil {
			var err error
			p, err = e.newPipeline(query, q, name)
			a.Fail(err)
		}
		if a.Err() == nil {
			p.archive(a)
			q.archiveDrops(a, p)
			if p.archiveFailing(a) {
				q.spans.archive(a)
			}
		}
	})
	if p == nil {
		return err
	} else if err != nil {
		p.discard()
		return err
	}
	for _, n := range p.nodes {
		n.publishAwaited()
		_ = n.measure() // a refusal stands, in p.halted
	}
	q.pipeline = p
	q.note(p.done.Load(), size, e.now())
	return nil
}

var errSuperseded = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the checkpoint is that of a query which has been replaced")

// needsFrom is the first position of an input that the query would read after a restart.
func (q *persistent) needsFrom(s *scan) int64 {
	switch saved := q.covered.Load(); {
	case saved == 0 && s.spec.Contents == nil:
		return q.retainedFrom(s.stream)
	case s.spec.Contents != nil:
		return max(saved, min(q.definition.Position, q.definition.LookedUpFrom(s.spec.Stream))) + 1
	default:
		return saved + 1
	}
}

// checkReplayable makes sure that the log has all that the query needs. It has, unless a checkpoint is lost.
func (q *persistent) checkReplayable(lost error) error {
	for _, s := range q.live {
		if s.stream.stored.First() <= q.needsFrom(s) {
			continue
		}
		if lost == nil {
			lost = q.engine.store.ErrMissing(queryFile(q.derived.relation().ID))
		}
		return lost
	}
	return nil
}
