package differential

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// aggregateForm is a call in which % stands for one argument.
type aggregateForm struct {
	call             string
	argument, result kind
}

var plainAggregates = []aggregateForm{
	{"count(*)", integer, bigint}, {"count(%)", integer, bigint}, {"count(%)", text, bigint},
	{"sum(%)", integer, bigint}, {"sum(%)", bigint, numeric}, {"sum(%)", numeric, numeric}, {"sum(%)", float, float}, {"avg(%)", integer, numeric},
	{"min(%)", integer, integer}, {"max(%)", integer, integer}, {"max(%)", bigint, bigint}, {"min(%)", numeric, numeric},
	{"max(%)", float, float}, {"min(%)", text, text}, {"bool_or(%)", boolean, boolean}, {"bool_and(%)", boolean, boolean},
	{"avg(%)", float, opaque}, {"avg(%)", numeric, opaque}, {"var_samp(%)", float, opaque}, {"stddev_pop(%)", integer, opaque},
	{"var_pop(%)", bigint, opaque}, {"regr_count(%, nullif(%, 1))", float, bigint}, {"covar_pop(%, abs(%))", float, opaque},
}

// groupAggregates are those that OVER does not take.
var groupAggregates = []aggregateForm{
	{"count(DISTINCT %)", integer, bigint}, {"count(DISTINCT %)", numeric, bigint}, {"count(DISTINCT %)", float, bigint}, {"sum(DISTINCT %)", integer, bigint},
	{"string_agg(%, ',' ORDER BY %)", text, text}, {"string_agg(DISTINCT %, '' ORDER BY % DESC)", text, text},
	{"array_agg(% ORDER BY % DESC)", integer, opaque}, {"array_agg(DISTINCT %)", text, opaque},
	{"percentile_disc(0.5) WITHIN GROUP (ORDER BY %)", bigint, bigint}, {"percentile_cont(0.25) WITHIN GROUP (ORDER BY %)", integer, opaque},
	{"mode() WITHIN GROUP (ORDER BY %)", integer, integer},
}

// group is the rows that aggregates are taken over.
type group struct {
	columns []column
	timing
	counts string // a condition on the reference's rows, or empty if all count
	centre string // the instant of a Resample
}

func (g generator) aggregates(of group) []column {
	return repeated(g.between(1, 3), func() column { return g.aggregate(of) })
}

func (g generator) aggregate(of group) column {
	g = g.part("aggregate")
	var filter string
	if g.percent(20) {
		filter = g.predicate(scope{columns: of.columns})
	}
	if of.arrival != "" && g.percent(25) {
		return g.aggregateByTime(of, filter)
	}
	call := g.call(slices.Concat(plainAggregates, groupAggregates), of.columns)
	call.sql += either(filterClause(filter), filterClause(filter, of.counts))
	return call
}

func filterClause(conditions ...string) string {
	if all := allOf(conditions...); all != "" {
		return " FILTER (WHERE " + all + ")"
	}
	return ""
}

func (g generator) call(forms []aggregateForm, columns []column) column {
	form := oneOf(g.dice, forms...)
	if form.result == opaque && !g.isRoot {
		form = forms[0]
	}
	return column{strings.ReplaceAll(form.call, "%", g.expression(form.argument, scope{columns: columns}, g.below(2))), form.result}
}

// aggregateByTime is first, last, locf or interpolate.
func (g generator) aggregateByTime(of group, filter string) column {
	value := oneOf(g.dice, of.columns...)
	name := oneOf(g.dice, "first", "last")
	if of.centre != "" {
		name = oneOf(g.dice, name, "locf", "interpolate")
	}
	if name == "interpolate" && g.isRoot {
		value = column{"(" + g.number(of.time) + " % 11 + " + cmp.Or(append(sqlOf(ofKind(of.columns, integer)), "0")...) + " % 9)::float8", opaque}
	}
	pick := func(what, direction, condition string) string {
		return fmt.Sprintf("(array_agg(%s ORDER BY %s %s, %s %[3]s)%[5]s)[1]",
			what, of.time, direction, of.arrival, filterClause(value.sql+" IS NOT NULL", filter, of.counts, condition))
	}
	before, after := of.time+" <= "+of.centre, of.time+" > "+of.centre
	var plain string
	switch {
	case name == "first":
		plain = pick(value.sql, "ASC", "")
	case name == "last":
		plain = pick(value.sql, "DESC", "")
	case value.kind != opaque:
		name, plain = "locf", pick(value.sql, "DESC", before)
	default:
		distance := "(" + g.number(of.time) + " - " + g.number(of.centre) + ")::float8"
		plain = fmt.Sprintf("CASE WHEN %[1]s = 0 THEN %[2]s ELSE %[2]s - (%[4]s - %[2]s) * %[1]s / (%[3]s - %[1]s) END",
			pick(distance, "DESC", before), pick(value.sql, "DESC", before), pick(distance, "ASC", after), pick(value.sql, "ASC", after))
	}
	return column{either(name+"("+value.sql+")"+filterClause(filter), plain), value.kind}
}

// summary is the select list and the HAVING of a grouping.
func (g generator) summary(keys []column, of group) (values []column, having string) {
	values = slices.Concat(keys, g.aggregates(of))
	in := scope{columns: values}
	if g.percent(15) {
		k := oneOf(g.dice, valueKinds...)
		values = append(values, column{g.expression(k, in, 1), k})
	}
	if g.percent(20) {
		having = oneOf(g.dice, "count(*)"+onlyReference(filterClause(of.counts))+" > 1", g.predicate(in))
	}
	if len(keys) > 0 && g.percent(15) {
		values = values[1:]
	}
	return values, having
}

func (g generator) grouping(n need) relation {
	s := g.from(n)
	keys := g.keys(s.columns, 0, 2)
	values, having := g.summary(keys, group{columns: s.columns, timing: s.timing})
	f := s.revising()
	f.rows = min(f.rows, float64(1+5*len(keys)))
	return g.selecting(timing{}, values, f).followedBy(s.sql() + clause("GROUP BY", list(sqlOf(keys)...)) + clause("HAVING", having))
}
