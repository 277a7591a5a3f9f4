package drawing

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/sqlfront"
)

// replaceOvers rewrites what follows each OVER of an expression, outside its subqueries. A window is
// given without its parentheses.
func replaceOvers(expression string, replace func(window string) string) string {
	tokens := sqlfront.Tokens(expression)
	var out strings.Builder
	done := 0
	for i := 0; i+1 < len(tokens); i++ {
		switch next := tokens[i+1]; {
		case tokens[i].Key == "(" && (next.Key == "select" || next.Key == "with"):
			i = tokens[i].Next - 1
		case tokens[i].Key == "over" && at(tokens, i-1).Key == ")":
			end := tokens[next.Next-1].End
			window := expression[next.Start:end]
			if next.Key == "(" {
				window = strings.Trim(window[1:len(window)-1], " ")
			}
			out.WriteString(expression[done:next.Start] + replace(window))
			i, done = next.Next-1, end
		}
	}
	return out.String() + expression[done:]
}

// inlineWindows writes out each named window where it is used, since the uses may go to different boxes.
func inlineWindows(o *sqlfront.Outline) {
	if len(o.NamedWindows) == 0 {
		return
	}
	inline := func(window string) string {
		for range len(o.NamedWindows) {
			first := at(sqlfront.Tokens(window), 0)
			base, isNamed := o.NamedWindows[first.Name]
			if !isNamed {
				break
			}
			window = base + window[first.End:]
		}
		return "(" + window + ")"
	}
	for i, target := range o.Targets {
		o.Targets[i].Expression = replaceOvers(target.Expression, inline)
	}
	for i, term := range o.OrderBy {
		o.OrderBy[i].Expression = replaceOvers(term.Expression, inline)
	}
	for i, key := range o.DistinctOn {
		o.DistinctOn[i] = replaceOvers(key, inline)
	}
}

// liftWindow makes the first window in a select list the box's own.
func liftWindow(m *Modifier) {
	own := ""
	for i, column := range m.Columns {
		m.Columns[i].Expression = replaceOvers(column.Expression, func(window string) string {
			if own = cmp.Or(own, window); window != "" && sameText(window, own) {
				return overWindow
			}
			return "(" + window + ")"
		})
	}
	m.Keys, m.Order, m.Frame = sqlfront.OverParts(own)
}

// labelsToWindow rewrites a GROUP BY over tumble() or hop() as the equivalent WINDOW clause.
func (s *splitter) labelsToWindow(in *scope, o *sqlfront.Outline) error {
	call := o.From
	if !call.IsCall || call.Name != "tumble" && call.Name != "hop" || o.GroupBy == nil {
		return nil
	}
	item := sqlfront.OutlineOf("TABLE " + call.Arguments[0]).From
	if item.Opaque {
		return nil
	}
	rows, err := s.relation(in, item.Schema, item.Name)
	if err != nil {
		return err
	}
	isBound := func(key string) bool { return loneName(key) == "window_start" || loneName(key) == "window_end" }
	options := []string{"SIZE", "OFFSET"}
	if call.Name == "hop" {
		options = []string{"ADVANCE", "SIZE", "OFFSET"}
	}
	time := last(sqlfront.Tokens(call.Arguments[1])).Name
	if call.Opaque || call.Columns != nil || o.Window != "" || len(call.Arguments) > 2+len(options) || at(rows.Columns, rows.Time).Name != time ||
		!slices.ContainsFunc(o.GroupBy, isBound) || slices.ContainsFunc(namesOf(rows), isBound) {
		return errIndivisible
	}
	o.Window, o.WindowOptions = map[string]sqlfront.WindowKind{"tumble": sqlfront.Tumble, "hop": sqlfront.Slide}[call.Name], map[string]string{}
	for i, argument := range call.Arguments[2:] {
		o.WindowOptions[options[i]] = argument
	}
	if o.From, item.Alias = item, call.Alias; !slices.ContainsFunc(o.GroupBy, func(key string) bool { return !isBound(key) }) {
		o.GroupBy = nil
	}
	o.GroupBy = slices.DeleteFunc(o.GroupBy, isBound)
	return nil
}
