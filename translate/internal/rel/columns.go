package rel

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// Column is what is known of the values that an id stands for, on whichever arc they are.
type Column struct {
	Name      string
	Table     string // the name of its FROM item, for messages
	Type      types.Type
	Collation string // see scalar.ColumnCollation
	Origin    Origin
	Bound     *catalog.WindowBound // set if it is the start or the end of a window
	// Subquery, if set, computes the column. It is joined to the first relation that needs the column.
	Subquery *Subquery
	// TableKey has the primary key of the table that the column was read from.
	TableKey []int
	// IsKey is set on the columns of a primary key, and on those that rows have been grouped by.
	IsKey bool
	// OrdersStream is set once the column has been a time column of a relation that reads a stream.
	OrdersStream bool
	// IsOrdinal is set on the column that numbers the rows of a set-returning function.
	IsOrdinal bool
	// IsRecursive is set where a recursive term reads the rows of the previous iteration.
	IsRecursive bool
	// IsResampled is set on the right side of a RESAMPLE JOIN, which only aggregates may read.
	IsResampled bool

	ambiguity *timeAmbiguity // set on a _time that a reader might not mean
	formula   *expr.Expr     // what the column's name stands for, if it is deferred: see MaterializeFrom
	isOperand bool           // the column is only there for a formula to read
}

// Origin is the stored column that a result repeats. Relation is 0 if there is none.
type Origin struct {
	Relation uint64
	Number   int // see catalog.Relation.Number
}

// Columns has the columns of one translation, by id.
type Columns struct {
	report *diag.Reporter
	list   []*Column
	reads  map[*expr.Expr]int32 // the location of each reference that the text makes
}

// NewColumns makes an empty table of columns.
func NewColumns(report *diag.Reporter) *Columns {
	return &Columns{report: report, reads: map[*expr.Expr]int32{}}
}

// At gives the column that has an id.
func (cs *Columns) At(id int) *Column { return cs.list[id] }

// New allots an id.
func (cs *Columns) New(name string, typ types.Type) int {
	cs.list = append(cs.list, &Column{Name: name, Type: typ})
	return len(cs.list) - 1
}

// NewOf allots an id for values that are made of those of some expressions, and so have their collation.
func (cs *Columns) NewOf(name string, typ types.Type, sources ...*expr.Expr) int {
	id := cs.New(name, typ)
	cs.list[id].Collation = scalar.ColumnCollation(typ, sources...)
	return id
}

// NewFor allots an id for the values of an expression. A copy of a column inherits what is known of its values.
func (cs *Columns) NewFor(name string, e *expr.Expr) int {
	id := cs.NewOf(name, e.Type, e)
	if e.Op == expr.Column {
		c, from := cs.list[id], cs.list[e.Index]
		c.Origin, c.Bound, c.IsKey, c.OrdersStream, c.ambiguity = from.Origin, from.Bound, from.IsKey, from.OrdersStream, from.ambiguity
	}
	return id
}

// Copy allots an id for a second appearance of a column.
func (cs *Columns) Copy(id int) int { return cs.NewFor(cs.list[id].Name, cs.Ref(id)) }

// NewStored allots an id for each of some stored columns.
func (cs *Columns) NewStored(columns []catalog.Column) []int {
	return lists.Map(columns, func(c catalog.Column) int {
		id := cs.New(c.Name, c.Type)
		cs.list[id].Collation = c.Collation
		return id
	})
}

// Ref is the expression that reads a column.
func (cs *Columns) Ref(id int) *expr.Expr {
	ref := expr.NewColumn(id, cs.list[id].Type)
	ref.Collation = scalar.ImplicitCollation(cs.list[id].Collation)
	return ref
}

// Refs is Ref for several columns.
func (cs *Columns) Refs(ids []int) []*expr.Expr { return lists.Map(ids, cs.Ref) }

// QualifiedName is what messages call a column.
func (cs *Columns) QualifiedName(id int) string { return cs.list[id].Table + "." + cs.list[id].Name }

// Read implements bind.Columns.
func (cs *Columns) Read(id int, location int32, inAggregate bool) *expr.Expr {
	if cs.list[id].IsResampled && !inAggregate {
		cs.report.Fail(sqlerr.New(sqlerr.GroupingError, "column %q must be used in an aggregate function", cs.QualifiedName(id)).
			At(location).WithHint("A RESAMPLE JOIN gives one row for each row on its left, and aggregates those on its right."))
	}
	ref := cs.Ref(id)
	cs.reads[ref] = location
	return ref
}

// LocationOf gives the location of a reference that Read has made, and diag.Nowhere for any other.
func (cs *Columns) LocationOf(ref *expr.Expr) int32 {
	if location, ok := cs.reads[ref]; ok {
		return location
	}
	return diag.Nowhere
}

// IsAnyRead reports whether the text reads any of some columns.
func (cs *Columns) IsAnyRead(ids []int) bool {
	for ref := range cs.reads {
		if slices.Contains(ids, ref.Index) {
			return true
		}
	}
	return false
}

// Fields gives the names by which a query sees the own columns of a relation.
func (cs *Columns) Fields(ids []int) scope.Fields {
	return lists.Map(ids, func(id int) scope.Field {
		c := cs.list[id]
		if c.formula != nil {
			return scope.Field{Name: c.Name, Value: cs.report.Reuse(c.formula).Renumber(func(place int) int { return ids[place] })}
		}
		return scope.Field{Name: c.Name, Value: cs.Ref(id), Hidden: c.isOperand}
	})
}

// Declare applies an alias, which may be nil, to a FROM item and to its columns. It gives the names that come into scope.
func (cs *Columns) Declare(item scope.Item, alias *scope.Alias) scope.Names {
	item, err := item.As(alias)
	cs.report.Check(err, diag.Nowhere)
	for _, f := range item.Fields {
		if f.Value.Op == expr.Column {
			cs.list[f.Value.Index].Table, cs.list[f.Value.Index].Name = item.Name, f.Name
		}
	}
	return item.Names()
}

// HasSubquery reports whether an expression reads the result of a subquery.
func (cs *Columns) HasSubquery(e *expr.Expr) bool {
	return e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column && cs.list[node.Index].Subquery != nil })
}

// Dependencies lists the columns that it takes to evaluate an expression, with each subquery replaced by those that it reads.
func (cs *Columns) Dependencies(e *expr.Expr) []int {
	var ids []int
	for _, id := range scalar.ColumnsIn(e) {
		if sub := cs.list[id].Subquery; sub != nil {
			ids = lists.Union(ids, sub.Rows.Outer)
			for _, operand := range sub.Operands {
				ids = lists.Union(ids, cs.Dependencies(operand))
			}
		} else {
			ids = lists.Union(ids, []int{id})
		}
	}
	return ids
}
