package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

var joinTypes = map[pg.JoinType]graph.JoinType{
	pg.JoinType_JOIN_INNER: graph.InnerJoin, pg.JoinType_JOIN_LEFT: graph.LeftJoin,
	pg.JoinType_JOIN_RIGHT: graph.RightJoin, pg.JoinType_JOIN_FULL: graph.FullJoin,
}

// join translates a JOIN.
func (r *Reader) join(node *pg.JoinExpr, at Context, lateral scope.Names) Source {
	left := r.item(node.Larg, at, lateral)
	out := r.joinRight(node, left, at, lateral)
	for i := range out.Names.Items {
		preserving := pg.JoinType_JOIN_RIGHT // the outer join that keeps each row of this item's side
		if i < len(left.Names.Items) {
			preserving = pg.JoinType_JOIN_LEFT
		}
		if node.Jointype != pg.JoinType_JOIN_INNER && node.Jointype != preserving {
			out.Names.Items[i].Nullable = true
		}
	}
	if node.Alias != nil {
		if len(node.Alias.Colnames) > 0 {
			at.Text.Mentions().NoteSpread(out.Names.Fields, diag.Nowhere)
		}
		out.Names = r.plan.Columns.Declare(scope.Item{Fields: out.Names.Fields}, syntax.Alias(node.Alias))
	}
	return out
}

// joinRight translates the right side and the conditions of a JOIN, given its left side.
func (r *Reader) joinRight(node *pg.JoinExpr, left Source, at Context, lateral scope.Names) Source {
	kind, streaming := joinTypes[node.Jointype], at.Text.Query.Join(node)
	if streaming != nil && streaming.Kind == sqlfront.LookupJoin {
		return r.lookupJoin(node, streaming, left, at, lateral)
	}
	if kind == graph.InnerJoin && streaming == nil && !joinsByName(node) {
		out := r.crossItem(left, node.Rarg, at, lateral)
		out.Set = r.plan.Joins.LookUpFirst(out.Set, len(left.Set.Inputs))
		r.plan.Subqueries.ExposeAll(out.Set)
		out.Set.Conditions = append(out.Set.Conditions, r.on(node, at.With(out.Names))...)
		return out
	}
	if kind == graph.InnerJoin || kind == graph.LeftJoin {
		r.plan.Subqueries.ExposeAll(left.Set)
		lateral = scope.Merge(lateral, left.Names, r.report)
	}
	var right Source
	if isOnTrue := node.Quals.GetAConst().GetBoolval().GetBoolval(); isOnTrue && kind == graph.LeftJoin && streaming == nil {
		var applied bool
		if left, right, applied = r.apply(kind, left, node.Rarg, at, lateral); applied {
			return left
		}
	} else {
		right = r.item(node.Rarg, at, lateral)
	}
	out, conditions := r.joinConditions(node, left, right, at)
	switch {
	case streaming != nil:
		return r.streamingJoin(kind, streaming, r.plan.Joins.Close(left.Set), r.plan.Joins.Close(right.Set), conditions, out, at)
	case kind == graph.InnerJoin:
		out.Set.Conditions = append(out.Set.Conditions, conditions...)
		out.Set = r.plan.Joins.LookUpFirst(out.Set, len(left.Set.Inputs))
	default:
		out.Set = joins.SetOf(r.plan.Joins.JoinOrLookUp(kind, r.plan.Joins.Close(left.Set), r.plan.Joins.Close(right.Set), conditions))
	}
	return out
}

// streamingJoin completes the source for a join that has WITHIN, ASOF or RESAMPLE.
func (r *Reader) streamingJoin(kind graph.JoinType, join *sqlfront.Join, left, right rel.Relation, conditions []*expr.Expr, out Source, at Context) Source {
	r.plan.Build.Findings.Streaming = true
	r.report.Refuse(join.Kind != sqlfront.OrdinaryJoin && kind != graph.InnerJoin && kind != graph.LeftJoin, "a RIGHT or FULL join with ASOF or RESAMPLE", join.Location)
	var within joins.Within
	if join.Within != nil {
		within = func(timeKind types.Kind) int64 {
			return r.constants(at).Duration(constant.Named(join.Within, "WITHIN"), timeKind)
		}
	}
	if join.Kind == sqlfront.AsOfJoin {
		out.Set = joins.SetOf(r.plan.Joins.AsOf(kind, left, right, conditions, within, join.Location))
		return out
	}
	bound := r.plan.Joins.WithinBound(left, right, within, join.Location)
	if join.Kind != sqlfront.ResampleJoin {
		out.Set = joins.SetOf(r.plan.Joins.JoinWithin(kind, left, right, conditions, bound))
		return out
	}
	// The right side of a RESAMPLE JOIN is there only for aggregates to read.
	for _, id := range right.Own() {
		r.plan.Columns.At(id).IsResampled = true
	}
	out.Names.Fields = lists.Map(out.Names.Fields, func(f scope.Field) scope.Field {
		f.Hidden = f.Hidden || slices.ContainsFunc(scalar.ColumnsIn(f.Value), right.Has)
		return f
	})
	resample := &grouping.ResampleJoin{Right: right, Conditions: conditions, Within: bound, Location: join.Location}
	return Source{joins.SetOf(left), out.Names, append(out.Resamples, resample)}
}

// lookupJoin translates a LOOKUP JOIN. The subqueries of its right side and of its condition are lookups too.
func (r *Reader) lookupJoin(node *pg.JoinExpr, join *sqlfront.Join, left Source, at Context, lateral scope.Names) Source {
	r.report.Refuse(join.Within != nil, "WITHIN in a LOOKUP JOIN", join.Location)
	r.plan.Subqueries.ExposeAll(left.Set)
	left.Set = joins.SetOf(r.plan.Joins.Close(left.Set))
	r.plan.Subqueries.ExposeAll(left.Set)

	enclosing := r.plan.Joins.Lookups()
	defer r.plan.Joins.SetLookups(enclosing)
	r.plan.Joins.SetLookups(joins.Lookups{Level: catalog.AllLookups, Provisional: enclosing.Provisional})
	right := r.item(node.Rarg, at, scope.Merge(lateral, left.Names, r.report))
	out, conditions := r.joinConditions(node, left, right, at)
	out.Set = r.plan.Joins.LookupJoin(joinTypes[node.Jointype], left.Set.Inputs[0], right.Set, conditions, join.Location)
	return out
}
