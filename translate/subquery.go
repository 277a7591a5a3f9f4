package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// subquery is a subquery in an expression. It stands there as a column, which is joined to whichever
// relation the expression turns out to be evaluated over.
type subquery struct {
	kind pg.SubLinkType
	rows relation
	// For ANY, test compares the operands, under the ids in slots, with a row.
	operands []*expr.Expr
	slots    []int
	test     *expr.Expr
	// For a single value, calls are the two columns that it stands as: some value, and the number of rows.
	calls []*call
	// onlyTruth says that NULL will be taken as false.
	onlyTruth bool
	// required says that the rows for which it is not true will be dropped.
	required bool
	location int32
}

func (b binder) subLink(link *pg.SubLink) *expr.Expr {
	if b.allows&subqueries == 0 {
		return b.invalid(sqlerr.New(sqlerr.FeatureNotSupported, "cannot use subquery in %s", b.clause).At(link.Location))
	}
	r := b.query(link.Subselect.GetSelectStmt(), b.scope)
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		b.subqueryNames[link] = "array"
		return b.arrayOfRows(r, link.Location)
	}
	isLoneValue := link.SubLinkType == pg.SubLinkType_EXPR_SUBLINK && r.in.isOneEmptyRow() && len(r.outputs) == 1
	if isLoneValue && b.mayBeCompared(r.outputs[0].Expr) && namesNoColumn(r.outputs[0].Expr) {
		b.subqueryNames[link] = r.outputs[0].name
		return r.outputs[0].Expr
	}
	rows := b.materialize(r)
	b.looksBack(rows, "a subquery in an expression")
	sub := &subquery{kind: link.SubLinkType, rows: rows, onlyTruth: link == b.conjunct, location: link.Location}
	const name = "exists"
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		b.subqueryNames[link] = name
	case pg.SubLinkType_EXPR_SUBLINK:
		if len(rows.own()) != 1 {
			return b.invalid(sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column").At(link.Location))
		}
		b.subqueryNames[link] = b.columns[rows.own()[0]].name
		return b.singleValue(sub)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		b.bindTest(sub, link)
	default:
		return b.invalid(sqlerr.Unsupported("this kind of subquery").At(link.Location))
	}
	id := b.newColumn(name, types.Bool.Type())
	b.columns[id].subquery = sub
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		sub.test, sub.onlyTruth = not(sub.test), false
		return not(b.ref(id))
	}
	return b.ref(id)
}

// singleValue leaves the error of too many rows to the expression, so that it belongs to the rows of the
// enclosing query that ask for the value, and to no others.
func (t *translator) singleValue(sub *subquery) *expr.Expr {
	column := t.ref(sub.rows.own()[0])
	value, count := t.newCall("first", column.Type, nil, column), t.countRows(nil)
	value.order, sub.calls = []sortTerm{{value: column}}, []*call{value, count}
	t.columns[value.id].subquery, t.columns[count.id].subquery = sub, sub
	return expr.NewCase(expr.NewCall(builtin.AtMostOneRow, types.Bool.Type(), t.ref(count.id)), t.ref(value.id), null(column.Type))
}

// arrayOfRows is ARRAY (subquery). Where ORDER BY leaves it open, the rows of a set-returning
// function keep their order, also in a result that is revised.
func (t *translator) arrayOfRows(r result, location int32) *expr.Expr {
	if len(r.outputs) != 1 {
		return t.invalid(sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column").At(location))
	}
	element := t.typed(r.outputs[0].operand)
	if element.Type.IsArray() {
		return t.invalid(array.ErrDimensions.At(location))
	}
	all := t.newCall("array_agg", element.Type.Array(), nil, element)
	all.order = slices.Clip(r.order)
	for _, id := range r.in.own() {
		if t.columns[id].isOrdinal {
			all.order = append(all.order, sortTerm{value: t.ref(id)})
		}
	}
	rows := t.provide(r.in, all.inputs()...)
	t.looksBack(rows, "a subquery in an expression")
	t.columns[all.id].subquery = &subquery{kind: pg.SubLinkType_EXPR_SUBLINK, rows: rows, calls: []*call{all}, location: location}
	return expr.NewCoalesce(t.ref(all.id), expr.NewConst(train.Value{Type: element.Type.Array()}))
}

func (b binder) bindTest(sub *subquery, link *pg.SubLink) {
	sub.test = boolean(false)
	left, right := b.bindRow(link.Testexpr), sub.rows.own()
	if len(left) != len(right) {
		amount := "many"
		if len(right) < len(left) {
			amount = "few"
		}
		b.fail(sqlerr.New(sqlerr.SyntaxError, "subquery has too %s columns", amount).At(link.Location))
		return
	}
	for i, o := range left {
		if o.Type.Kind == types.Unknown {
			o.Expr = b.coerce(o, b.columns[right[i]].typ.WithMod(-1))
		}
		if b.mayBeCompared(o.Expr) {
			left[i].Expr = o.Renumber(func(id int) int { return b.slotFor(sub, b.ref(id)) })
		} else {
			left[i].Expr = b.ref(b.slotFor(sub, o.Expr))
		}
	}
	op := "="
	if len(link.OperName) > 0 {
		op = b.builtinName(link.OperName, link.Location)
	}
	sub.test = b.compareRows(op, left, mapped(b.refs(right), unwritten), link.Location)
}

// slotFor makes an expression an operand of a subquery's test, and gives the id under which the test reads it.
func (t *translator) slotFor(sub *subquery, operand *expr.Expr) int {
	slot := t.newColumn("", operand.Type)
	sub.operands, sub.slots = append(sub.operands, operand), append(sub.slots, slot)
	return slot
}

// attach adds the result of a subquery to each row of a relation.
func (t *translator) attach(host relation, id int) relation {
	sub := t.columns[id].subquery
	if t.failed() {
		return host
	}
	host = t.correlate(t.provide(host, sub.operands...), sub.rows.outer)
	kept := host.ids
	var result *expr.Expr
	switch sub.kind {
	case pg.SubLinkType_EXISTS_SUBLINK:
		host, result = t.attachPresence(host, sub, nil, nil)
	case pg.SubLinkType_EXPR_SUBLINK:
		return t.attachCalls(host, sub.rows, sub.calls...)
	default:
		host, result = t.attachAny(t.extend(host, sub.slots, sub.operands), sub)
	}
	return t.mapTo(host, append(slices.Clip(kept), id), append(t.refs(kept), result))
}

// summarize groups the rows of a subquery for each value of the enclosing query that has any.
func (t *translator) summarize(rows relation, keys []*expr.Expr, calls ...*call) computed {
	c := t.compute(rows, slices.Concat(keys, callInputs(calls)))
	c.relation = t.groupByKeys(c, merged(c.outer, mapped(keys, c.id)), calls)
	return c
}

// attachCalls adds aggregates over a subquery's rows, which may be NULL where it has none.
func (t *translator) attachCalls(host, rows relation, calls ...*call) relation {
	return t.join(graph.LeftJoin, host, t.summarize(rows, nil, calls...).relation, nil, nil)
}

// attachPresence tests whether a subquery has a row in which keys equal the host's wanted values.
func (t *translator) attachPresence(host relation, sub *subquery, wanted, keys []*expr.Expr) (relation, *expr.Expr) {
	count := t.countRows(nil)
	groups := t.summarize(sub.rows, keys, count)
	var conditions []*expr.Expr
	for i, key := range keys {
		conditions = append(conditions, t.apply("=", wanted[i], t.ref(groups.id(key))))
	}
	kind := graph.LeftJoin
	if sub.required && !host.endless() && !groups.endless() {
		kind = graph.InnerJoin // which lets the host be read by key
	}
	return t.join(kind, host, groups.relation, conditions, nil), t.isPositive(count)
}

func (t *translator) isPositive(count *call) *expr.Expr {
	return t.apply(">", expr.NewCoalesce(t.ref(count.id), bigint(0)), bigint(0))
}

// attachAny is true if some row passes the test, else NULL if the test of some row is, else false.
func (t *translator) attachAny(host relation, sub *subquery) (relation, *expr.Expr) {
	var wanted, keys []*expr.Expr
	tests := sub.test.Conjuncts()
	for _, test := range tests {
		if key, ok := asEquality(test, relation{ids: sub.slots}, sub.rows); ok {
			wanted, keys = append(wanted, key.left), append(keys, key.right)
		}
	}
	if len(keys) < len(tests) || len(keys) > 1 && !sub.onlyTruth {
		return t.attachEveryPair(host, sub)
	}
	host, found := t.attachPresence(host, sub, wanted, keys)
	if sub.onlyTruth {
		return host, found
	}
	rows, nulls := t.countRows(nil), t.countRows(isNull(keys[0]))
	unknown := expr.NewTest(expr.Or, t.isPositive(nulls), expr.NewTest(expr.And, t.isPositive(rows), isNull(wanted[0])))
	return t.attachCalls(host, sub.rows, rows, nulls), threeValued(found, unknown)
}

// attachEveryPair tests each distinct value of the operands against each row.
func (t *translator) attachEveryPair(host relation, sub *subquery) (relation, *expr.Expr) {
	values := t.distinctValues(host, merged(sub.slots, sub.rows.outer))
	pairs := t.join(graph.InnerJoin, values, sub.rows, []*expr.Expr{expr.NewCoalesce(sub.test, boolean(true))}, nil)
	passed, notFailed := t.countRows(sub.test), t.countRows(nil)
	return t.attachCalls(host, pairs, passed, notFailed), threeValued(t.isPositive(passed), t.isPositive(notFailed))
}

func threeValued(isTrue, elseUnknown *expr.Expr) *expr.Expr {
	return expr.NewCase(isTrue, boolean(true), expr.NewCase(elseUnknown, null(types.Bool.Type()), boolean(false)))
}
