// Package predicate works out what a condition asks of its columns, so that rows can be found by key
// instead of being tested one by one.
package predicate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Demand says that a column must have one of some values. NULL may be among them.
type Demand struct {
	Column int
	Values []train.Value
}

// Demands lists what a predicate asks of some columns. A row that fails a demand can be skipped unseen,
// because the predicate would neither be true for it nor raise an error.
func Demands(predicate *expr.Expr) (demands []Demand) {
	if builtin.VolatilityOf(predicate) == builtin.Volatile {
		return nil
	}
	for _, conjunct := range predicate.Conjuncts() {
		if MayFail(conjunct) {
			// AND still evaluates this conjunct if an earlier one is NULL, so rows with NULL cannot be skipped.
			for i, d := range demands {
				demands[i].Values = append(demands[i].Values, train.Null(d.Values[0].Type))
			}
			break
		}
		for _, d := range Equalities(conjunct) {
			if !slices.ContainsFunc(demands, func(other Demand) bool { return other.Column == d.Column }) {
				demands = append(demands, d)
			}
		}
	}
	return demands
}

// Equalities lists the demands of one test. The test is false for any other value of the column, except NULL.
func Equalities(test *expr.Expr) (demands []Demand) {
	for _, column := range test.Columns() {
		values := Values(column, test)
		if values != nil && !slices.ContainsFunc(values, func(v train.Value) bool { return v.Null }) {
			demands = append(demands, Demand{column, values})
		}
	}
	return demands
}

// Values lists constants, one of which a column must equal for a predicate to hold. It gives nil if there is no such list.
func Values(column int, predicate *expr.Expr) (values []train.Value) {
	args := predicate.Args
	switch {
	case predicate.Op == expr.And:
		for i := 0; i < len(args) && values == nil; i++ {
			values = Values(column, args[i])
		}
	case predicate.Op == expr.Or:
		for _, arg := range args {
			some := Values(column, arg)
			if some == nil {
				return nil
			}
			values = append(values, some...)
		}
	case predicate.Op == expr.In, predicate.Op == expr.Call && predicate.Name == "=":
		if predicate.Op == expr.Call && args[0].Op == expr.Const {
			args = []*expr.Expr{args[1], args[0]}
		}
		for _, other := range args[1:] {
			if KeyColumn(args[0]) != column || other.Op != expr.Const || !heldAlike(args[0].Type.Kind, other.Type.Kind) {
				return nil
			}
			values = append(values, other.Value)
		}
	}
	return values
}

// KeyColumn gives the column that an expression is, looking through a cast that leaves each value's key as it
// was. For any other expression it gives graph.None.
func KeyColumn(e *expr.Expr) int {
	if e.Op == expr.Assign || e.Op == expr.Cast {
		from := e.Args[0].Type
		if e.Type.IsInteger() && from.IsInteger() || e.Type == types.Text.Type() && from.Kind == types.Varchar {
			e = e.Args[0]
		}
	}
	if e.Op != expr.Column {
		return graph.None
	}
	return e.Index
}

// heldAlike reports whether equal values of two kinds have the same key.
func heldAlike(a, b types.Kind) bool {
	isText := func(k types.Kind) bool { return k == types.Text || k == types.Varchar }
	return a == b && !a.IsArray() || a.IsInteger() && b.IsInteger() || isText(a) && isText(b)
}

// MayFail is false only for logic and comparisons on columns and constants.
func MayFail(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool {
		switch e.Op {
		case expr.Column, expr.Const, expr.And, expr.Or, expr.Not, expr.IsNull, expr.IsDistinct, expr.In:
			return false
		case expr.Call:
			return !slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, e.Name)
		case expr.Cast, expr.Assign:
			from, to := e.Args[0].Type.Kind, e.Type
			widens := from.IsInteger() && to.IsInteger() && from.Size() <= to.Size() || from == types.Varchar && to == types.Text.Type()
			return !widens
		}
		return true
	})
}
