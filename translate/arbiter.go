package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
)

// arbiters finds the unique indexes whose conflicts an ON CONFLICT is about.
func (w *writer) arbiters(clause *pg.OnConflictClause) []uint64 {
	t, infer := w.t, clause.Infer
	indexes := lists.Filter(t.env.Catalog.PartsOfKind(w.write.Target, catalog.Index), func(part *catalog.Relation) bool { return part.Index.Unique })
	switch {
	case infer == nil && clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE:
		t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			At(clause.Location).WithHint("For example, ON CONFLICT (column_name)."))
	case infer == nil:
	case infer.Conname != "":
		indexes = w.namedArbiter(infer.Conname)
	default:
		indexes = w.inferArbiters(infer, indexes)
	}
	for _, index := range indexes {
		if index.Index.Timing != catalog.NotDeferrable {
			t.report.Fail(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
				"ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"))
		}
	}
	return lists.Map(indexes, func(index *catalog.Relation) uint64 { return index.ID })
}

func (w *writer) namedArbiter(name string) []*catalog.Relation {
	switch constraint := w.t.env.Catalog.Constraint(w.write.Target, name); {
	case constraint == nil:
		w.t.report.Fail(sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, w.write.Target.Name))
	case constraint.Kind != catalog.Index:
		w.t.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index"))
	default:
		return []*catalog.Relation{constraint}
	}
	return nil
}

// inferArbiters picks the indexes that have just the given keys, in any order, and whose predicates follow from the given one.
func (w *writer) inferArbiters(infer *pg.InferClause, indexes []*catalog.Relation) []*catalog.Relation {
	t := w.t
	ids, names := w.targetRow(w.alias, unknownValues)
	b := t.queries.Binder(w.at.With(names))
	keys := lists.Map(infer.IndexElems, func(node *pg.Node) *expr.Expr {
		element := node.GetIndexElem()
		t.report.Refuse(element.Collation != nil || element.Opclass != nil, "a collation or an operator class in the target of ON CONFLICT", infer.Location)
		switch column := names.Fields.Named(element.Name); {
		case element.Ordering > pg.SortByDir_SORTBY_DEFAULT:
			t.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(infer.Location))
		case element.NullsOrdering > pg.SortByNulls_SORTBY_NULLS_DEFAULT:
			t.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause").At(infer.Location))
		case element.Expr != nil:
			return t.typer.Typed(b.In(IndexKeyClause.Name, 0).Bind(element.Expr))
		case len(column) == 0:
			t.report.Fail(sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, element.Name).At(infer.Location))
		default:
			return column[0].Value
		}
		return nil
	})
	tests := b.In(IndexPredicateClause.Name, 0).Conditions(infer.WhereClause, "WHERE")
	if t.report.Failed() || t.typer.IsDescribing() && len(tests) > 0 { // the predicate may depend on parameters
		return nil
	}
	overRow := func(e *expr.Expr) *expr.Expr { return w.folded(rel.Localize(e, ids)) }
	keys, tests = lists.Map(keys, overRow), expr.Conjoin(lists.Map(tests, overRow)).Conjuncts()
	indexes = lists.Filter(indexes, func(index *catalog.Relation) bool { return w.isArbiter(index.Index, keys, tests) })
	if len(indexes) == 0 {
		t.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	}
	return indexes
}

func (w *writer) isArbiter(index *catalog.IndexDefinition, keys, tests []*expr.Expr) bool {
	target := w.write.Target
	translated := func(text *catalog.Query, clause RowClause) *expr.Expr {
		value, err := StoredRow(target, text, clause, w.t.env)
		if w.t.report.Check(err, diag.Nowhere); err != nil {
			return nil
		}
		return w.folded(value)
	}
	own := lists.Map(index.Keys, func(key catalog.IndexKey) *expr.Expr {
		if key.Expression != nil {
			return translated(key.Expression, IndexKeyClause)
		}
		return expr.NewColumn(target.Numbered(key.Column), target.Columns[target.Numbered(key.Column)].Type)
	})
	if w.t.report.Failed() || !areAmong(own, keys) || !areAmong(keys, own) {
		return false
	}
	if index.Where == nil {
		return true
	}
	where := translated(index.Where, IndexPredicateClause)
	return where != nil && predicate.Analyzer{}.Implies(tests, where)
}

func areAmong(some, others []*expr.Expr) bool {
	return !slices.ContainsFunc(some, func(e *expr.Expr) bool {
		return !slices.ContainsFunc(others, func(other *expr.Expr) bool { return predicate.Same(e, other) })
	})
}

// folded computes the constants of an expression, so that two ways to write one make no difference.
func (w *writer) folded(e *expr.Expr) *expr.Expr {
	if folded, err := eval.Fold(e, w.t.env.Eval); err == nil {
		return folded
	}
	return e
}
