package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/scalar"
)

// InsertRows translates a plain INSERT … VALUES once for all values of its parameters. It gives an
// expression for each column of each row in turn, in which parameter $1 is column 0, and so on. They
// hold for as long as the catalog, the search path, the time zone and the style stay. For any other
// statement, and for one with an error, it gives nil.
func InsertRows(insert *sqlfront.Insert, parameters []types.Type, env Env) (*catalog.Relation, []*expr.Expr) {
	env.Params = Describing(parameters)
	target, values := insertedValues(insert, &env)
	// A literal such as 'today' is read during translation. If another instant gives other expressions, they cannot be kept.
	later := *env.Eval
	later.Now += 400*datetime.Day + datetime.Second + 1
	env.Eval = &later
	if _, again := insertedValues(insert, &env); !slices.EqualFunc(values, again, (*expr.Expr).Equal) {
		return nil, nil
	}
	for i, e := range values {
		if _, needs := builtin.NeedsMoreThanSequences(e); needs {
			return nil, nil
		}
		values[i] = scalar.ParamsToColumns(e)
	}
	return target, values
}

func insertedValues(insert *sqlfront.Insert, env *Env) (*catalog.Relation, []*expr.Expr) {
	w, err := Insert(insert, env)
	// A view has privileges and checks of its own, which only a plan is held to.
	if err != nil || w.OnConflict != nil || w.Returning != nil || len(w.Views) > 0 || len(insert.Stmt.SelectStmt.GetSelectStmt().GetValuesLists()) == 0 {
		return nil, nil
	}
	boxes := w.Plan.Graph.Boxes
	if values, ok := boxes[0].Spec.(*graph.Values); ok && len(boxes) == 2 {
		return w.Target, slices.Concat(values.Rows...)
	}
	return nil, nil
}
