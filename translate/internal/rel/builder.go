package rel

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Builder adds the boxes of one translation.
type Builder struct {
	report   *diag.Reporter
	typer    *typing.Typer
	clock    *present.Tracker
	columns  *Columns
	supplier Supplier
	live     bool
	// fromStream has the boxes that descend from a stream, other than by way of schema history.
	fromStream map[*graph.Box]bool
	barrier    uint64 // of the boxes being added
	samples    uint64 // counts Sample boxes
	// Findings is what the boxes so far say about the query as a whole.
	Findings Findings
}

// NewBuilder makes a Builder whose scans follow their input if live is set, and otherwise read what is stored and end.
func NewBuilder(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, columns *Columns, supplier Supplier, live bool) *Builder {
	return &Builder{report: report, typer: typer, clock: clock, columns: columns, supplier: supplier, live: live, fromStream: map[*graph.Box]bool{}}
}

// IsLive reports whether scans follow their input.
func (b *Builder) IsLive() bool { return b.live }

// Add adds a box whose output has the given ids, some of which are time columns.
func (b *Builder) Add(spec graph.Spec, ids, times []int, inputs ...Relation) Relation {
	b.report.ChargeBox(len(ids) + len(ids)*len(ids)/64) // lists of ids are searched from end to end
	box := &graph.Box{Spec: spec, Barrier: b.barrier}
	out := Relation{Port: graph.Port{Box: box}, IDs: ids, Time: graph.None}
	for _, in := range inputs {
		box.Inputs = append(box.Inputs, in.Port)
		box.Schema.Endless = box.Schema.Endless || in.Endless()
		box.Schema.Retracts = box.Schema.Retracts || in.Retracts()
		b.fromStream[box] = b.fromStream[box] || b.ReadsStream(in)
		out.Outer = lists.Union(out.Outer, lists.Intersect(in.Outer, ids))
		if out.Time == graph.None && slices.Contains(times, in.Time) {
			out.Time = in.Time
		}
	}
	if out.Time == graph.None && len(times) > 0 {
		out.Time = times[0]
	}
	box.Schema.Columns = lists.Map(ids, func(id int) graph.Column {
		c, isTime := b.columns.At(id), slices.Contains(times, id)
		c.OrdersStream = c.OrdersStream || isTime && b.fromStream[box]
		return graph.Column{Name: c.Name, Table: c.Table, Type: c.Type, IsTime: isTime}
	})
	return out
}

// ReadsStream reports whether a relation descends from a stream, other than by way of schema history.
// That holds whether or not the stream is read live.
func (b *Builder) ReadsStream(r Relation) bool { return b.fromStream[r.Box()] }

// SetReadsStream overrides what ReadsStream says of a relation, and of those that are built on it later.
func (b *Builder) SetReadsStream(r Relation, reads bool) { b.fromStream[r.Box()] = reads }

// OneRow is what a SELECT without FROM reads.
func (b *Builder) OneRow() Relation { return b.Add(&graph.Values{Rows: [][]*expr.Expr{{}}}, nil, nil) }

// Values is the relation that has the given rows.
func (b *Builder) Values(ids []int, rows [][]*expr.Expr) Relation {
	if !slices.ContainsFunc(rows, func(row []*expr.Expr) bool { return len(scalar.ColumnsIn(row...)) > 0 }) {
		return b.Add(&graph.Values{Rows: rows}, ids, nil)
	}
	return b.Union(ids, lists.Map(rows, func([]*expr.Expr) Relation { return b.OneRow() }), rows)
}

// Map computes each id by an expression over the columns that a relation has.
func (b *Builder) Map(in Relation, ids []int, exprs []*expr.Expr) Relation {
	in, exprs = b.withClock(in, exprs)
	var times []int
	for i, e := range exprs {
		switch {
		case !in.IsTimeRef(e):
		case e.Index == in.Time && len(times) > 0 && exprs[slices.Index(ids, times[0])].Index != in.Time:
			times = slices.Insert(times, 0, ids[i]) // the first copy of the default time column is the default
		default:
			times = append(times, ids[i])
		}
	}
	return b.Add(&graph.Map{Exprs: lists.Map(exprs, in.Localize)}, ids, times, in)
}

// Project keeps some columns of a relation.
func (b *Builder) Project(in Relation, ids []int) Relation {
	return b.Map(in, ids, b.columns.Refs(ids))
}

// Extend adds columns to a relation.
func (b *Builder) Extend(in Relation, ids []int, exprs []*expr.Expr) Relation {
	return b.Map(in, slices.Concat(in.IDs, ids), slices.Concat(b.columns.Refs(in.IDs), exprs))
}

// Mark adds a column that is true, and so is NULL only where an outer join has found no row.
func (b *Builder) Mark(in Relation) (Relation, *expr.Expr) {
	id := b.columns.New("present", types.Bool.Type())
	return b.Extend(in, []int{id}, []*expr.Expr{scalar.Bool(true)}), b.columns.Ref(id)
}

// Compute gives expressions columns of their own, for a box that refers to its input by position.
func (b *Builder) Compute(in Relation, exprs []*expr.Expr) Computed {
	c := Computed{b.supplier.Supply(in, exprs...), make(map[*expr.Expr]int, len(exprs))}
	var ids []int
	var added []*expr.Expr
	for _, e := range exprs {
		if e.Op == expr.Column {
			c.IDOf[e] = e.Index
			continue
		}
		at := slices.IndexFunc(added, func(other *expr.Expr) bool { return other == e || other.Equal(e) && !scalar.IsVolatile(e) })
		if at < 0 {
			at, ids, added = len(ids), append(ids, b.columns.New("", e.Type)), append(added, e)
		}
		c.IDOf[e] = ids[at]
	}
	if len(ids) > 0 {
		c.Relation = b.Extend(c.Relation, ids, added)
	}
	return c
}

// Filter keeps the rows that satisfy all of some conditions.
func (b *Builder) Filter(in Relation, conditions ...*expr.Expr) Relation {
	if len(conditions) == 0 {
		return in
	}
	if slices.ContainsFunc(conditions, b.clock.FollowsClock) {
		return b.filterByClock(in, conditions)
	}
	in = b.supplier.Supply(in, conditions...)
	predicate := expr.Conjoin(conditions)
	out := b.Add(&graph.Filter{Predicate: in.Localize(predicate), Keep: lists.UpTo[int](len(in.IDs))}, in.IDs, in.Times(), in)
	if in.Labels != nil && in.Labels.Input.CanCompute(predicate) && !scalar.IsVolatile(predicate) {
		out.Labels = &Labels{b.Filter(in.Labels.Input, conditions...), in.Labels.Window}
	}
	return out
}

// Rename gives new ids to some columns of a relation, so that it can be read once more. It adds no box.
func (b *Builder) Rename(in Relation, ids []int) Relation {
	out := Relation{Port: in.Port, IDs: slices.Clone(in.IDs), Time: in.Time, Outer: lists.Without(in.Outer, ids)}
	windows := windowIDs[int]{}
	for _, id := range ids {
		renamed := b.columns.Copy(id)
		from, to := b.columns.At(id), b.columns.At(renamed)
		if to.formula, to.isOperand = from.formula, from.isOperand; from.Bound != nil {
			to.Bound = windows.bound(renamed, from.Bound.Window, *from.Bound)
		}
		out.IDs[in.Position(id)] = renamed
		if id == in.Time {
			out.Time = renamed
		}
	}
	return out
}

// Net has a relation that retracts send only the net effect of each commit.
func (b *Builder) Net(in Relation) Relation {
	if !in.Retracts() {
		return in
	}
	return b.Add(&graph.Net{}, in.IDs, nil, in)
}

// Sample keeps a percentage of the rows. With a seed it keeps the same ones each time.
func (b *Builder) Sample(in Relation, percent float64, seed *float64, location int32) Relation {
	b.samples++
	spec := &graph.Sample{Percent: percent, Seed: b.samples, Repeatable: seed != nil}
	if seed != nil {
		spec.Seed = math.Float64bits(*seed)
	}
	// A row that is retracted must fare as it did when it was added, so it is chosen by its key, or else by its values.
	if scan, ok := in.Box().Spec.(*graph.Scan); ok && len(in.IDs) > 0 && scan.Contents != nil {
		spec.By = in.Positions(b.columns.At(in.IDs[0]).TableKey)
	}
	if len(spec.By) == 0 && in.Retracts() {
		b.report.Refuse(len(in.IDs) == 0, "TABLESAMPLE of a changing relation that has no columns", location)
		spec.By = lists.UpTo[int](len(in.IDs))
	}
	return b.Add(spec, in.IDs, in.Times(), in)
}
