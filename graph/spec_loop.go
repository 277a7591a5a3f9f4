package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Loop is WITH RECURSIVE, over inputs that end. It sends the rows of its first input, and then the rows
// that Step makes of those that it last sent, until there are none.
type Loop struct {
	unbounded
	listsOutputs
	Step     *Graph  `json:"Step"`
	Args     [][]int `json:"Args"`     // the columns that it reads of each input; those of the first are its outputs
	Distinct bool    `json:"Distinct"` // a row that equals an earlier one is dropped
}

// Kind implements Spec.
func (*Loop) Kind() string { return "Loop" }

// Describe implements Spec.
func (l *Loop) Describe(*Describer) string {
	kinds := lists.Map(l.Step.Boxes[:len(l.Step.Boxes)-1], func(box *Box) string { return box.Spec.Kind() })
	return words("UNION", keyword("ALL", !l.Distinct), "("+list(kinds)+")")
}

// Origins implements Spec. The Step may put anything in any column.
func (*Loop) Origins(*Box, int) []Origin { return nil }

// Expressions implements Spec.
func (l *Loop) Expressions() (exprs []*expr.Expr) {
	for _, box := range l.Step.Boxes {
		exprs = append(exprs, box.Spec.Expressions()...)
	}
	return exprs
}

// Narrow implements Spec. The Step may read any column, so all stay.
func (l *Loop) Narrow(*Box, []int) (Spec, []int) { return l, lists.Range(0, len(l.Args[0])) }

// Renumber implements Spec.
func (l *Loop) Renumber(r Renumbering) Spec {
	args := make([][]int, len(l.Args))
	for port := range args {
		args[port] = r.input(port).columns(l.Args[port])
	}
	return Edit(l, func(l *Loop) { l.Args = args })
}

// LoopInput is a source in the Step of a Loop. It sends the rows of one of the Loop's inputs. For the
// first input, it sends the rows that the latest round has made.
type LoopInput struct {
	source
	noExpressions
	Input   int   `json:"Input"`
	Columns []int `json:"Columns"` // places in the Loop's Args for that input
}

// Kind implements Spec.
func (*LoopInput) Kind() string { return "Feed" }

// Describe implements Spec.
func (*LoopInput) Describe(*Describer) string { return "" }

// Narrow implements Spec.
func (l *LoopInput) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return &LoopInput{Input: l.Input, Columns: lists.Pick(l.Columns, wanted)}, wanted
}

// Renumber implements Spec.
func (l *LoopInput) Renumber(Renumbering) Spec { return l }
