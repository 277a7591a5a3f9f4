package table

import (
	"cmp"
	"sync"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// Keyer computes the keys that rows of one shape have in an index. It implements contents.Index.
//
// An expression that fails counts as NULL. So any row can be filed, also one of a materialized view or a mirror, which
// nothing may refuse. A query cannot tell: no comparison with that expression would have been true of the row.
type Keyer struct {
	index      *graph.Index
	shape      contents.Shape
	computes   bool // it has more than bare columns
	evaluators sync.Pool
}

// NewKeyer fails if the rows lack a column that the index reads.
func NewKeyer(index *graph.Index, shape contents.Shape) (*Keyer, error) {
	k := &Keyer{index: index, shape: shape, computes: index.Where != nil}
	isMissing := func(e *expr.Expr) bool {
		if e.Op != expr.Column {
			return false
		}
		place := shape.Place(e.Index)
		return place < 0 || shape.Columns[place].Layout() != e.Type.Layout()
	}
	for _, e := range index.Expressions() {
		if k.computes = k.computes || e.Op != expr.Column; e.Any(isMissing) {
			return nil, errReshaped()
		}
	}
	k.evaluators.New = func() any { return k.newEvaluator() }
	return k, nil
}

// Signature implements contents.Index.
func (k *Keyer) Signature() string { return k.index.Signature }

// File implements contents.Index.
func (k *Keyer) File(row contents.Row) (key string, watched bool) {
	key, exclusive, _ := k.key(row)
	return key, exclusive && k.index.Uniqueness == graph.UniqueWhenRead
}

// key gives "" for a row that the index leaves out. Exclusive says that a unique index allows no other row with the key.
// The key is valid even if an expression has failed.
func (k *Keyer) key(row contents.Row) (key string, exclusive bool, err error) {
	e := k.evaluators.Get().(*evaluator)
	defer k.evaluators.Put(e)
	covered, err := e.run(row)
	if !covered {
		return "", false, err
	}
	e.key, exclusive = e.key[:0], true
	for i, value := range e.values {
		e.key = keys.DirectionOf(k.index.Keys[i]).Append(e.key, value, 0)
		exclusive = exclusive && (k.index.NullsNotDistinct || !value.IsNull(0))
	}
	return string(e.key), exclusive, err
}

// values gives those of the key of a row that the index has.
func (k *Keyer) values(row contents.Row) *train.Train {
	e := k.newEvaluator()
	_, _ = e.run(row) // the caller has had any error from key
	return &train.Train{Columns: e.values, Len: 1}
}

// evaluator computes the expressions of an index for one row at a time.
type evaluator struct {
	shape   contents.Shape
	byPlace []*train.Vector // the columns that it reads
	bySlot  train.Train     // the same vectors
	keys    []formula
	where   formula // or nil
	values  []*train.Vector
	key     []byte
}

// formula gives a vector of one value.
type formula func() (*train.Vector, error)

func (k *Keyer) newEvaluator() *evaluator {
	e := &evaluator{shape: k.shape, bySlot: train.Train{Len: 1}, values: make([]*train.Vector, len(k.index.Keys))}
	zone, _ := datetime.LoadZone(k.index.TimeZone) // UTC for an index that has no expression, and so no zone
	env := &eval.Env{Zone: zone, Style: k.index.Style}
	for _, key := range k.index.Keys {
		e.keys = append(e.keys, e.compile(key.Value, env))
	}
	if k.index.Where != nil {
		e.where = e.compile(k.index.Where, env)
	}
	return e
}

// compile makes a program of each expression by itself, so that one which fails leaves the others their values.
func (e *evaluator) compile(value *expr.Expr, env *eval.Env) formula {
	value.EachColumn(e.read)
	if value.Op == expr.Column {
		return func() (*train.Vector, error) { return e.bySlot.Columns[value.Index], nil }
	}
	null := train.NewVector(value.Type)
	null.AppendNull()
	program, err := eval.Compile([]*expr.Expr{value}, env)
	return func() (*train.Vector, error) {
		if err != nil {
			return null, err
		}
		columns, failures := program.Run(&e.bySlot)
		if len(failures) > 0 {
			return null, failures[0].Err
		}
		return columns[0], nil
	}
}

func (e *evaluator) read(slot int) {
	place := e.shape.Place(slot)
	for len(e.byPlace) <= place {
		e.byPlace = append(e.byPlace, nil)
	}
	for len(e.bySlot.Columns) <= slot {
		e.bySlot.Columns = append(e.bySlot.Columns, nil)
	}
	if e.byPlace[place] == nil {
		e.byPlace[place] = train.NewVector(e.shape.Columns[place])
		e.bySlot.Columns[slot] = e.byPlace[place]
	}
}

// run computes the values of a row that meets the predicate, and gives the first error.
func (e *evaluator) run(row contents.Row) (covered bool, first error) {
	for _, column := range e.byPlace {
		if column != nil {
			column.Reset()
		}
	}
	if e.shape.Decode(e.byPlace, row); e.where != nil {
		if verdict, err := e.where(); verdict.IsNull(0) || verdict.Ints[0] == 0 {
			return false, err
		}
	}
	for i, key := range e.keys {
		value, err := key()
		e.values[i], first = value, cmp.Or(first, err)
	}
	return true, first
}
