// Package bind turns the syntax of a scalar expression into a typed expression. It resolves names through
// package scope, and leaves types to package typing.
//
// It builds no boxes. Whatever needs them (a subquery, an aggregate, a window function, a set-returning
// function) is handed to an interface, which gives back a column that stands for the result.
package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/typing"
)

// Columns is the table of the columns that expressions can read.
type Columns interface {
	// Read makes a reference to a column at a location, and fails if the column cannot be read there.
	Read(id int, location int32, inAggregate bool) *expr.Expr
	// NoteNamed is told of a column that the text names, as opposed to one that * stands for.
	NoteNamed(id int)
}

// Routines translates the calls of users' functions.
type Routines interface {
	// Call gives the value of a call that may mean one of some overloads.
	Call(b Binder, overloads []*catalog.Relation, call *pg.FuncCall) *expr.Expr
}

// Subqueries translates the subqueries in expressions.
type Subqueries interface {
	// Subquery gives the value of a subquery, and its name as an output if it has one. isConjunct says
	// that it is a whole term of a condition, where NULL counts as false.
	Subquery(b Binder, link *pg.SubLink, isConjunct bool) (value *expr.Expr, name string)
}

// Collector gathers the calls that a SELECT computes in boxes of their own, and gives the value of each.
type Collector interface {
	Aggregate(b Binder, name string, call *pg.FuncCall) *expr.Expr
	WindowFunction(b Binder, name string, call *pg.FuncCall) *expr.Expr
	Grouping(b Binder, call *pg.GroupingFunc) *expr.Expr
	// SetFunction takes a resolved call, and its columns if the function itself does not define them.
	SetFunction(call *expr.Expr, columns []builtin.Column, location int32) *expr.Expr
}

// Allows is a set of things that a clause may contain.
type Allows uint8

// What a clause may contain. Any clause may have constants, columns and ordinary functions.
const (
	AllowSubqueries Allows = 1 << iota
	AllowAggregates
	AllowWindowFunctions
	AllowSetFunctions
	// InAggregate marks the arguments of an aggregate, where the right side of a RESAMPLE JOIN can be read.
	InAggregate
)

// The clauses that have rules of their own, by the names that messages give them.
const (
	FunctionBody  = "the body of a function"
	ColumnDefault = "DEFAULT expressions"
)

// Binder translates expressions at one place in a statement. It is a value: the methods that change the
// place give a copy, so a change holds only for the part of the tree below it.
type Binder struct {
	*shared
	text       resolve.Text
	scope      *scope.Scope
	clause     string
	allows     Allows
	subqueries Subqueries              // set wherever subqueries are allowed
	collector  Collector               // set wherever aggregates, window functions or set-returning functions are
	arguments  []*expr.Expr            // what $1, $2 and so on mean in the body of a function
	conjunct   *pg.SubLink             // the subquery, if any, that is a whole term of the condition being read
	checkRead  func(scope.Field) error // or nil
}

// shared is the same for all the Binders of a translation.
type shared struct {
	report        *diag.Reporter
	typer         *typing.Typer
	clock         *present.Tracker
	columns       Columns
	routines      Routines
	subqueryNames map[*pg.SubLink]string
}

// New makes a Binder that is in no text yet.
func New(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, columns Columns, routines Routines) Binder {
	return Binder{shared: &shared{report, typer, clock, columns, routines, map[*pg.SubLink]string{}}}
}

// Open starts afresh in a text, with some names around it. subqueries may be nil if no clause allows them.
func (b Binder) Open(text resolve.Text, around *scope.Scope, subqueries Subqueries) Binder {
	return Binder{shared: b.shared, text: text, scope: around, subqueries: subqueries}
}

// In enters a clause, which messages call by the given name.
func (b Binder) In(clause string, allows Allows) Binder {
	b.clause, b.allows = clause, allows
	return b
}

// Within replaces the names that expressions see.
func (b Binder) Within(s *scope.Scope) Binder {
	b.scope = s
	return b
}

// Checking has each column that the text reads pass a check.
func (b Binder) Checking(check func(scope.Field) error) Binder {
	b.checkRead = check
	return b
}

// CollectingIn enters a SELECT.
func (b Binder) CollectingIn(collector Collector) Binder {
	b.collector = collector
	return b
}

// InFunction enters the body of a function, whose parameters are the fields of an item.
func (b Binder) InFunction(parameters scope.Item) Binder {
	b.arguments = lists.Map(parameters.Fields, func(f scope.Field) *expr.Expr { return f.Value })
	return b.In(FunctionBody, 0).Within(scope.Of(parameters.Names()))
}

// conditional enters a construct that leaves some of its arguments unevaluated, and so cannot have set-returning functions.
func (b Binder) conditional(construct string) Binder {
	if b.allows&AllowSetFunctions == 0 {
		return b
	}
	return b.In(construct, b.allows&^AllowSetFunctions)
}

// Text is the text being read.
func (b Binder) Text() resolve.Text { return b.text }

// Scope is the names that expressions see.
func (b Binder) Scope() *scope.Scope { return b.scope }

// Clause is the name of the clause being read.
func (b Binder) Clause() string { return b.clause }

// Place says where a location is in the text being read.
func (b Binder) Place(location int32) present.Place {
	return present.Place{Location: location, InBody: b.clause == FunctionBody}
}
