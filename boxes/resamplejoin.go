package boxes

import (
	"math"
	"slices"

	"aurora-sql/internal/aggregate"
	"aurora-sql/internal/eval"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/keys"
	"aurora-sql/internal/rowstore"
	"aurora-sql/internal/train"
	"aurora-sql/window"
)

// resampleJoin is the Resample box of RESAMPLE JOIN. A left row waits until the right watermark is
// past its reach, then takes its aggregates from the timeline of its key.
type resampleJoin struct {
	bound   graph.TimeBound
	set     *aggregate.Set
	right   *resampledRows
	results *resultSender

	left                  *rowstore.Store
	leftColumns, leftKeys []int
	waiting               rowstore.Queue // the left rows, by time
	leftWatermarks        []int64        // by column

	rightWatermark int64
	rightEnded     bool

	other       *eval.Predicate // or nil
	ready, pair *train.Train    // scratch: left rows, and one of them beside right rows

	rows, refs, keyIDs, slots []int32
	pairLeft, pairRight       []int32
}

func newResampleJoin(node *graph.Box, spec *graph.ResampleJoin, out Outlet, env *eval.Env) (Box, error) {
	left, right := node.Input(graph.Left), node.Input(graph.Right)
	set, err := aggregate.New(spec.Calls, right.Types())
	if err != nil {
		return nil, err
	}
	j := &resampleJoin{
		bound: *spec.Bound, set: set, right: newResampledRows(right, spec.Match, set),
		results: newResultSender(node.Schema, out), left: rowstore.New(left.Columns), leftColumns: appendUpTo[int](nil, len(left.Columns)),
		leftWatermarks: slices.Repeat([]int64{train.NoWatermark}, len(left.Columns)), rightWatermark: train.NoWatermark,
		ready: train.New(left.Types()), pair: train.New(slices.Concat(left.Types(), right.Types())),
	}
	for _, key := range spec.Keys {
		j.leftKeys = append(j.leftKeys, key.Left)
	}
	if spec.Other != nil {
		if j.other, err = eval.CompilePredicate(spec.Other, env); err != nil {
			return nil, err
		}
	}
	return j, nil
}

func (j *resampleJoin) Push(port int, t *train.Train) error {
	time := [...]int{j.bound.Left, j.bound.Right}[port]
	if err := j.chooseRows(t, time); err != nil {
		return err
	}
	if port == graph.Right {
		j.right.add(t, j.rows)
		j.rightWatermark = t.Columns[time].Watermark
		return j.advance()
	}
	j.refs = j.left.Add(j.refs[:0], t, j.leftColumns, j.rows)
	for i, row := range j.rows {
		j.waiting.Push(t.Columns[time].Ints[row], j.refs[i])
	}
	for i, column := range t.Columns {
		j.leftWatermarks[i] = column.Watermark
	}
	return j.advance()
}

// chooseRows lists the rows that have a time and are not late.
func (j *resampleJoin) chooseRows(t *train.Train, time int) error {
	times := t.Columns[time]
	j.rows = j.rows[:0]
	for row := range t.Len {
		switch {
		case times.IsNull(row):
			if err := j.results.Reject(t, row, errTimeIsNull); err != nil {
				return err
			}
		case times.Ints[row] < times.Arrival(row):
			j.results.Late(t, row, time)
		default:
			j.rows = append(j.rows, int32(row))
		}
	}
	return nil
}

func (j *resampleJoin) End(port int) error {
	if port == graph.Right {
		j.rightWatermark, j.rightEnded = train.FinalWatermark, true
	} else {
		j.leftWatermarks = slices.Repeat([]int64{train.FinalWatermark}, len(j.leftWatermarks))
	}
	return j.advance()
}

// advance sends the left rows that are final, and drops the right rows that none can match.
func (j *resampleJoin) advance() error {
	j.refs = j.refs[:0]
	if j.rightEnded {
		j.right.settle(math.MaxInt64)
		j.refs = j.waiting.PopThrough(j.refs, math.MaxInt64)
	} else if j.rightWatermark != train.NoWatermark {
		j.right.settle(j.rightWatermark - 1)
		j.refs = j.waiting.PopThrough(j.refs, window.Sub(j.rightWatermark-1, j.bound.High))
	}
	for refs := j.refs; len(refs) > 0; refs = refs[j.ready.Len:] {
		j.ready.Reset()
		j.left.Gather(j.ready, refs[:min(j.left.Fit(refs), j.results.room())])
		if err := j.sendReady(); err != nil {
			return err
		}
	}
	j.left.Free(j.refs)
	if earliest := j.watermark(j.bound.Left); earliest != train.NoWatermark {
		j.right.drop(window.Add(earliest, j.bound.Low), j.rightWatermark)
	}
	return j.results.finish(j.watermark)
}

// watermark is the least time, in a column, of the left rows that have yet to be sent.
func (j *resampleJoin) watermark(column int) int64 {
	if column != j.bound.Left {
		return min(j.leftWatermarks[column], j.left.Least(column))
	}
	if j.waiting.Len() == 0 {
		return j.leftWatermarks[column]
	}
	time, _ := j.waiting.Peek()
	return min(j.leftWatermarks[column], time)
}

func (j *resampleJoin) sendReady() error {
	j.keyIDs = j.right.keys.Find(j.keyIDs[:0], j.ready, j.leftKeys)
	// Slots that hold rows could add up to the product of the inputs, so they go out one at a time.
	step := j.ready.Len
	if j.set.HoldsRows() {
		step = 1
	}
	for start := 0; start < j.ready.Len; start += step {
		j.slots = j.slots[:0]
		for row := start; row < start+step; row++ {
			slot, err := j.aggregate(row)
			if err != nil {
				return err
			}
			j.slots = append(j.slots, slot)
		}
		for i, column := range j.ready.Columns {
			j.results.rows.Columns[i].AppendRange(column, start, start+step)
		}
		if err := j.results.complete(j.set, j.slots, nil); err != nil {
			return err
		}
		for _, slot := range j.slots {
			j.set.Free(slot)
		}
	}
	return nil
}

// aggregate returns a new slot with the right rows that match a ready row.
func (j *resampleJoin) aggregate(row int) (int32, error) {
	time := j.ready.Columns[j.bound.Left].Ints[row]
	from, to := window.Add(time, j.bound.Low), window.Add(time, j.bound.High)
	slot := j.set.Alloc()
	if !j.set.Resamples() {
		return slot, j.merge(slot, row, from, to)
	}
	after := j.set.Alloc()
	defer j.set.Free(after)
	err := j.merge(slot, row, from, min(time, to))
	if err == nil && time < to {
		err = j.merge(after, row, max(time+1, from), to)
	}
	j.set.MergeAt(slot, after, time)
	return slot, err
}

// merge adds to a slot the right rows that match a ready row and lie from one time to another.
func (j *resampleJoin) merge(slot int32, row int, from, to int64) error {
	if j.keyIDs[row] == keys.Missing {
		return nil
	}
	events := j.right.timelines.Between(j.keyIDs[row], from, to)
	if j.other == nil {
		j.right.timelines.Merge(slot, events)
		return j.pollIf(j.set.HoldsRows())
	}
	for candidates := range slices.Chunk(events, train.TargetRows) {
		j.pairUp(row, candidates)
		matches, failures := j.other.Select(j.pair)
		if err := rejectAll(j.results, j.pair, failures); err != nil {
			return err
		}
		for _, match := range matches {
			j.set.Merge(slot, candidates[match].Slot)
		}
	}
	return j.pollIf(len(events) > 0)
}

func (j *resampleJoin) pollIf(wasCostly bool) error {
	if !wasCostly {
		return nil
	}
	return j.results.Poll()
}

func (j *resampleJoin) pairUp(row int, candidates []window.Event) {
	j.pairLeft, j.pairRight = j.pairLeft[:0], j.pairRight[:0]
	for _, event := range candidates {
		j.pairLeft, j.pairRight = append(j.pairLeft, int32(row)), append(j.pairRight, event.Item)
	}
	j.pair.Reset()
	for i, column := range j.ready.Columns {
		j.pair.Columns[i].AppendRows(column, j.pairLeft)
	}
	for i, column := range j.pair.Columns[len(j.ready.Columns):] {
		j.right.store.GatherColumn(column, i, j.pairRight)
	}
	j.pair.Len = len(candidates)
}

func (j *resampleJoin) Awaited(port int) (watermark int64, waiting bool) {
	if port != graph.Right || j.waiting.Len() == 0 {
		return 0, false
	}
	time, _ := j.waiting.Peek()
	return window.Add(window.Add(time, j.bound.High), 1), true
}

func (j *resampleJoin) StateBytes() int {
	return j.set.Bytes() + j.left.Bytes() + j.waiting.Bytes() + j.right.bytes()
}
