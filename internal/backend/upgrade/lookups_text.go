package upgrade

import (
	"log/slog"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
	"aurora-sql/sqlfront/edit"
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
		text := edit.New(sql)
		if i >= len(text.Tokens) {
			return sql
		}
		if makeLookupJoin(text, i) && accepts(text.String()) {
			sql = text.String()
		}
	}
}

// makeLookupJoin edits the join that begins at token i into a LOOKUP JOIN. It reports false if none begins there.
func makeLookupJoin(t *edit.Text, i int) bool {
	var right int // the first token of the right side of a join that has no condition
	switch key := t.Key(i); {
	case i == 0 || i == len(t.Tokens)-1 || t.Key(i-1) == "lookup" || slices.Contains(joinWords, t.Key(i-1)):
		return false
	case key == "join" || key == "inner" || key == "left":
		t.InsertBefore(i, "LOOKUP ")
		return true
	case key == "cross" && i+2 < len(t.Tokens):
		right = i + 2
		t.ReplaceUpTo(i, right, "LOOKUP JOIN ")
	case key == "," && isInFrom(t.Tokens, i):
		right = i + 1
		t.ReplaceUpTo(i, right, " LOOKUP JOIN ")
	default:
		return false
	}
	end := t.Tokens[right].Next
	for end < len(t.Tokens) && !slices.Contains(slices.Concat(joinWords, fromEnds, []string{",", "on", "using"}), t.Key(end)) {
		end = t.Tokens[end].Next
	}
	t.InsertAfter(end-1, " ON true")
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
		t := edit.New(old.Query.SQL)
		for i := 1; i < len(t.Tokens); i++ {
			isBeforeJoin := slices.Contains([]string{"join", "inner", "left"}, t.Key(i+1))
			if t.Key(i) == "lookup" && isBeforeJoin && !slices.Contains([]string{"as", "from", "join", ",", "("}, t.Key(i-1)) {
				t.Replace(i, i, `"lookup"`)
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
