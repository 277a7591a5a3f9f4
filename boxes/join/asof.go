package join

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// asOfJoin is the Join box of ASOF JOIN.
type asOfJoin struct {
	spec  *graph.AsOfJoin
	out   emit.Buffer
	left  *waitingSide
	right *asOfRows

	other *eval.Predicate // the residual condition, or nil
	pair  *train.Train    // scratch: the input of that condition

	ids          []int32
	found        []rowstore.Ref // the match of each ready left row, or rowstore.None
	batch, trial rowPairs
}

// NewAsOf makes the operator that pairs each left row with the latest right row that matches it.
func NewAsOf(node *graph.Box, spec *graph.AsOfJoin, out operator.Outlet, env *eval.Env) (_ operator.Box, err error) {
	left, right := node.Input(graph.Left), node.Input(graph.Right)
	j := &asOfJoin{
		spec: spec, out: emit.NewBuffer(node.Schema, out), left: newWaitingSide(left, spec.Match), right: newAsOfRows(right, spec.Match),
		pair: train.New(slices.Concat(left.Types(), right.Types())),
	}
	if spec.Other != nil {
		j.other, err = eval.CompilePredicate(spec.Other, env)
	}
	return j, err
}

func (j *asOfJoin) Push(port int, t *train.Train) error {
	rows, err := j.left.push(port, t, &j.out)
	if err != nil {
		return err
	}
	if port == graph.Right {
		j.right.add(t, rows)
	}
	return j.advance()
}

func (j *asOfJoin) End(port int) error {
	j.left.end(port)
	return j.advance()
}

// advance sends the left rows that are final, and drops the right rows that no left row can match any more.
func (j *asOfJoin) advance() error {
	if err := j.left.release(j.answer); err != nil {
		return err
	}
	j.right.drop(j.left.watermark(j.spec.Bound.Left))
	return j.out.Finish(func(column int) int64 { return j.left.watermark(j.spec.Keep[column]) })
}

// answer finds the match of each ready row, and sends the pairs.
func (j *asOfJoin) answer() error {
	j.ids, j.found = j.right.keys.Find(j.ids[:0], j.left.ready, j.left.keys), j.found[:0]
	for row, id := range j.ids {
		latest, _ := j.right.index.Around(id, shiftTime(j.timeOf(int32(row)), j.spec.Bound.High))
		j.found = append(j.found, j.ifInReach(int32(row), latest))
	}
	if j.other != nil {
		if err := j.lookBack(); err != nil {
			return err
		}
	}
	j.batch.truncate(0)
	for row, ref := range j.found {
		if ref != rowstore.None || j.spec.Outer {
			j.batch.add(int32(row), ref)
		}
	}
	for rest := j.batch; len(rest.rows) > 0; {
		if err := j.send(j.cut(&rest)); err != nil {
			return err
		}
	}
	return nil
}

func (j *asOfJoin) timeOf(row int32) int64 { return j.left.ready.Columns[j.spec.Bound.Left].Ints[row] }

// ifInReach returns a right row, or rowstore.None if that is too old to match a ready left row.
func (j *asOfJoin) ifInReach(row int32, ref rowstore.Ref) rowstore.Ref {
	if ref == rowstore.None || j.right.index.Time(ref) < j.right.oldestFor(j.timeOf(row)) {
		return rowstore.None
	}
	return ref
}

// lookBack moves each left row's match back in time until the residual condition holds. All the rows that are still
// searching take each step together, so that the condition runs on whole trains.
func (j *asOfJoin) lookBack() error {
	j.trial.truncate(0)
	for row, ref := range j.found {
		if ref != rowstore.None {
			j.trial.add(int32(row), ref)
		}
	}
	for len(j.trial.rows) > 0 {
		j.batch, j.trial = j.trial, j.batch
		j.trial.truncate(0)
		for rest := j.batch; len(rest.rows) > 0; {
			if err := j.try(j.cut(&rest)); err != nil {
				return err
			}
		}
	}
	return nil
}

// try tests some pairs with the residual condition. For each that does not pass, it lists the next older pair to
// try.
func (j *asOfJoin) try(pairs rowPairs) error {
	j.left.pairUp(j.pair, &pairs, j.right.store)
	matches, failures := j.other.Select(j.pair)
	if err := emit.RejectAll(&j.out, j.pair, failures); err != nil {
		return err
	}
	for i, row := range pairs.rows {
		if len(matches) > 0 && matches[0] == int32(i) {
			matches = matches[1:]
		} else if j.found[row] = j.ifInReach(row, j.right.previous[pairs.refs[i]]); j.found[row] != rowstore.None {
			j.trial.add(row, j.found[row])
		}
	}
	return j.out.Poll()
}

// cut removes and returns as many of the first pairs as make one train.
func (j *asOfJoin) cut(pairs *rowPairs) rowPairs {
	n := j.right.store.Fit(pairs.refs)
	first := rowPairs{pairs.rows[:n], pairs.refs[:n]}
	*pairs = rowPairs{pairs.rows[n:], pairs.refs[n:]}
	return first
}

func (j *asOfJoin) send(pairs rowPairs) error {
	if err := j.out.MakeRoom(len(pairs.rows)); err != nil {
		return err
	}
	left := j.left.ready.Columns
	for i, place := range j.spec.Keep {
		if place < len(left) {
			j.out.Rows.Columns[i].AppendRows(left[place], pairs.rows)
		} else {
			j.right.store.Locate(pairs.refs).AppendColumn(j.out.Rows.Columns[i], place-len(left))
		}
	}
	j.out.Rows.Len += len(pairs.rows)
	return nil
}

func (j *asOfJoin) Awaited(port int) (watermark int64, waiting bool) { return j.left.awaited(port) }

func (j *asOfJoin) Archive(a *state.Archive) {
	j.out.Archive(a)
	j.left.archive(a)
	j.right.archive(a)
}

func (j *asOfJoin) StateBytes() int { return j.left.bytes() + j.right.bytes() }
