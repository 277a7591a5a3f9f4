package drawing

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/sqlfront"
)

// orderClauses holds the DISTINCT, ORDER BY and LIMIT of a query.
type orderClauses struct {
	keys                           []string // of DISTINCT ON
	order                          []sqlfront.Ordering
	isDistinct, isWSort, isLimited bool
}

func orderClausesOf(o *sqlfront.Outline) orderClauses {
	return orderClauses{o.DistinctOn, o.OrderBy, o.Distinct, o.Window == sqlfront.WSort, o.Limit+o.Offset != ""}
}

func (clauses orderClauses) isEmpty() bool {
	return clauses.order == nil && !clauses.isDistinct && !clauses.isWSort && !clauses.isLimited
}

func (clauses orderClauses) mapTerms(f func(term string) string) orderClauses {
	clauses.keys = mapped(clauses.keys, f)
	clauses.order = mapped(clauses.order, func(term sqlfront.Ordering) sqlfront.Ordering {
		return sqlfront.Ordering{Expression: f(term.Expression), Direction: term.Direction}
	})
	return clauses
}

// addOrdering adds the boxes for DISTINCT, ORDER BY and LIMIT.
func (s *splitter) addOrdering(in *scope, rows fromRows, o *sqlfront.Outline, clauses orderClauses) (out source, err error) {
	clauses, out = clauses.mapTerms(rows.requalify), rows.source
	order := mapped(clauses.order, func(term sqlfront.Ordering) string { return strings.TrimSpace(term.Expression + " " + term.Direction) })
	add := func(kind Kind, m Modifier) {
		box := Box{Kind: kind, Modifier: m}
		if rows.aliasFor(&box); err == nil {
			out, err = s.add(in, box, out)
		}
	}
	switch {
	case clauses.isDistinct && clauses.isWSort:
		return out, errIndivisible
	case clauses.keys != nil:
		if order != nil && !slices.ContainsFunc(clauses.keys, func(key string) bool { return sameText(key, clauses.order[0].Expression) }) {
			return out, errIndivisible
		}
		if add(Distinct, Modifier{Keys: clauses.keys, Order: order}); !clauses.isLimited {
			order = nil
		}
	case clauses.isDistinct:
		add(Distinct, Modifier{})
	case clauses.isWSort:
		slack := o.WindowOptions["SLACK"]
		if order != nil {
			slack = cmp.Or(slack, "'0'") // a bare ORDER BY would not make the query continuous
		}
		if add(WSort, Modifier{Order: order, Slack: slack}); !o.WithTies {
			order = nil
		}
	}
	if err == nil && !clauses.isLimited && order != nil && followsTime(clauses.order[0], out) {
		add(WSort, Modifier{Order: order})
	} else if clauses.isLimited || order != nil {
		add(TopN, Modifier{Order: order, Limit: unbracketed(o.Limit), Skip: o.Offset, WithTies: o.WithTies})
	}
	return out, err
}

func followsTime(term sqlfront.Ordering, rows source) bool {
	name := last(sqlfront.Tokens(term.Expression)).Name
	for _, c := range rows.Columns {
		if c.IsTime && c.Name == name && isColumn(term.Expression) {
			return !mentionsIn(term.Direction).bare["desc"]
		}
	}
	return false
}
