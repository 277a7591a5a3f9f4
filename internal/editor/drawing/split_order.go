package drawing

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/sqlfront"
)

// arrangement is the DISTINCT, ORDER BY and LIMIT of a query.
type arrangement struct {
	keys                           []string // of DISTINCT ON
	order                          []sqlfront.Ordering
	isDistinct, isWSort, isLimited bool
}

func arrangementOf(o *sqlfront.Outline) arrangement {
	return arrangement{o.DistinctOn, o.OrderBy, o.Distinct, o.Window == sqlfront.WSort, o.Limit+o.Offset != ""}
}

func (a arrangement) isEmpty() bool {
	return a.order == nil && !a.isDistinct && !a.isWSort && !a.isLimited
}

func (a arrangement) restated(restate func(term string) string) arrangement {
	a.keys = mapped(a.keys, restate)
	a.order = mapped(a.order, func(term sqlfront.Ordering) sqlfront.Ordering {
		return sqlfront.Ordering{Expression: restate(term.Expression), Direction: term.Direction}
	})
	return a
}

// arrange adds the boxes of an arrangement.
func (s *splitter) arrange(in *scope, rows view, o *sqlfront.Outline, a arrangement) (out source, err error) {
	a, out = a.restated(rows.restate), rows.source
	order := mapped(a.order, func(term sqlfront.Ordering) string { return strings.TrimSpace(term.Expression + " " + term.Direction) })
	add := func(kind Kind, m Modifier) {
		box := Box{Kind: kind, Modifier: m}
		if rows.aliasFor(&box); err == nil {
			out, err = s.add(in, box, out)
		}
	}
	switch {
	case a.isDistinct && a.isWSort:
		return out, errIndivisible
	case a.keys != nil:
		if order != nil && !slices.ContainsFunc(a.keys, func(key string) bool { return sameText(key, a.order[0].Expression) }) {
			return out, errIndivisible
		}
		if add(Distinct, Modifier{Keys: a.keys, Order: order}); !a.isLimited {
			order = nil
		}
	case a.isDistinct:
		add(Distinct, Modifier{})
	case a.isWSort:
		slack := o.WindowOptions["SLACK"]
		if order != nil {
			slack = cmp.Or(slack, "'0'") // a bare ORDER BY would not make the query continuous
		}
		if add(WSort, Modifier{Order: order, Slack: slack}); !o.WithTies {
			order = nil
		}
	}
	if err == nil && !a.isLimited && order != nil && followsTime(a.order[0], out) {
		add(WSort, Modifier{Order: order})
	} else if a.isLimited || order != nil {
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
