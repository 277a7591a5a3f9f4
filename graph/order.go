package graph

import "aurora-sql/internal/base/lists"

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Column     int  `json:"Column"`
	Descending bool `json:"Descending"`
	NullsFirst bool `json:"NullsFirst"`
}

// Unlimited is the count of a LIMIT ALL.
const Unlimited = -1

func formatOrder(keys []SortKey, columns []string) string {
	return clause("ORDER BY", list(lists.Map(keys, func(key SortKey) string {
		return words(columns[key.Column], keyword("DESC", key.Descending),
			keyword("NULLS FIRST", key.NullsFirst && !key.Descending), keyword("NULLS LAST", !key.NullsFirst && key.Descending))
	})))
}
