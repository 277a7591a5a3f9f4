package graph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Notation writes names and values as a user would type them. Package explain provides it.
type Notation interface {
	Identifier(name string) string
	Constant(value train.Value) string
	// Length writes a length of time in the units of a time column of some kind.
	Length(kind types.Kind, length int64) string
	// Period writes a retention period.
	Period(months int32, micros int64) string
}

// Describer is what a spec needs in order to describe its box.
type Describer struct {
	Notation
	Box     *Box
	Inputs  [][]string // the names of the input columns, by port
	Outputs []string   // the names of the output columns
}

// Describe gives the one-line description of each box, by id.
func (g *Graph) Describe(notation Notation) []string {
	descriptions := make([]string, len(g.Boxes))
	outputs := make([][]string, len(g.Boxes))
	for _, box := range g.Boxes {
		d := &Describer{Notation: notation, Box: box}
		for _, input := range box.Inputs {
			d.Inputs = append(d.Inputs, outputs[input.Box.ID])
		}
		d.Outputs = d.nameOutputs()
		descriptions[box.ID], outputs[box.ID] = box.Spec.Describe(d), d.Outputs
	}
	return descriptions
}

// maxNameLength is the longest expression that still serves as the name of its column.
const maxNameLength = 60

// nameOutputs calls a column that has no name of its own by what it holds, and qualifies
// columns of the same name with their tables.
func (d *Describer) nameOutputs() []string {
	uses := map[string]int{}
	for _, column := range d.Box.Schema.Columns {
		uses[column.Name]++
	}
	names := make([]string, len(d.Box.Schema.Columns))
	for i, column := range d.Box.Schema.Columns {
		if column.Name != "" && column.Name != "?column?" {
			names[i] = d.Identifier(column.Name)
			if uses[column.Name] > 1 && column.Table != "" {
				names[i] = d.Identifier(column.Table) + "." + names[i]
			}
		} else if names[i] = d.contentOf(i); names[i] == "" || len(names[i]) > maxNameLength {
			names[i] = fmt.Sprintf("#%d.%d", d.Box.ID, i+1)
		}
	}
	return names
}

// contentOf says what an output column holds, or gives "" if that is not easily said.
func (d *Describer) contentOf(column int) string {
	if m, ok := d.Box.Spec.(*Map); ok {
		return d.expr(m.Exprs[column], d.Inputs[0])
	}
	if call, ok := d.Box.groupCall(column); ok {
		return call.format(d.Inputs[0])
	}
	if origins := d.Box.Spec.Origins(d.Box, column); len(origins) > 0 && !origins[0].Computed && origins[0].Windows == nil {
		return d.Inputs[origins[0].Port][origins[0].Column]
	}
	return ""
}

func (d *Describer) expr(e *expr.Expr, columns []string) string { return e.Format(columns, d.Constant) }

func (d *Describer) exprs(exprs []*expr.Expr, columns []string) []string {
	return lists.Map(exprs, func(e *expr.Expr) string { return d.expr(e, columns) })
}

// columns lists some columns of the first input.
func (d *Describer) columns(columns []int) string { return list(lists.Pick(d.Inputs[0], columns)) }

// length writes a length of time in the units of a column of the first input.
func (d *Describer) length(time int, length int64) string {
	return d.Length(d.Box.Input(0).Columns[time].Type.Kind, length)
}

// lengthOption is empty if the length is 0.
func (d *Describer) lengthOption(name string, time int, length int64) string {
	if length == 0 {
		return ""
	}
	return name + " " + d.length(time, length)
}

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

// keyword is empty unless it applies.
func keyword(text string, applies bool) string {
	if !applies {
		return ""
	}
	return text
}

// countClause is empty if the count has the value that stands for no clause.
func countClause(name string, count, absent int64) string {
	return keyword(name+" "+strconv.FormatInt(count, 10), count != absent)
}
