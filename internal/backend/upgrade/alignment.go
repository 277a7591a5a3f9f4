package upgrade

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/sqlfront/edit"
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
		sql := withOffsets(old, snapshot)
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

// windowAligner adds an OFFSET to the windows in the text of one query.
type windowAligner struct {
	*edit.Text
	parameters map[string]string // the type of each parameter, if the query is a superbox
	catalog    *catalog.Snapshot
}

// withOffsets returns the text of a relation's query with all its windows realigned.
func withOffsets(relation *catalog.Relation, snapshot *catalog.Snapshot) string {
	a := windowAligner{edit.New(relation.Query.SQL), map[string]string{}, snapshot}
	if open := a.Find("("); relation.Kind == catalog.Superbox && open >= 0 {
		for _, parameter := range a.Items(open) {
			a.parameters[a.Tokens[parameter.From].Name] = a.Tokens[parameter.From+1].Name
		}
	}
	for i := 1; i < len(a.Tokens); i++ {
		if a.Key(i+1) == "(" && a.Key(i-1) != "." {
			a.realign(a.Tokens[i].Name, a.Items(i+1))
		}
	}
	return a.String()
}

// realign adds or adjusts the offset of name(items), if that is a window clause, tumble() or hop().
func (a *windowAligner) realign(name string, items []edit.Range) {
	options := map[string]edit.Range{}
	for _, item := range items {
		options[a.Tokens[item.From].Name] = edit.Range{From: item.From + 1, To: item.To}
	}
	step, offset, keyword := options[map[string]string{"tumble": "size", "slide": "advance"}[name]], options["offset"], "OFFSET "
	switch required := map[string]int{"tumble": 3, "hop": 4}[name]; {
	case (name == "tumble" || name == "slide") && !step.Empty():
	case required > 0 && len(items) >= required:
		step, offset, keyword = items[2], append(items, edit.Range{})[required], ""
	default:
		return
	}
	switch shift := a.shift(step, !options["time"].Empty()); {
	case shift == "":
	case offset.Empty():
		a.InsertAfter(items[len(items)-1].To-1, ", "+keyword+shift)
	default:
		a.InsertBefore(offset.From, "(")
		a.InsertAfter(offset.To-1, ")::interval + "+shift)
	}
}

// shift returns a SQL expression for the offset that keeps windows in place, given the step between their starts. It is
// empty if they need none.
func (a *windowAligner) shift(step edit.Range, zoned bool) string {
	if _, err := strconv.ParseInt(strings.Trim(a.Source(step), "'"), 10, 64); err == nil {
		return "" // time is an integer
	}
	var words []string
	for i := step.From; i < step.To; i++ {
		if typ := a.parameters[a.Tokens[i].Name]; typ != "" {
			words = append(words, "(NULL::"+typ+")")
		} else {
			words = append(words, a.Source(edit.Range{From: i, To: i + 1}))
		}
	}
	node, err := sqlfront.ParseExpression(strings.Join(words, " "))
	if err != nil {
		return "" // it counts ROWS
	}
	value, err := translate.Constant(node, types.Interval.Type(), &translate.Env{Catalog: a.catalog, Eval: &eval.Env{}})
	switch {
	case err != nil:
		return ""
	case value.Null:
		return anyShift("("+a.Source(step)+")", zoned)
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

// anyShift computes fixedShift in SQL, for a step that depends on a parameter of a superbox.
func anyShift(step string, zoned bool) string {
	sql := fmt.Sprintf("CASE WHEN date_trunc('month', %s) > interval '0' THEN interval '%d months'", step, monthsBack)
	if zoned {
		sql += fmt.Sprintf(" WHEN extract(epoch FROM %s) %% %d = 0 THEN interval '%d days'", step, week/datetime.Second, zonedDaysBack)
	}
	return sql + fmt.Sprintf(" ELSE interval '%d days' END", daysBack)
}
