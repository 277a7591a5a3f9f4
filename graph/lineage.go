package graph

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"aurora-sql/graph/expr"
)

// Lineage is the same for two columns, of one graph or of two, if they are computed from the same stored columns by
// the same expressions and calls. It takes no notice of names, or of which rows are kept and how they are grouped.
type Lineage [sha256.Size]byte

// Lineages gives that of each column of the result. The zero Lineage stands for one that is not known.
func (g *Graph) Lineages() []Lineage {
	byBox := make([][]Lineage, len(g.Boxes))
	for _, box := range g.Boxes {
		t := lineageTracer{box, byBox}
		for column := range box.Schema.Columns {
			byBox[box.ID] = append(byBox[box.ID], t.column(column))
		}
	}
	return byBox[g.Output().ID]
}

// lineageTracer finds the lineages of a box from those of its inputs.
type lineageTracer struct {
	box   *Box
	byBox [][]Lineage
}

func combine(label string, parts ...Lineage) Lineage {
	if slices.Contains(parts, Lineage{}) {
		return Lineage{}
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q %x", label, parts))
}

func (t lineageTracer) input(port, column int) Lineage {
	return t.byBox[t.box.Inputs[port].Box.ID][column]
}

func (t lineageTracer) column(column int) Lineage {
	if call, ok := t.box.groupCall(column); ok {
		return t.call(call)
	}
	switch spec := t.box.Spec.(type) {
	case *Scan:
		return combine(fmt.Sprint("stored ", spec.Stream, spec.Columns[column]))
	case *Map:
		return t.expression(spec.Exprs[column])
	case *Over:
		if i := column - len(t.box.Input(0).Columns); i >= 0 {
			return combine(fmt.Sprint("over ", spec.Calls[i].Offset), t.call(spec.Calls[i].AggregateCall))
		}
	case Windowed:
		if bound := column - len(spec.Common().Keys); bound >= 0 {
			return combine(fmt.Sprint("window bound ", bound))
		}
	}
	return t.copied(column)
}

// copied follows the origins of a column that the box passes on. If the box computes the column, its lineage is not known.
func (t lineageTracer) copied(column int) Lineage {
	origins := t.box.Spec.Origins(t.box, column)
	if Is[*Union](t.box) {
		var parts []Lineage
		for _, origin := range origins {
			if !t.box.Inputs[origin.Port].Box.GivesKeptRows() {
				parts = append(parts, t.input(origin.Port, origin.Column))
			}
		}
		if len(parts) == 1 {
			return parts[0]
		}
		return combine("union", parts...)
	}
	switch {
	case len(origins) == 0 || origins[0].Computed:
		return Lineage{}
	case origins[0].Windows != nil:
		return combine(fmt.Sprint("label ", origins[0].IsEnd))
	}
	return t.input(origins[0].Port, origins[0].Column)
}

func (t lineageTracer) expression(e *expr.Expr) Lineage {
	if e.Op == expr.Column {
		return t.input(0, e.Index)
	}
	parts := make([]Lineage, len(e.Args))
	for i, arg := range e.Args {
		parts[i] = t.expression(arg)
	}
	return combine(fmt.Sprint(e.Op, e.Type, e.Name, e.Value), parts...)
}

func (t lineageTracer) call(call AggregateCall) Lineage {
	var parts []Lineage
	for _, column := range append(slices.Clone(call.Args), call.Filter) {
		if column != None {
			parts = append(parts, t.input(0, column))
		}
	}
	return combine(fmt.Sprint("call ", call.Name, call.Distinct, len(call.Args)), parts...)
}

// Copies reports whether a column of the result is that of an input, unchanged.
func (g *Graph) Copies(column int) bool {
	box := g.Output()
	for len(box.Inputs) > 0 {
		origins := box.Spec.Origins(box, column)
		if len(origins) == 0 || origins[0].Computed {
			return false
		}
		box, column = box.Inputs[origins[0].Port].Box, origins[0].Column
	}
	return true
}
