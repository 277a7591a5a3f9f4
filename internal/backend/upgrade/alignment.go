package upgrade

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/explain"
)

// Format 1 counted windows from 1970-01-01, and weeks in a time zone from the Monday before. These say how
// far those origins lie from the present ones.
const (
	monthsBack    = -30 * 12
	daysBack      = (datetime.UnixEpoch - datetime.FirstMonday) / datetime.Day
	zonedDaysBack = daysBack - 3
	week          = 7 * datetime.Day
)

// keepAlignment gives an OFFSET to each window that the new origin would move. A checkpoint has the origin
// in its graph, so the query's state and its new text agree.
func keepAlignment(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.Objects() {
		if old.Query == nil {
			continue
		}
		text := newQueryText(old, snapshot)
		sql := text.withOffsets()
		if sql == old.Query.SQL {
			continue
		}
		relation := old.CopyWithQuery()
		relation.Query.SQL = sql
		snapshot = snapshot.With(relation)
		logger.Warn("windows are now counted from 2000-01-03, so an OFFSET keeps these where they were", "name", relation.Name, "query", sql)
	}
	return snapshot, nil
}

// queryText is the tokens of a stored query.
type queryText struct {
	sql        string
	tokens     []sqlfront.Token
	parameters map[string]string // the types of those of a superbox
	catalog    *catalog.Snapshot
}

// tokenRange is the tokens from one index up to another.
type tokenRange struct{ from, to int }

// insertion is text that is to go in at an offset.
type insertion struct {
	at   int
	text string
}

func newQueryText(relation *catalog.Relation, snapshot *catalog.Snapshot) *queryText {
	q := &queryText{sql: relation.Query.SQL, tokens: sqlfront.Tokens(relation.Query.SQL), parameters: map[string]string{}, catalog: snapshot}
	if open := slices.IndexFunc(q.tokens, func(t sqlfront.Token) bool { return t.Key == "(" }); relation.Kind == catalog.Superbox && open >= 0 {
		for _, parameter := range q.items(open) {
			q.parameters[q.tokens[parameter.from].Name] = q.tokens[parameter.from+1].Name
		}
	}
	return q
}

// items splits what follows an opening parenthesis at its commas.
func (q *queryText) items(open int) (items []tokenRange) {
	from, end := open+1, q.tokens[open].Next-1
	for i := from; i <= end; i = q.tokens[i].Next {
		if i == end || q.tokens[i].Key == "," {
			if i > from {
				items = append(items, tokenRange{from, i})
			}
			from = i + 1
		}
	}
	return items
}

func (q *queryText) text(r tokenRange) string {
	return q.sql[q.tokens[r.from].Start:q.tokens[r.to-1].End]
}

func (q *queryText) withOffsets() string {
	var insertions []insertion
	for i := 1; i+1 < len(q.tokens); i++ {
		if q.tokens[i+1].Key == "(" && q.tokens[i-1].Key != "." {
			insertions = append(insertions, q.realign(q.tokens[i].Name, q.items(i+1))...)
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	sql := q.sql
	for _, in := range slices.Backward(insertions) {
		sql = sql[:in.at] + in.text + sql[in.at:]
	}
	return sql
}

// realign gives what has to be added to name(items), if that is a window clause, tumble() or hop().
func (q *queryText) realign(name string, items []tokenRange) []insertion {
	options := map[string]tokenRange{}
	for _, item := range items {
		options[q.tokens[item.from].Name] = tokenRange{item.from + 1, item.to}
	}
	step, offset, keyword := options[map[string]string{"tumble": "size", "slide": "advance"}[name]], options["offset"], "OFFSET "
	switch required := map[string]int{"tumble": 3, "hop": 4}[name]; {
	case (name == "tumble" || name == "slide") && step.from < step.to:
	case required > 0 && len(items) >= required:
		step, offset, keyword = items[2], append(items, tokenRange{})[required], ""
	default:
		return nil
	}
	zone := options["time"]
	switch shift := q.shift(step, zone.from < zone.to); {
	case shift == "":
		return nil
	case offset.from == offset.to:
		return []insertion{{q.tokens[items[len(items)-1].to-1].End, ", " + keyword + shift}}
	default:
		return []insertion{{q.tokens[offset.from].Start, "("}, {q.tokens[offset.to-1].End, ")::interval + " + shift}}
	}
}

// shift is an expression for how far windows that start so far apart have to be moved, or is empty.
func (q *queryText) shift(step tokenRange, zoned bool) string {
	if _, err := strconv.ParseInt(strings.Trim(q.text(step), "'"), 10, 64); err == nil {
		return "" // time is an integer
	}
	var words []string
	for i := step.from; i < step.to; i++ {
		if typ := q.parameters[q.tokens[i].Name]; typ != "" {
			words = append(words, "(NULL::"+typ+")")
		} else {
			words = append(words, q.text(tokenRange{i, i + 1}))
		}
	}
	node, err := sqlfront.ParseExpression(strings.Join(words, " "))
	if err != nil {
		return "" // it counts ROWS
	}
	value, err := translate.Constant(node, types.Interval.Type(), &translate.Env{Catalog: q.catalog, Eval: &eval.Env{}})
	switch {
	case err != nil:
		return ""
	case value.Null:
		return anyShift("("+q.text(step)+")", zoned)
	}
	return fixedShift(value.Interval, zoned)
}

func fixedShift(step datetime.Interval, zoned bool) string {
	length, back := int64(step.Days)*datetime.Day+step.Micros, daysBack*datetime.Day
	if zoned && length%week == 0 {
		back = zonedDaysBack * datetime.Day
	}
	switch {
	case step.Months > 0 && monthsBack%step.Months != 0:
		return fmt.Sprintf("interval '%d months'", monthsBack%step.Months+step.Months)
	case step.Months == 0 && length > 0 && back%length != 0:
		return "interval " + explain.Length(types.Interval, back%length+length)
	}
	return ""
}

// anyShift is fixedShift in SQL, for a step that a superbox is given.
func anyShift(step string, zoned bool) string {
	sql := fmt.Sprintf("CASE WHEN date_trunc('month', %s) > interval '0' THEN interval '%d months'", step, monthsBack)
	if zoned {
		sql += fmt.Sprintf(" WHEN extract(epoch FROM %s) %% %d = 0 THEN interval '%d days'", step, week/datetime.Second, zonedDaysBack)
	}
	return sql + fmt.Sprintf(" ELSE interval '%d days' END", daysBack)
}
