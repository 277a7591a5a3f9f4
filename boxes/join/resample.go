package join

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

// resampleJoin is the Resample box of RESAMPLE JOIN. A left row waits until the right watermark has passed the end
// of its window, and then takes its aggregates from the timeline of its key.
type resampleJoin struct {
	bound   graph.TimeBound
	set     *aggregate.Set
	left    *waitingSide
	right   *resampledRows
	results *emit.Results

	other     *eval.Predicate // the residual condition, or nil
	arguments *eval.Program   // nil unless the calls read both sides
	pairs     rowPairs
	pair      *train.Train // scratch: a left row beside right rows
	computed  train.Train  // the arguments for those

	keyIDs, slots, rows, repeated []int32
}

// NewResample makes the operator that aggregates, for each left row, the right rows near it in time.
func NewResample(node *graph.Box, spec *graph.ResampleJoin, out operator.Outlet, env *eval.Env) (_ operator.Box, err error) {
	left, right := node.Input(graph.Left), node.Input(graph.Right)
	j := &resampleJoin{
		bound: *spec.Bound, left: newWaitingSide(left, spec.Match), results: emit.NewResults(node.Schema, out),
		pair: train.New(slices.Concat(left.Types(), right.Types())),
	}
	if spec.Other != nil {
		if j.other, err = eval.CompilePredicate(spec.Other, env); err != nil {
			return nil, err
		}
	}
	if len(spec.Arguments) == 0 {
		j.set, err = aggregate.New(spec.Calls, right.Types())
		j.right = newResampledRows(right, spec, j.set)
		return j, err
	}
	if j.arguments, err = eval.Compile(spec.Arguments, env); err != nil {
		return nil, err
	}
	var argumentTypes []types.Type
	for _, argument := range spec.Arguments {
		argumentTypes = append(argumentTypes, argument.Type)
	}
	// The arguments depend on the left row, so no right row can be aggregated in advance, and the timelines' slots
	// are empty.
	j.right = newResampledRows(right, spec, &aggregate.Set{})
	j.set, err = aggregate.New(spec.Calls, argumentTypes)
	return j, err
}

func (j *resampleJoin) Push(port int, t *train.Train) error {
	rows, err := j.left.push(port, t, j.results)
	if err != nil {
		return err
	}
	if port == graph.Right {
		j.right.add(t, rows)
	}
	return j.advance()
}

func (j *resampleJoin) End(port int) error {
	j.left.end(port)
	return j.advance()
}

// advance sends the left rows that are final, and drops the right rows that no left row can match any more.
func (j *resampleJoin) advance() error {
	if through, ok := j.left.rightComplete(); ok {
		j.right.publish(through)
	}
	if err := j.left.release(j.sendReady); err != nil {
		return err
	}
	if earliest := j.left.watermark(j.bound.Left); earliest != train.NoWatermark {
		j.right.drop(saturating.Add(earliest, j.bound.Low), j.left.rightWatermark)
	}
	return j.results.Finish(j.left.watermark)
}

func (j *resampleJoin) sendReady() error {
	ready := j.left.ready
	if err := j.results.MakeRoom(ready.Len); err != nil {
		return err
	}
	j.keyIDs = j.right.keys.Find(j.keyIDs[:0], ready, j.left.keys)
	// Slots that hold their rows could together grow to the product of the inputs, so they are sent one at a time.
	step := ready.Len
	if j.set.HoldsRows() {
		step = 1
	}
	for start := 0; start < ready.Len; start += step {
		j.slots = j.slots[:0]
		for row := start; row < start+step; row++ {
			slot, err := j.aggregate(row)
			if err != nil {
				return err
			}
			j.slots = append(j.slots, slot)
		}
		for i, column := range ready.Columns {
			j.results.Rows.Columns[i].AppendRange(column, start, start+step)
		}
		if err := j.results.Complete(j.set, j.slots, nil); err != nil {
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
	time := j.left.ready.Columns[j.bound.Left].Ints[row]
	from, to := saturating.Add(time, j.bound.Low), saturating.Add(time, j.bound.High)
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
	if j.other == nil && j.arguments == nil {
		j.right.timelines.Merge(slot, events)
		return j.pollIf(j.set.HoldsRows())
	}
	for candidates := range slices.Chunk(events, train.TargetRows) {
		j.pairs.truncate(0)
		for _, event := range candidates {
			j.pairs.add(int32(row), event.Item)
		}
		if err := j.mergePairs(slot, candidates); err != nil {
			return err
		}
	}
	return j.pollIf(len(events) > 0)
}

// mergePairs adds to a slot those of the pairs, one for each candidate, that match.
func (j *resampleJoin) mergePairs(slot int32, candidates []window.Event) error {
	j.left.pairUp(j.pair, &j.pairs, j.right.store)
	if j.other == nil {
		return j.addPairs(slot)
	}
	matches, failures := j.other.Select(j.pair)
	if err := emit.RejectAll(j.results, j.pair, failures); err != nil {
		return err
	}
	if j.arguments == nil {
		for _, match := range matches {
			j.set.Merge(slot, candidates[match].Slot)
		}
		return nil
	}
	for i, match := range matches {
		j.pairs.refs[i] = j.pairs.refs[match]
	}
	j.pairs.truncate(len(matches))
	j.left.pairUp(j.pair, &j.pairs, j.right.store)
	return j.addPairs(slot)
}

// addPairs computes the arguments for each of the pairs, and adds them to a slot.
func (j *resampleJoin) addPairs(slot int32) error {
	columns, failures := j.arguments.Run(j.pair)
	if err := emit.RejectAll(j.results, j.pair, failures); err != nil {
		return err
	}
	j.computed.Columns, j.computed.Len = columns, j.pair.Len
	j.rows, j.repeated = j.rows[:0], j.repeated[:0]
	for row := range j.pair.Len {
		if len(failures) > 0 && failures[0].Row == row {
			failures = failures[1:]
		} else {
			j.rows, j.repeated = append(j.rows, int32(row)), append(j.repeated, slot)
		}
	}
	j.set.Add(&j.computed, j.rows, j.repeated)
	return nil
}

func (j *resampleJoin) pollIf(wasCostly bool) error {
	if !wasCostly {
		return nil
	}
	return j.results.Poll()
}

func (j *resampleJoin) Awaited(port int) (watermark int64, waiting bool) { return j.left.awaited(port) }

func (j *resampleJoin) Archive(a *state.Archive) {
	j.results.Archive(a)
	j.left.archive(a)
	j.right.archive(a)
}

func (j *resampleJoin) StateBytes() int { return j.set.Bytes() + j.left.bytes() + j.right.bytes() }
