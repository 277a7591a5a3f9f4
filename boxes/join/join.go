// Package join has the operators that combine two inputs.
//
// New makes a symmetric hash join, with or without a bound on the distance in time, over inputs that may retract.
// NewAsOf and NewResample give each left row one answer, once the right watermark shows that all the rows that it
// can match have come.
package join

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// hashJoin is a symmetric hash join. Each row probes the other side's held rows, by key and then by time, and is
// itself held for as long as a row that matches it may still come.
type hashJoin struct {
	out     emit.Buffer
	sides   [2]*joinSide
	table   *keys.Table  // the keys of the held rows of both sides
	outputs []joinColumn // for each output column
	traces  bool         // see Env.TracesRows

	condition *eval.Predicate // the residual condition, or nil
	tested    []joinColumn    // the columns that it reads
	pairs     *train.Train    // scratch: its input

	// paired is called with each batch of matching pairs before it is sent.
	paired func(*rowPairs)

	probe    joinProbe
	ids      []int32
	refs     []rowstore.Ref
	unpaired []rowstore.Ref
}

// joinColumn says where a column is found, in a pushed train and in its side's store.
type joinColumn struct{ port, pushed, held int }

// New makes the operator for a Join box.
func New(node *graph.Box, spec *graph.Join, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	j := &hashJoin{out: emit.NewBuffer(node.Schema, out), traces: env.TracesRows}
	for port := range j.sides {
		j.sides[port] = newJoinSide(port, node.Input(port), spec)
		j.sides[port].deferred.tune(env.Tuning.DeferredJoins)
	}
	left := node.Input(graph.Left)
	j.table = keys.NewTable(lists.Pick(left.Types(), j.sides[graph.Left].keys))
	for _, place := range spec.Keep {
		j.outputs = append(j.outputs, j.locate(place, len(left.Columns)))
	}
	if spec.Other != nil {
		if err := j.compileCondition(node, spec, env); err != nil {
			return nil, err
		}
	}
	if node.Schema.Retracts || spec.Lookup {
		return newRetractingJoin(j, node, spec), nil
	}
	for port, side := range j.sides {
		side.store = rowstore.New(lists.Pick(node.Input(port).Columns, side.held))
	}
	j.paired = j.markMatched
	return j, nil
}

// locate finds a column by its place among the left columns followed by the right ones, and makes its side store
// it.
func (j *hashJoin) locate(place, leftWidth int) joinColumn {
	port := graph.Left
	if place >= leftWidth {
		port, place = graph.Right, place-leftWidth
	}
	return joinColumn{port: port, pushed: place, held: j.sides[port].hold(place)}
}

// compileCondition compiles the residual condition over just the columns that it reads.
func (j *hashJoin) compileCondition(node *graph.Box, spec *graph.Join, env *eval.Env) (err error) {
	j.pairs = &train.Train{}
	condition := spec.Other.Renumber(func(place int) int {
		column := j.locate(place, len(node.Input(graph.Left).Columns))
		if !slices.Contains(j.tested, column) {
			j.tested = append(j.tested, column)
			j.pairs.Columns = append(j.pairs.Columns, train.NewVector(node.Input(column.port).Columns[column.pushed].Type))
		}
		return slices.Index(j.tested, column)
	})
	j.condition, err = eval.CompilePredicate(condition, env)
	return err
}

func (j *hashJoin) Push(port int, t *train.Train) error {
	side := j.sides[port]
	j.indexMatching(j.sides[1-port], t, side.keys)
	if j.probe.defers = side.mayDefer(t.Len); !j.probe.defers {
		j.indexAll(side)
	}
	j.classify(port, t)
	if err := j.match(); err != nil {
		return err
	}
	j.holdRows()
	for i, column := range t.Columns {
		side.watermarks[i] = column.Watermark
	}
	if err := j.expire(1 - port); err != nil {
		return err
	}
	return j.out.Finish(j.watermark)
}

func (j *hashJoin) End(port int) error {
	own, other := j.sides[port], j.sides[1-port]
	own.ended = true
	j.indexAll(own)
	for i := range own.watermarks {
		own.watermarks[i] = train.FinalWatermark
	}
	if err := j.sendUnmatched(1-port, other.unmatched.PopThrough(nil, train.FinalWatermark)); err != nil {
		return err
	}
	other.dropAll()
	if own.store.Len() == 0 {
		j.table.Reset()
	}
	if other.ended {
		return j.out.Flush()
	}
	j.keepKeys(own.first)
	return j.out.Finish(j.watermark)
}

// keepKeys deletes the keys that have no rows, once only one side holds any. First finds a key's first row on that
// side.
func (j *hashJoin) keepKeys(first func(key int32) rowstore.Ref) {
	for key := range int32(j.table.Span()) {
		if j.table.Has(key) && first(key) == rowstore.None {
			j.table.Delete(key)
		}
	}
}

// holdRows stores the rows of the pushed train that may be matched later.
func (j *hashJoin) holdRows() {
	p := &j.probe
	side := j.sides[p.port]
	if p.defers {
		side.deferRows(p.in, p.retained, p.hashes)
		j.retireBatches(side, len(side.deferred.batches)-maxDeferredBatches, train.NoWatermark)
		return
	}
	j.refs = side.store.Add(j.refs[:0], p.in, side.held, p.retained)
	for i, row := range p.retained {
		side.indexRow(j.refs[i], p.keys[row], side.timeOf(p.in, row), p.matched.Has(int(row)))
	}
}

// expire frees the rows of one side that the other side's watermark has passed, and the keys that are left unused.
func (j *hashJoin) expire(port int) error {
	side, other := j.sides[port], j.sides[1-port]
	horizon := side.horizon(other)
	if horizon == train.NoWatermark {
		return nil
	}
	j.expireDeferred(side, horizon)
	j.refs = side.unmatched.PopThrough(j.refs[:0], horizon-1)
	if err := j.sendUnmatched(port, j.refs); err != nil {
		return err
	}
	j.refs = side.expiring.PopThrough(j.refs, horizon-1)
	for _, ref := range j.refs {
		// A key's expired rows are its earliest, so removing its first row once for each of them removes them all.
		key := side.index.Key(ref)
		side.index.RemoveFirst(key)
		if side.index.First(key) == rowstore.None && other.index.First(key) == rowstore.None {
			j.table.Delete(key)
		}
	}
	side.store.Free(j.refs)
	return nil
}

// sendUnmatched sends those of some held rows that were never matched, with NULLs for the other side.
func (j *hashJoin) sendUnmatched(port int, refs []rowstore.Ref) error {
	side := j.sides[port]
	j.unpaired = j.unpaired[:0]
	for _, ref := range refs {
		if !side.matched.Has(int(ref)) {
			j.unpaired = append(j.unpaired, ref)
		}
	}
	return j.sendPadded(port, j.unpaired, train.Insertion)
}

// sendPadded sends held rows with NULLs for the other side. The rows already in the buffer must have the same diff.
func (j *hashJoin) sendPadded(port int, refs []rowstore.Ref, diff int8) error {
	side := j.sides[port]
	for rest := refs; len(rest) > 0; {
		n := side.store.Fit(rest)
		if err := j.out.MakeRoom(n); err != nil {
			return err
		}
		held := side.store.Locate(rest[:n])
		for i, column := range j.outputs {
			to := j.out.Rows.Columns[i]
			if column.port == port {
				held.AppendColumn(to, column.held)
				continue
			}
			for range n {
				to.AppendNull()
			}
		}
		j.out.Rows.Len += n
		for diff == train.Retraction && len(j.out.Rows.Diffs) < j.out.Rows.Len {
			j.out.Rows.Diffs = append(j.out.Rows.Diffs, diff)
		}
		rest = rest[n:]
	}
	return nil
}

// watermark is the greatest watermark that can be promised for an output column.
func (j *hashJoin) watermark(output int) int64 {
	column := j.outputs[output]
	side, other := j.sides[column.port], j.sides[1-column.port]
	coming := side.watermarks[column.pushed]
	if column.pushed == side.time && !side.outer {
		// A row that is too early to match anything will not be sent.
		coming = max(coming, side.earliestMatching(other.earliest()))
	}
	return min(coming, side.store.Least(column.held), side.deferred.leastOf(column.pushed))
}

// Awaited is the watermark that would prove a row of the other input unmatched.
func (j *hashJoin) Awaited(port int) (watermark int64, waiting bool) {
	side := j.sides[1-port]
	if !side.bounded() {
		return 0, false
	}
	time, waiting := side.firstUnmatched()
	return saturating.Add(shiftTime(time, side.high), 1), waiting
}

func (j *hashJoin) Archive(a *state.Archive) {
	j.out.Archive(a)
	for _, side := range j.sides {
		j.indexAll(side)
	}
	ids := j.table.Archive(a)
	for _, side := range j.sides {
		side.archiveProgress(a)
		side.archiveRows(a, ids)
	}
}

func (j *hashJoin) StateBytes() int {
	return j.table.Bytes() + j.sides[graph.Left].bytes() + j.sides[graph.Right].bytes() +
		lists.Footprint(j.refs) + lists.Footprint(j.unpaired)
}
