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

// writeLookupJoins tries to turn each join, and each comma of a FROM clause, into a LOOKUP JOIN. It keeps the changes
// that accepts approves.
func writeLookupJoins(sql string, accepts func(sql string) bool) string {
	for i := 0; ; i++ {
		text := newSQLText(sql)
		if i >= len(text.tokens) {
			return sql
		}
		if makeLookupJoin(text, i) && accepts(text.String()) {
			sql = text.String()
		}
	}
}

// makeLookupJoin edits the join that begins at token i into a LOOKUP JOIN. It reports false if none begins there.
func makeLookupJoin(t *sqlText, i int) bool {
	var right int // the first token of the right side of a join that has no condition
	switch key := t.key(i); {
	case i == 0 || i == len(t.tokens)-1 || t.key(i-1) == "lookup" || slices.Contains(joinWords, t.key(i-1)):
		return false
	case key == "join" || key == "inner" || key == "left":
		t.insertBefore(i, "LOOKUP ")
		return true
	case key == "cross" && i+2 < len(t.tokens):
		right = i + 2
		t.replaceUpTo(i, right, "LOOKUP JOIN ")
	case key == "," && isInFrom(t.tokens, i):
		right = i + 1
		t.replaceUpTo(i, right, " LOOKUP JOIN ")
	default:
		return false
	}
	end := t.tokens[right].Next
	for end < len(t.tokens) && !slices.Contains(slices.Concat(joinWords, fromEnds, []string{",", "on", "using"}), t.key(end)) {
		end = t.tokens[end].Next
	}
	t.insertAfter(end-1, " ON true")
	return true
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
		t := newSQLText(old.Query.SQL)
		for i := 1; i < len(t.tokens); i++ {
			isBeforeJoin := slices.Contains([]string{"join", "inner", "left"}, t.key(i+1))
			if t.key(i) == "lookup" && isBeforeJoin && !slices.Contains([]string{"as", "from", "join", ",", "("}, t.key(i-1)) {
				t.replace(i, i, `"lookup"`)
			}
		}
		if sql := t.String(); sql != old.Query.SQL {
			relation := old.CopyWithQuery()
			relation.Query.SQL = sql
			snapshot = snapshot.With(relation)
			logger.Warn("LOOKUP is now a keyword before JOIN, so the name is quoted", "name", relation.Name, "query", sql)
		}
	}
	return snapshot, nil
}
