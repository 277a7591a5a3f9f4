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
	match   *eval.Predicate // nil unless there is an Outer.On
	recheck *eval.Predicate
	derive  *eval.Program

	partitions *keys.Table // nil if there is only one
	counts     []int64     // of the rows that have been sent in each
}

// NewLock makes the operator of FOR UPDATE and its kin, which UPDATE, DELETE and MERGE have too.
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
	if l.spec.Outer != nil && t.Columns[l.spec.Outer.Mark].IsNull(row) {
		return true, l.sendAsRead(t, row)
	}
	var revised *train.Train // nil while the row is as it was read
	for i, table := range l.spec.Tables {
		newest, locked, err := l.env.Rows.Lock(table.Number, tables[i], row)
		switch {
		case err != nil || !locked && l.spec.Outer == nil:
			return false, err
		case !locked:
			return true, l.sendRevised(t, l.unmatch(copyOf(t, row)))
		case newest != nil && revised == nil:
			revised = copyOf(t, row)
		}
		for place, column := range newest {
			revised.Columns[table.Columns[place]] = column
		}
	}
	if revised == nil {
		return true, l.sendAsRead(t, row)
	}
	if qualifies, err := l.revise(revised); err != nil || !qualifies {
		return false, err
	}
	return true, l.sendRevised(t, revised)
}

func copyOf(t *train.Train, row int) *train.Train {
	copied := train.New(t.Types())
	copied.AppendRange(t, row, row+1)
	return copied
}

// unmatch turns a row of an outer join into one that has no match. Nothing reads the table's columns of such a row.
func (l *lock) unmatch(row *train.Train) *train.Train {
	mark := train.NewVector(row.Columns[l.spec.Outer.Mark].Type)
	mark.AppendNull()
	row.Columns[l.spec.Outer.Mark] = mark
	return row
}

// revise brings the derived columns of a row into line with the newest versions in it, and reports whether it still qualifies.
func (l *lock) revise(row *train.Train) (qualifies bool, err error) {
	if l.recheck == nil {
		if err := l.compile(); err != nil {
			return false, err
		}
	}
	if l.match != nil {
		if matches, failures := l.match.Select(row); len(failures) > 0 {
			return false, l.out.Reject(row, 0, failures[0].Err)
		} else if len(matches) == 0 {
			l.unmatch(row)
			return true, nil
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
	if outer := l.spec.Outer; outer != nil && outer.On != nil {
		if l.match, err = eval.CompilePredicate(outer.On, l.env); err != nil {
			return err
		}
	}
	l.recheck, err = eval.CompilePredicate(cmp.Or(l.spec.Recheck, expr.NewConst(train.Bool(true))), l.env)
	return err
}

func (l *lock) sendAsRead(t *train.Train, row int) error {
	if l.pending = append(l.pending, int32(row)); l.spec.IsLazy {
		return l.flush(t)
	}
	return nil
}

// sendRevised sends a row after those of the input that came before it.
func (l *lock) sendRevised(input, row *train.Train) error {
	if err := l.flush(input); err != nil {
		return err
	}
	return l.out.Send(0, row)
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
