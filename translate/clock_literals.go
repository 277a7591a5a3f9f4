package translate

import (
	"regexp"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The words by which a literal names the present.
var (
	relativeWord = regexp.MustCompile(`(?i)\b(?:now|today|tomorrow|yesterday)\b`)
	daysAhead    = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}
	bareTime     = regexp.MustCompile(`^[0-9:.]+$`)
)

// timeLiteral gives what a literal means, given its value when the text was written. A time such as 'now' or 'today'
// follows the clock if the text is that of a result which is kept current. In a plain view or a block it is
// a constant, as in PostgreSQL's views.
func (t *translator) timeLiteral(text string, value *expr.Expr, location int32) *expr.Expr {
	kind, word := value.Type.Kind, ""
	if !t.emitsChanges || len(t.literals.via) > 0 {
		return value
	}
	if kind.IsTimestamp() || kind == types.Date || kind == types.Time {
		word = strings.ToLower(relativeWord.FindString(text))
	}
	if t.survey != nil && (word != "" || kind == types.Interval) {
		t.survey.Readings = append(t.survey.Readings, Reading{Place: Place{Location: location}, Expr: value})
	}
	if word == "" || t.survey != nil {
		return value
	}
	e := temporal.Now()
	t.locations[e] = location
	as := func(e *expr.Expr, typ types.Type) *expr.Expr { return t.convert(unwritten(e), typ, expr.Cast) }
	if word != "now" {
		e = t.apply("+", as(e, types.Date.Type()), expr.NewConst(train.Int(types.Int4, daysAhead[word])))
	}
	if rest := strings.TrimSpace(relativeWord.ReplaceAllString(text, "")); rest != "" {
		time, err := datetime.ParseTime([]byte(rest))
		if word == "now" || err != nil || !bareTime.MatchString(rest) {
			return t.invalid(t.errFrozen(e).At(location))
		}
		e = t.apply("+", e, expr.NewConst(train.Int(types.Time, time)))
	}
	return as(e, value.Type)
}
