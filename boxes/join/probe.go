package join

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
)

// joinProbe is the work in progress on the train being pushed into a join.
type joinProbe struct {
	port   int
	in     *train.Train
	defers bool // the train's rows are deferred, and not yet indexed

	rows      []int32      // the rows that are not late
	retained  []int32      // of those, the rows to hold, because a future row may match them
	hashes    []uint64     // of the key of each retained row
	probeOnly []int32      // the rows that only rows already held can match
	keys      []int32      // by row: its key's id, or keys.Missing
	widths    []int        // the bytes in the strings of each of rows
	matched   train.Bitmap // by row, if the side is outer

	// The current batch. Candidates are the pairs that agree in key and time. MaybeUnmatched has the rows to be
	// sent padded with NULLs if none of their candidates passes the residual condition. Both are in the order of
	// the rows.
	candidates     rowPairs
	maybeUnmatched []int32
	text           int // bytes in their strings

	merged rowPairs
}

// rowPairs are rows of the pushed train, each with a held row of the other side or rowstore.None.
type rowPairs struct {
	rows []int32
	refs []rowstore.Ref
}

func (p *rowPairs) add(row int32, ref rowstore.Ref) {
	p.rows, p.refs = append(p.rows, row), append(p.refs, ref)
}

func (p *rowPairs) truncate(n int) { p.rows, p.refs = p.rows[:n], p.refs[:n] }

// classify starts a probe: it skips the late rows, and finds the keys of those that can match.
func (j *hashJoin) classify(port int, t *train.Train) {
	p, side, other := &j.probe, j.sides[port], j.sides[1-port]
	p.port, p.in = port, t
	p.rows, p.retained, p.probeOnly, p.keys, p.matched = p.rows[:0], p.retained[:0], p.probeOnly[:0], p.keys[:0], p.matched[:0]
	p.keys = slices.Grow(p.keys, t.Len)[:t.Len]
	horizon, lookUp := side.horizon(other), j.table.InsertHashed
	if p.defers {
		lookUp = j.table.FindHashed
	}
	if !other.ended && side.retainsAll(t, horizon) {
		p.rows = lists.AppendUpTo(p.rows, t.Len)
		p.retained, p.hashes = append(p.retained, p.rows...), keys.Hash(p.hashes[:0], t, side.keys, p.rows)
		p.keys = lookUp(p.keys[:0], t, side.keys, p.retained, p.hashes)
		return
	}
	for row := range int32(t.Len) {
		p.keys[row] = keys.Missing
		time := side.timeOf(t, row)
		if side.bounded() && time < t.Columns[side.time].Arrival(int(row)) && !t.Columns[side.time].IsNull(int(row)) {
			j.out.Late(t, int(row), side.time)
			continue
		}
		p.rows = append(p.rows, row)
		switch {
		case hasNullIn(t, side.notNull, int(row)):
		case other.ended || time < horizon:
			p.probeOnly = append(p.probeOnly, row)
		default:
			p.retained = append(p.retained, row)
		}
	}
	p.hashes = keys.Hash(p.hashes[:0], t, side.keys, p.retained)
	j.ids = lookUp(j.ids[:0], t, side.keys, p.retained, p.hashes)
	for i, row := range p.retained {
		p.keys[row] = j.ids[i]
	}
	j.ids = j.table.FindRows(j.ids[:0], t, side.keys, p.probeOnly)
	for i, row := range p.probeOnly {
		p.keys[row] = j.ids[i]
	}
}

func hasNullIn(t *train.Train, columns []int, row int) bool {
	for _, column := range columns {
		if t.Columns[column].IsNull(row) {
			return true
		}
	}
	return false
}

// match sends, in the order of the pushed rows, their matches and, for an outer side, the rows that will never have
// one.
func (j *hashJoin) match() error {
	p := &j.probe
	side, other := j.sides[p.port], j.sides[1-p.port]
	if other.store.Len() == 0 && !side.outer {
		return nil
	}
	p.widths = rowstore.Widths(p.widths[:0], p.in, side.held, p.rows)
	retained, bounded := p.retained, side.bounded()
	for i, row := range p.rows {
		ref, last := other.first(p.keys[row]), int64(0)
		if ref != rowstore.None && bounded {
			time := side.timeOf(p.in, row)
			ref, last = other.index.Seek(p.keys[row], shiftTime(time, side.low)), shiftTime(time, side.high)
		}
		for ; ref != rowstore.None && (!bounded || other.index.Time(ref) <= last); ref = other.next(ref) {
			p.candidates.add(row, ref)
			if err := j.flushIfFull(p.widths[i] + other.store.Width(ref)); err != nil {
				return err
			}
		}
		if len(retained) > 0 && retained[0] == row {
			retained = retained[1:]
		} else if side.outer {
			if err := j.sendIfUnmatched(row, p.widths[i]); err != nil {
				return err
			}
		}
	}
	return j.flushBatch()
}

// sendIfUnmatched arranges for a row to be sent padded with NULLs, unless one of its candidates proves to be a
// match.
func (j *hashJoin) sendIfUnmatched(row int32, width int) error {
	p := &j.probe
	if p.matched.Has(int(row)) {
		return nil
	}
	p.maybeUnmatched = append(p.maybeUnmatched, row)
	return j.flushIfFull(width)
}

// flushIfFull counts the bytes of the batch's newest entry, and flushes the batch if it is then full.
func (j *hashJoin) flushIfFull(width int) error {
	p := &j.probe
	if p.text += width; p.text < train.TargetBytes && len(p.candidates.rows)+len(p.maybeUnmatched) < train.TargetRows {
		return nil
	}
	return j.flushBatch()
}

// flushBatch tests the candidates, and moves the resulting rows into the output buffer.
func (j *hashJoin) flushBatch() error {
	p := &j.probe
	if j.condition != nil && len(p.candidates.rows) > 0 {
		if err := j.applyCondition(); err != nil {
			return err
		}
	}
	if j.sides[p.port].outer {
		for _, row := range p.candidates.rows {
			p.matched.Add(int(row))
		}
	}
	j.paired(&p.candidates)
	pairs := p.withUnmatched()
	if err := j.out.MakeRoom(len(pairs.rows)); err != nil {
		return err
	}
	j.gather(j.out.Rows, j.outputs, pairs)
	if len(p.in.Diffs) > 0 {
		for _, row := range pairs.rows {
			j.out.Rows.Diffs = append(j.out.Rows.Diffs, p.in.Diffs[row])
		}
	}
	if j.traces && len(p.in.Origins) > 0 {
		j.out.Rows.Origins = append(j.out.Rows.Origins, lists.Map(pairs.rows, func(row int32) int32 { return p.in.Origins[row] })...)
	}
	p.candidates.truncate(0)
	p.maybeUnmatched, p.text = p.maybeUnmatched[:0], 0
	return nil
}

// markMatched notes which held rows of an outer side have a match, and so need not be sent padded.
func (j *hashJoin) markMatched(pairs *rowPairs) {
	if other := j.sides[1-j.probe.port]; other.outer {
		for _, ref := range pairs.refs {
			other.matched.Add(int(ref))
		}
	}
}

// applyCondition keeps the candidates for which the residual condition is true.
func (j *hashJoin) applyCondition() error {
	candidates := &j.probe.candidates
	j.pairs.Reset()
	j.gather(j.pairs, j.tested, candidates)
	selected, failures := j.condition.Select(j.pairs)
	if err := j.rejectPairs(failures); err != nil {
		return err
	}
	for i, pair := range selected {
		candidates.rows[i], candidates.refs[i] = candidates.rows[pair], candidates.refs[pair]
	}
	candidates.truncate(len(selected))
	return j.out.Poll()
}

// rejectPairs reports the candidates for which the condition failed. It reports the pair and not the pushed row,
// since a retraction of either row must retract the same failure.
func (j *hashJoin) rejectPairs(failures []eval.RowError) error {
	if len(failures) == 0 {
		return nil
	}
	in := j.probe.in
	for _, row := range j.probe.candidates.rows {
		if j.pairs.Diffs = append(j.pairs.Diffs, in.Diff(int(row))); len(in.Origins) > 0 {
			j.pairs.Origins = append(j.pairs.Origins, in.Origins[row])
		}
	}
	return emit.RejectAll(j.out.Outlet, j.pairs, failures)
}

// withUnmatched merges the rows that proved unmatched into the matching pairs, in the order of the pushed rows.
func (p *joinProbe) withUnmatched() *rowPairs {
	if len(p.maybeUnmatched) == 0 {
		return &p.candidates
	}
	p.merged.truncate(0)
	next := 0
	for _, row := range p.maybeUnmatched {
		for ; next < len(p.candidates.rows) && p.candidates.rows[next] <= row; next++ {
			p.merged.add(p.candidates.rows[next], p.candidates.refs[next])
		}
		if !p.matched.Has(int(row)) {
			p.merged.add(row, rowstore.None)
		}
	}
	p.merged.rows = append(p.merged.rows, p.candidates.rows[next:]...)
	p.merged.refs = append(p.merged.refs, p.candidates.refs[next:]...)
	return &p.merged
}

// gather appends some columns of the pairs to a train.
func (j *hashJoin) gather(to *train.Train, columns []joinColumn, pairs *rowPairs) {
	held := j.sides[1-j.probe.port].store.Locate(pairs.refs)
	for i, column := range columns {
		if column.port == j.probe.port {
			to.Columns[i].AppendRows(j.probe.in.Columns[column.pushed], pairs.rows)
		} else {
			held.AppendColumn(to.Columns[i], column.held)
		}
	}
	to.Len += len(pairs.rows)
}
