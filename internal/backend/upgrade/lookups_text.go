package upgrade

import (
	"log/slog"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
)

var (
	joinWords = []string{"join", "inner", "left", "right", "full", "outer", "cross", "natural", "asof", "resample"}
	// fromEnds can follow a FROM clause.
	fromEnds = []string{")", "where", "group", "having", "window", "order", "limit", "offset", "fetch", "union", "intersect", "except", "since"}
)

// writeLookupJoins makes a LOOKUP JOIN of each join and each comma of a FROM clause, if the query is then accepted.
func writeLookupJoins(sql string, accepts func(sql string) bool) string {
	for i := 0; ; i++ {
		tokens := sqlfront.Tokens(sql)
		if i >= len(tokens) {
			return sql
		}
		if changed := asLookupJoin(sql, tokens, i); changed != "" && accepts(changed) {
			sql = changed
		}
	}
}

// asLookupJoin rewrites the join that begins at a token, or gives "" if none does.
func asLookupJoin(sql string, tokens []sqlfront.Token, i int) string {
	key, before := tokens[i].Key, sql[:tokens[i].Start]
	switch {
	case i == 0 || i == len(tokens)-1 || tokens[i-1].Key == "lookup" || slices.Contains(joinWords, tokens[i-1].Key):
		return ""
	case key == "join" || key == "inner" || key == "left":
		return before + "LOOKUP " + sql[tokens[i].Start:]
	case key == "cross" && i+2 < len(tokens):
		i++
	case key == "," && isInFrom(tokens, i):
		before = sql[:tokens[i].Start] + " "
	default:
		return ""
	}
	end := tokens[i+1].Next
	for end < len(tokens) && !slices.Contains(slices.Concat(joinWords, fromEnds, []string{",", "on", "using"}), tokens[end].Key) {
		end = tokens[end].Next
	}
	return before + "LOOKUP JOIN " + sql[tokens[i+1].Start:tokens[end-1].End] + " ON true" + sql[tokens[end-1].End:]
}

// isInFrom reports whether a token is in a FROM clause, and in no brackets within that.
func isInFrom(tokens []sqlfront.Token, at int) bool {
	for from, token := range tokens[:at] {
		if token.Key != "from" {
			continue
		}
		i := from
		for i < at && !slices.Contains(fromEnds, tokens[i].Key) {
			i = tokens[i].Next
		}
		if i == at {
			return true
		}
	}
	return false
}

// quoteLookup keeps an alias named lookup, as in FROM s lookup JOIN t, from being read as the new keyword.
func quoteLookup(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.Objects() {
		if old.Query == nil {
			continue
		}
		sql := old.Query.SQL
		tokens := sqlfront.Tokens(sql)
		for i := len(tokens) - 2; i > 0; i-- {
			isBeforeJoin := slices.Contains([]string{"join", "inner", "left"}, tokens[i+1].Key)
			if tokens[i].Key == "lookup" && isBeforeJoin && !slices.Contains([]string{"as", "from", "join", ",", "("}, tokens[i-1].Key) {
				sql = sql[:tokens[i].Start] + `"lookup"` + sql[tokens[i].End:]
			}
		}
		if sql != old.Query.SQL {
			relation := old.CopyWithQuery()
			relation.Query.SQL = sql
			snapshot = snapshot.With(relation)
			logger.Warn("LOOKUP is now a keyword before JOIN, so the name is quoted", "name", relation.Name, "query", sql)
		}
	}
	return snapshot, nil
}
