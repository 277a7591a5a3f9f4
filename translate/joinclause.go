package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

var joinTypes = map[pg.JoinType]graph.JoinType{
	pg.JoinType_JOIN_INNER: graph.InnerJoin, pg.JoinType_JOIN_LEFT: graph.LeftJoin,
	pg.JoinType_JOIN_RIGHT: graph.RightJoin, pg.JoinType_JOIN_FULL: graph.FullJoin,
}

// joinClause reads a JOIN in FROM.
func (b binder) joinClause(node *pg.JoinExpr, lateral names) source {
	left := b.fromItem(node.Larg, lateral)
	out := b.joinSides(node, left, lateral)
	for i := range out.items {
		whole := pg.JoinType_JOIN_RIGHT // the join that keeps each row of this item's side
		if i < len(left.items) {
			whole = pg.JoinType_JOIN_LEFT
		}
		out.items[i].optional = out.items[i].optional || node.Jointype != pg.JoinType_JOIN_INNER && node.Jointype != whole
	}
	if node.Alias != nil {
		out.names = b.alias(item{fields: out.fields}, node.Alias)
	}
	return out
}

func (b binder) joinSides(node *pg.JoinExpr, left source, lateral names) source {
	kind, streaming := joinTypes[node.Jointype], b.text.Join(node)
	if streaming != nil && streaming.Kind == sqlfront.LookupJoin {
		return b.lookupJoin(node, left, lateral, streaming)
	}
	if kind == graph.InnerJoin && streaming == nil && !joinsByName(node) {
		out := b.cross(left, node.Rarg, lateral)
		out.joinSet = b.lookUpFirst(out.joinSet, len(left.inputs))
		b.exposeAll(out.joinSet)
		out.conditions = append(out.conditions, b.on(node, out)...)
		return out
	}
	if kind == graph.InnerJoin || kind == graph.LeftJoin {
		b.exposeAll(left.joinSet)
		lateral = b.beside(lateral, left.names)
	}
	var right source
	if kind == graph.LeftJoin && streaming == nil && node.Quals.GetAConst().GetBoolval().GetBoolval() {
		if function := node.Rarg.GetRangeFunction(); function != nil && !b.takesRelations(function) {
			return b.applyFunction(left, function, lateral, true)
		}
		var applied bool
		if left, right, applied = b.applyLateral(left, node.Rarg, lateral, kind); applied {
			return left
		}
	} else {
		right = b.fromItem(node.Rarg, lateral)
	}
	out, conditions := b.joinConditions(node, left, right)
	if kind == graph.InnerJoin && streaming == nil {
		out.conditions = append(out.conditions, conditions...)
		out.joinSet = b.lookUpFirst(out.joinSet, len(left.inputs))
		return out
	}
	l, r := b.close(left.joinSet), b.close(right.joinSet)
	if streaming == nil {
		out.joinSet = setOf(b.joinWritten(kind, l, r, conditions))
		return out
	}
	b.streaming = true
	b.refuse(streaming.Kind != sqlfront.OrdinaryJoin && kind != graph.InnerJoin && kind != graph.LeftJoin, "a RIGHT or FULL join with ASOF or RESAMPLE", streaming.Location)
	switch streaming.Kind {
	case sqlfront.ResampleJoin:
		return b.deferResampling(out, l, &resampling{right: r, conditions: conditions, within: b.withinBound(streaming, l, r), location: streaming.Location})
	case sqlfront.AsOfJoin:
		out.joinSet = setOf(b.asOf(kind, l, r, conditions, streaming))
	default:
		out.joinSet = setOf(b.join(kind, l, r, conditions, b.withinBound(streaming, l, r)))
	}
	return out
}

func joinsByName(node *pg.JoinExpr) bool { return node.IsNatural || len(node.UsingClause) > 0 }

// joinConditions reads ON, USING or NATURAL. It also gives the two sides as one source, not yet joined.
func (b binder) joinConditions(node *pg.JoinExpr, left, right source) (source, []*expr.Expr) {
	out := b.crossSources(left, right)
	b.exposeAll(left.joinSet)
	b.exposeAll(right.joinSet)
	conditions := b.on(node, out)
	if joinsByName(node) {
		conditions, out.names = b.using(node, left.names, right.names)
	}
	switch node.Jointype {
	case pg.JoinType_JOIN_LEFT:
		findWitnesses(out.items[len(left.items):], conditions)
	case pg.JoinType_JOIN_RIGHT:
		findWitnesses(out.items[:len(left.items)], conditions)
	default:
	}
	return out, conditions
}

func (b binder) on(node *pg.JoinExpr, sides source) []*expr.Expr {
	return b.within(b.scope.with(sides.names)).in("JOIN conditions", subqueries).terms(node.Quals, "JOIN/ON")
}

// withinBound reads WITHIN d, which bounds the distance between the sides' default time columns.
func (b binder) withinBound(join *sqlfront.Join, left, right relation) *timeBound {
	if join.Within == nil {
		return nil
	}
	left, right = b.withStreamTime(left), b.withStreamTime(right)
	if !b.needTime(left, "the left side of this join", join.Location) ||
		!b.needTime(right, "the right side of this join", join.Location) {
		return nil
	}
	l, r := b.columns[left.time].typ.Kind, b.columns[right.time].typ.Kind
	if !b.sameScale(left.time, right.time) {
		b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "time columns of types %s and %s cannot be matched", l, r).At(join.Location))
	}
	d := b.duration(join.Within, l, "WITHIN")
	return &timeBound{left.time, right.time, -d, d}
}

// using reads USING or NATURAL. The columns of each pair become one, and come first.
func (b binder) using(node *pg.JoinExpr, left, right names) ([]*expr.Expr, names) {
	shared := stringsOf(node.UsingClause)
	if node.IsNatural {
		for _, f := range visible(left.fields) {
			if len(called(visible(right.fields), f.name)) > 0 && !slices.Contains(shared, f.name) {
				shared = append(shared, f.name)
			}
		}
	}
	var conditions []*expr.Expr
	var common []field
	for i, name := range shared {
		if slices.Index(shared, name) < i {
			b.fail(sqlerr.New(sqlerr.DuplicateColumn, "column name %q appears more than once in USING clause", name))
		}
		pair := []operand{b.usingColumn(left, name, "left"), b.usingColumn(right, name, "right")}
		values, typ := b.unify("JOIN/USING", pair)
		conditions = append(conditions, b.operator("=", nowhere, pair...))
		value := values[0]
		switch node.Jointype {
		case pg.JoinType_JOIN_RIGHT:
			value = values[1]
		case pg.JoinType_JOIN_FULL:
			value = &expr.Expr{Op: expr.Coalesce, Type: typ, Args: values}
		default:
		}
		common = append(common, field{name: name, value: value})
	}
	out := b.beside(left, right)
	if node.JoinUsingAlias != nil {
		out = b.beside(out, names{items: []item{{name: node.JoinUsingAlias.Aliasname, fields: common}}})
	}
	out.fields = slices.Concat(common, slices.DeleteFunc(out.fields, func(f field) bool { return slices.Contains(shared, f.name) }))
	return conditions, out
}

func (b binder) usingColumn(side names, name, which string) operand {
	matches := called(side.fields, name)
	switch len(matches) {
	case 0:
		return unwritten(b.invalid(sqlerr.New(sqlerr.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name, which)))
	case 1:
		return unwritten(b.mention(matches[0], nowhere))
	}
	return unwritten(b.invalid(sqlerr.New(sqlerr.AmbiguousColumn, "common column name %q appears more than once in %s table", name, which)))
}
