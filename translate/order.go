package translate

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// sortTerm is one term of an ORDER BY.
type sortTerm struct {
	value                  *expr.Expr
	descending, nullsFirst bool
}

func (s sortTerm) equal(other sortTerm) bool {
	return s.descending == other.descending && s.nullsFirst == other.nullsFirst && s.value.Equal(other.value)
}

func sortExprs(terms []sortTerm) []*expr.Expr {
	return mapped(terms, func(term sortTerm) *expr.Expr { return term.value })
}

func sortKeys(terms []sortTerm, in computed) []graph.SortKey {
	return mapped(terms, func(term sortTerm) graph.SortKey {
		return graph.SortKey{Column: in.at(term.value), Descending: term.descending, NullsFirst: term.nullsFirst}
	})
}

// followsTime reports whether an order begins with a time column, ascending.
func followsTime(terms []sortTerm, in relation) bool {
	return len(terms) > 0 && !terms[0].descending && in.holdsTime(terms[0].value)
}

// sortTerms reads an ORDER BY whose expressions mean what value says.
func (t *translator) sortTerms(nodes []*pg.Node, value func(*pg.Node) *expr.Expr) []sortTerm {
	t.checkWidth(len(nodes))
	return mapped(nodes, func(node *pg.Node) sortTerm {
		by := node.GetSortBy()
		term := sortTerm{value: value(by.Node), descending: by.SortbyDir == pg.SortByDir_SORTBY_DESC}
		t.needEquality(term.value.Type, "ordering", locationOf(by.Node))
		if by.SortbyDir == pg.SortByDir_SORTBY_USING {
			op := t.builtinName(by.UseOp, by.Location)
			if term.descending = op == ">"; op != "<" && op != ">" {
				t.fail(sqlerr.New(sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", op).At(by.Location))
			}
		}
		term.nullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST ||
			term.descending && by.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
		return term
	})
}

// limit is LIMIT and OFFSET.
type limit struct {
	offset, count int64
	withTies      bool
}

var noLimit = limit{count: graph.Unlimited}

// end is the number of the last row that is wanted.
func (l limit) end() int64 {
	if l.count == graph.Unlimited || l.count > math.MaxInt64-l.offset {
		return graph.Unlimited
	}
	return l.offset + l.count
}

func (b binder) limitOf(stmt *pg.SelectStmt) limit {
	l := limit{
		offset:   b.rowCount(stmt.LimitOffset, "OFFSET", sqlerr.InvalidRowCountInOffset, 0),
		count:    b.rowCount(stmt.LimitCount, "LIMIT", sqlerr.InvalidRowCountInLimit, graph.Unlimited),
		withTies: stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES,
	}
	if l.withTies && l.count == graph.Unlimited {
		b.fail(sqlerr.New(sqlerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause"))
	}
	return l
}

func (b binder) rowCount(node *pg.Node, clause string, negative sqlerr.Code, absent int64) int64 {
	if node == nil {
		return absent
	}
	value := b.constantOf(b.demand(b.in(clause, 0).bind(node), types.Int8, clause), node, "argument of "+clause)
	switch {
	case value.Null:
		return absent
	case value.Int < 0:
		b.fail(sqlerr.New(negative, "%s must not be negative", clause))
	}
	return value.Int
}

// sortAndLimit applies ORDER BY, OFFSET and LIMIT. slack is that of a WSort.
func (t *translator) sortAndLimit(in relation, order []sortTerm, l limit, slack int64) relation {
	if l != noLimit {
		t.looksBack(in, aLimit)
	}
	if l.withTies && l.end() != graph.Unlimited {
		in = t.keepPlaces(in, graph.Rank, nil, order, limit{count: l.end()}, aLimitOrOffset)
		l = limit{offset: l.offset, count: graph.Unlimited}
	}
	// A Limit would end the query, and with it whatever keeps a materialized view current.
	if len(in.outer) > 0 || in.endless() && (t.env.Defines != nil && t.emitsChanges || !takesFirstRows(in, order)) {
		return t.sort(t.keepPlaces(in, graph.RowNumber, nil, order, l, aLimitOrOffset), order, graph.Unlimited, slack)
	}
	in = t.sort(in, order, l.end(), slack)
	if l == noLimit {
		return in
	}
	return t.emit(&graph.Limit{Offset: l.offset, Count: l.count}, in.ids, in.times(), in)
}

const aLimitOrOffset = "a LIMIT or OFFSET"

// takesFirstRows reports whether the first rows that an endless relation gives in an order stay the first.
func takesFirstRows(in relation, order []sortTerm) bool {
	return !in.schema().Retracts && (len(order) == 0 || followsTime(order, in))
}

func (t *translator) sort(in relation, order []sortTerm, count, slack int64) relation {
	if len(order) == 0 {
		return in
	}
	const what = "an ORDER BY that does not begin with the time column ascending"
	if !followsTime(order, in) {
		t.looksBack(in, what)
	}
	if in.endless() && !followsTime(order, in) {
		// Such a result is only ever given as changes, which have no order.
		if !in.schema().Retracts {
			in = t.revises(t.emit(&graph.Net{}, in.ids, nil, in), what, "Order by the time column first.")
		}
		return in
	}
	c := t.compute(in, sortExprs(order))
	spec := &graph.Sort{Keys: sortKeys(order, c), Count: count, Timed: c.endless()}
	if spec.Timed {
		spec.Slack = slack
	}
	return t.emit(spec, c.ids, c.times(), c.relation)
}

// keepPlaces numbers the rows of each partition with a ranking function, and keeps those within a limit,
// as a clause asks. Package rewrite makes a TopN of the two boxes.
func (t *translator) keepPlaces(in relation, ranking graph.Ranking, partition []*expr.Expr, order []sortTerm, l limit, clause string) relation {
	if l == noLimit {
		return in
	}
	place := &overCall{
		call: t.newCall(string(ranking), types.Int8.Type(), nil), partition: partition, ordering: order, frame: defaultFrame, standsFor: clause,
	}
	var conditions []*expr.Expr
	if l.offset > 0 {
		conditions = append(conditions, t.apply(">", t.ref(place.id), bigint(l.offset)))
	}
	if l.end() != graph.Unlimited {
		conditions = append(conditions, t.apply("<=", t.ref(place.id), bigint(l.end())))
	}
	return t.filter(t.over(in, []*overCall{place}), conditions...)
}

// distinctOn keeps the first row for each value of some expressions, with which the order must begin.
func (t *translator) distinctOn(in relation, keys []*expr.Expr, order []sortTerm, location int32) relation {
	isKey := func(term sortTerm) bool { return slices.ContainsFunc(keys, term.value.Equal) }
	leading, rest := lists.Partition(order, isKey)
	if len(rest) > 0 {
		leading = leading[:slices.IndexFunc(order, rest[0].equal)]
		for _, key := range keys {
			if !slices.ContainsFunc(sortExprs(leading), key.Equal) {
				t.fail(sqlerr.New(sqlerr.InvalidColumnReference,
					"SELECT DISTINCT ON expressions must match initial ORDER BY expressions").At(location))
			}
		}
	}
	t.looksBack(in, "DISTINCT ON")
	return t.keepPlaces(in, graph.RowNumber, keys, rest, limit{count: 1}, "DISTINCT ON")
}
