package explain

import (
	"slices"
	"strconv"
	"strings"

	"aurora-sql/graph"
)

// words joins those of its arguments that are not empty.
func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func list(items []string) string { return strings.Join(items, ", ") }

// clause is empty if its body is.
func clause(keyword, body string) string {
	if body == "" {
		return ""
	}
	return keyword + " " + body
}

func countClause(keyword string, count, absent int64) string {
	if count == absent {
		return ""
	}
	return keyword + " " + strconv.FormatInt(count, 10)
}

func names(columns []string, indexes ...int) string {
	picked := make([]string, len(indexes))
	for i, index := range indexes {
		picked[i] = columns[index]
	}
	return list(picked)
}

func order(keys []graph.SortKey, columns []string) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		terms[i] = columns[key.Column]
		if key.Descending {
			terms[i] += " DESC"
		}
		if key.NullsFirst && !key.Descending {
			terms[i] += " NULLS FIRST"
		} else if key.Descending && !key.NullsFirst {
			terms[i] += " NULLS LAST"
		}
	}
	return clause("ORDER BY", list(terms))
}

func calls(aggregates []graph.AggregateCall, columns []string) string {
	items := make([]string, len(aggregates))
	for i, aggregate := range aggregates {
		items[i] = call(aggregate, columns)
	}
	return list(items)
}

func call(c graph.AggregateCall, columns []string) string {
	arguments := words(names(columns, c.Args...), order(c.Order, columns))
	if c.Distinct {
		arguments = "DISTINCT " + arguments
	} else if arguments == "" && c.Name == "count" {
		arguments = "*"
	}
	text := c.Name + "(" + arguments + ")"
	if c.Filter != graph.None {
		text += " FILTER (WHERE " + columns[c.Filter] + ")"
	}
	return text
}
