package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Modifiers says in one line of near-SQL what each box of a graph does.
func Modifiers(g *graph.Graph, zone *datetime.Zone) []string {
	modifiers := make([]string, len(g.Boxes))
	outputs := make([][]string, len(g.Boxes))
	for _, box := range g.Boxes {
		d := describer{box: box, zone: zone}
		for _, input := range box.Inputs {
			d.inputs = append(d.inputs, outputs[input.Box.ID])
		}
		outputs[box.ID] = d.outputNames()
		modifiers[box.ID] = d.modifier(outputs[box.ID])
	}
	return modifiers
}

// describer words one box.
type describer struct {
	box    *graph.Box
	zone   *datetime.Zone
	inputs [][]string // the names of the columns, by port
}

// maxNameLength is the longest expression that still serves as the name of its column.
const maxNameLength = 60

// outputNames calls a column that has no name of its own by what it holds, and tells those
// of one name apart by their tables.
func (d describer) outputNames() []string {
	uses := map[string]int{}
	for _, column := range d.box.Schema.Columns {
		uses[column.Name]++
	}
	names := make([]string, len(d.box.Schema.Columns))
	for i, column := range d.box.Schema.Columns {
		if column.Name != "" && column.Name != "?column?" {
			names[i] = sqlfront.QuoteIdentifier(column.Name)
			if uses[column.Name] > 1 && column.Table != "" {
				names[i] = sqlfront.QuoteIdentifier(column.Table) + "." + names[i]
			}
		} else if names[i] = d.source(i); names[i] == "" || len(names[i]) > maxNameLength {
			names[i] = fmt.Sprintf("#%d.%d", d.box.ID, i+1)
		}
	}
	return names
}

// source says what an output column is made from, if that is easily said.
func (d describer) source(column int) string {
	switch spec := d.box.Spec.(type) {
	case *graph.Map:
		return d.expr(spec.Exprs[column], d.inputs[0])
	case *graph.Filter:
		return d.inputs[0][spec.Keep[column]]
	case *graph.Join:
		return slices.Concat(d.inputs...)[spec.Keep[column]]
	case *graph.AsOfJoin:
		return slices.Concat(d.inputs...)[spec.Keep[column]]
	case *graph.Aggregate:
		return d.grouped(column, spec.Keys, spec.Calls)
	case graph.Windowed:
		return d.grouped(column, spec.Common().Keys, spec.Common().Calls)
	}
	if len(d.inputs) > 0 && column < len(d.inputs[0]) {
		return d.inputs[0][column]
	}
	return ""
}

func (d describer) grouped(column int, keys []int, calls []graph.AggregateCall) string {
	if column < len(keys) {
		return d.inputs[0][keys[column]]
	}
	if i := column - (len(d.box.Schema.Columns) - len(calls)); i >= 0 {
		return call(calls[i], d.inputs[0])
	}
	return ""
}

func (d describer) modifier(outputs []string) string {
	switch spec := d.box.Spec.(type) {
	case *graph.Shed:
		what := "rows, at random"
		if spec.Windows {
			what = "windows"
		}
		if spec.Value != graph.None {
			what = strings.TrimSuffix(what, ", at random") + ", by the value of " + outputs[spec.Value]
		}
		return fmt.Sprintf("sheds %.1f%% of %s", 100*(1-spec.Keep), what)
	case *graph.Scan:
		name := sqlfront.QuoteIdentifier(spec.Name)
		if !d.box.Schema.Endless && spec.Contents == nil {
			name = "history." + name
		}
		if spec.Contents != nil && len(spec.Contents.Wanted) > 0 {
			return name + " (" + list(outputs) + "), by key"
		}
		return name + " (" + list(outputs) + ")"
	case *graph.System:
		return spec.Name + " (" + list(outputs) + ")"
	case *graph.Values:
		return fmt.Sprintf("%d × (%s)", len(spec.Rows), list(outputs))
	case *graph.Loop:
		var kinds []string
		for _, box := range spec.Step.Boxes[:len(spec.Step.Boxes)-1] {
			kinds = append(kinds, box.Spec.Kind())
		}
		if spec.Distinct {
			return "UNION (" + list(kinds) + ")"
		}
		return "UNION ALL (" + list(kinds) + ")"
	case *graph.Series:
		calls := make([]string, len(spec.Calls))
		for i, call := range spec.Calls {
			calls[i] = call.Function + "(" + names(d.inputs[0], call.Args...) + ")"
		}
		return strings.Join(calls, ", ")
	case *graph.Filter:
		return d.expr(spec.Predicate, d.inputs[0])
	case *graph.Map:
		return d.selectList(spec, outputs)
	case *graph.Aggregate:
		return d.grouping(spec.Keys, spec.Calls)
	case *graph.Label:
		return words("window_start, window_end ON", d.inputs[0][spec.Time], d.windows(spec.Time, spec.Windows))
	case graph.Windowed:
		return d.windowed(spec)
	case *graph.Join:
		kind := [...]string{"INNER", "LEFT", "RIGHT", "FULL"}[spec.Type]
		if spec.Lookup {
			kind += " LOOKUP"
		}
		return words(kind, d.match(spec.Match))
	case *graph.ResampleJoin:
		return words(calls(spec.Calls, d.resampled(spec)), d.match(spec.Match))
	case *graph.AsOfJoin:
		if spec.Outer {
			return "ASOF LEFT " + d.match(spec.Match)
		}
		return "ASOF " + d.match(spec.Match)
	case *graph.Sort:
		return d.sort(spec)
	case *graph.Limit:
		return words(countClause("LIMIT", spec.Count, graph.Unlimited), countClause("OFFSET", spec.Offset, 0))
	case *graph.Over:
		return d.over(spec)
	case *graph.TopN:
		return d.topN(spec)
	case *graph.Net:
		return "the changes of each commit"
	case *graph.Sample:
		return fmt.Sprintf("keep %g%%", spec.Percent)
	case *graph.Transient:
		return list(outputs) + " of the rows being looked up"
	case *graph.Clock:
		var comparisons []string
		for _, comparison := range spec.Comparisons {
			comparisons = append(comparisons, d.expr(comparison, d.inputs[0]))
		}
		return list(comparisons)
	case *graph.Expire:
		return d.expire(spec)
	case *graph.Output:
		return list(outputs)
	}
	return ""
}

func (d describer) expr(e *expr.Expr, columns []string) string { return e.Format(columns, d.constant) }

func (d describer) constant(value train.Value) string {
	text := codec.Format(value, d.zone)
	switch kind := value.Type.Kind; {
	case value.Null:
		return "NULL"
	case kind == types.Bool:
		return strconv.FormatBool(value.Int != 0)
	case kind.IsInteger() || kind == types.Numeric || kind.Layout() == types.Floats:
		return text
	case kind == types.Interval:
		return interval(value.Interval)
	}
	return sqlfront.QuoteLiteral(text)
}

func (d describer) selectList(spec *graph.Map, outputs []string) string {
	items := make([]string, len(spec.Exprs))
	for i, e := range spec.Exprs {
		if items[i] = d.expr(e, d.inputs[0]); items[i] != outputs[i] {
			items[i] += " AS " + outputs[i]
		}
	}
	return list(items)
}

func (d describer) grouping(keys []int, aggregates []graph.AggregateCall) string {
	return words(calls(aggregates, d.inputs[0]), clause("GROUP BY", names(d.inputs[0], keys...)))
}

// length writes a length of time in the units of a column of the first input.
func (d describer) length(time int, length int64) string {
	return Length(d.box.Input(0).Columns[time].Type.Kind, length)
}

// sides names the columns of a join's inputs.
func (d describer) sides() (left, right []string) {
	var sides [2][]string
	for port, prefix := range [...]string{"left.", "right."} {
		for _, name := range d.inputs[port] {
			sides[port] = append(sides[port], prefix+name)
		}
	}
	return sides[graph.Left], sides[graph.Right]
}

// resampled names the columns that the calls of a RESAMPLE JOIN read.
func (d describer) resampled(spec *graph.ResampleJoin) (columns []string) {
	if len(spec.Arguments) == 0 {
		return d.inputs[graph.Right]
	}
	for _, argument := range spec.Arguments {
		columns = append(columns, d.expr(argument, slices.Concat(d.sides())))
	}
	return columns
}

func (d describer) match(m graph.Match) string {
	left, right := d.sides()
	var terms []string
	for _, key := range m.Keys {
		operator := "="
		if key.NullsMatch {
			operator = "IS NOT DISTINCT FROM"
		}
		terms = append(terms, words(left[key.Left], operator, right[key.Right]))
	}
	if b := m.Bound; b != nil && b.Low == graph.NoLowerBound {
		terms = append(terms, words(right[b.Right], "-", left[b.Left], "<=", d.length(b.Left, b.High)))
	} else if b != nil {
		terms = append(terms, words(right[b.Right], "-", left[b.Left], "BETWEEN", d.length(b.Left, b.Low), "AND", d.length(b.Left, b.High)))
	}
	if m.Other != nil {
		terms = append(terms, "("+d.expr(m.Other, slices.Concat(left, right))+")")
	}
	return "ON " + cmp.Or(strings.Join(terms, " AND "), "true")
}

func (d describer) sort(spec *graph.Sort) string {
	text := words(order(spec.Keys, d.inputs[0]), countClause("LIMIT", spec.Count, graph.Unlimited))
	if spec.Timed {
		text = words(text, d.lengthOption("SLACK", spec.Keys[0].Column, spec.Slack))
	}
	return text
}

func (d describer) expire(spec *graph.Expire) string {
	operator := ">"
	if spec.Inclusive {
		operator = ">="
	}
	age := d.length(spec.Time, spec.Age)
	if spec.Months != 0 {
		age = Retention(retention.Period{Months: spec.Months, Micros: spec.Age})
	}
	return words(d.inputs[0][spec.Time], operator, "now() -", age)
}

func (d describer) over(spec *graph.Over) string {
	items := make([]string, len(spec.Calls))
	for i, c := range spec.Calls {
		if items[i] = call(c.AggregateCall, d.inputs[0]); c.UsesFrame() {
			items[i] = words(items[i], [...]string{"ROWS", "RANGE", "GROUPS"}[c.Frame.Unit],
				"BETWEEN", d.frameBound(c.Frame.Start), "AND", d.frameBound(c.Frame.End))
		}
	}
	return words(list(items), d.overClause(spec.Partition, spec.Order))
}

func (d describer) overClause(partition []int, keys []graph.SortKey) string {
	return "OVER (" + words(clause("PARTITION BY", names(d.inputs[0], partition...)), order(keys, d.inputs[0])) + ")"
}

func (d describer) topN(spec *graph.TopN) string {
	places := fmt.Sprintf("BETWEEN %d AND %d", uint64(spec.Offset)+1, spec.Last)
	if spec.Last == graph.Unlimited {
		places = fmt.Sprint("> ", spec.Offset)
	} else if spec.Offset == 0 {
		places = fmt.Sprint("<= ", spec.Last)
	}
	return words(string(spec.Ranking)+"()", d.overClause(spec.Partition, spec.Order), places)
}

func (d describer) frameBound(bound graph.FrameBound) string {
	text := [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[bound.Kind]
	if bound.Kind == graph.Preceding || bound.Kind == graph.Following {
		return words(d.constant(bound.Offset), text)
	}
	return text
}
