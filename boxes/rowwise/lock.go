package rowwise

import (
	"cmp"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// lock is the one operator whose output depends on more than its input, which is why only a client's finite query can have it.
type lock struct {
	operator.Stateless
	spec    *graph.Lock
	out     operator.Outlet
	env     *eval.Env
	pending []int32 // the rows of the input that are locked as they are, and have yet to be sent
	part    *train.Train
	recheck *eval.Predicate
	derive  *eval.Program

	partitions *keys.Table // nil if there is only one
	counts     []int64     // of the rows that have been sent in each
}

// NewLock makes the operator of FOR UPDATE and its kin, which UPDATE and DELETE have too.
func NewLock(node *graph.Box, spec *graph.Lock, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	if env.Rows == nil {
		return nil, sqlerr.Unsupported("FOR UPDATE or FOR SHARE in this statement")
	}
	l := &lock{spec: spec, out: out, env: env, part: train.New(node.Schema.Types()), counts: []int64{0}}
	if len(spec.Per) > 0 {
		l.partitions = keys.NewTable(lists.Pick(node.Schema.Types(), spec.Per))
	}
	return l, nil
}

func (l *lock) Push(_ int, t *train.Train) error {
	tables := lists.Map(l.spec.Tables, func(table graph.LockedTable) []*train.Vector { return lists.Pick(t.Columns, table.Columns) })
	partitionOf := l.partition(t)
	for row := range t.Len {
		count := &l.counts[partitionOf(row)]
		if *count == l.spec.Count {
			continue
		}
		isSent, err := l.lock(t, tables, row)
		if err != nil {
			return err
		}
		if isSent {
			*count++
		}
	}
	if err := l.flush(t); err != nil || l.partitions != nil || l.counts[0] != l.spec.Count {
		return err
	}
	return operator.ErrSatisfied
}

func (l *lock) partition(t *train.Train) (of func(row int) int32) {
	if l.partitions == nil {
		return func(int) int32 { return 0 }
	}
	ids := l.partitions.Insert(nil, t, l.spec.Per)
	l.counts = lists.Extend(l.counts, l.partitions.Len())
	return func(row int) int32 { return ids[row] }
}

func (l *lock) lock(t *train.Train, tables [][]*train.Vector, row int) (isSent bool, err error) {
	var revised *train.Train // nil while the row is as it was read
	for i, table := range l.spec.Tables {
		newest, locked, err := l.env.Rows.Lock(table.Number, tables[i], row)
		if !locked {
			return false, err
		}
		if newest != nil && revised == nil {
			revised = train.New(t.Types())
			revised.AppendRange(t, row, row+1)
		}
		for place, column := range newest {
			revised.Columns[table.Columns[place]] = column
		}
	}
	if revised == nil {
		if l.pending = append(l.pending, int32(row)); l.spec.IsLazy {
			return true, l.flush(t)
		}
		return true, nil
	}
	if qualifies, err := l.revise(revised); err != nil || !qualifies {
		return false, err
	}
	if err := l.flush(t); err != nil {
		return false, err
	}
	return true, l.out.Send(0, revised)
}

// revise brings the derived columns of a row into line with the newest versions in it, and reports whether it still qualifies.
func (l *lock) revise(row *train.Train) (qualifies bool, err error) {
	if l.recheck == nil {
		if err := l.compile(); err != nil {
			return false, err
		}
	}
	passed, failures := l.recheck.Select(row)
	if len(passed) > 0 {
		var values []*train.Vector
		values, failures = l.derive.Run(row)
		for i, derived := range l.spec.Derived {
			row.Columns[derived.Column] = values[i]
		}
	}
	if len(failures) > 0 {
		return false, l.out.Reject(row, 0, failures[0].Err)
	}
	return len(passed) > 0, nil
}

// compile is put off until it is needed, which is seldom.
func (l *lock) compile() (err error) {
	if l.derive, err = eval.Compile(lists.Map(l.spec.Derived, func(d graph.DerivedColumn) *expr.Expr { return d.Value }), l.env); err != nil {
		return err
	}
	l.recheck, err = eval.CompilePredicate(cmp.Or(l.spec.Recheck, expr.NewConst(train.Bool(true))), l.env)
	return err
}

func (l *lock) flush(t *train.Train) error {
	switch len(l.pending) {
	case 0:
		return nil
	case t.Len:
	default:
		l.part.Select(t, l.pending)
		t = l.part
	}
	l.pending = l.pending[:0]
	return l.out.Send(0, t)
}

func (l *lock) StateBytes() int {
	if l.partitions == nil {
		return 0
	}
	return l.partitions.Bytes() + lists.Footprint(l.counts)
}
