package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// The output ports of a Filter.
const (
	TruePort = iota
	FalsePort
)

// Filter routes rows by a predicate. Those for which it is NULL go to neither port.
type Filter struct {
	stateless
	listsOutputs
	Predicate *expr.Expr `json:"Predicate"`
	Keep      []int      `json:"Keep"` // the input column for each output, so that those only tested are not copied
}

// Kind implements Spec.
func (*Filter) Kind() string { return "Filter" }

// Describe implements Spec.
func (f *Filter) Describe(d *Describer) string { return d.expr(f.Predicate, d.Inputs[0]) }

// Origins implements Spec.
func (f *Filter) Origins(_ *Box, column int) []Origin { return copied(f.Keep[column]) }

// Expressions implements Spec.
func (f *Filter) Expressions() []*expr.Expr { return f.Predicate.Conjuncts() }

// Narrow implements Spec.
func (f *Filter) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return &Filter{Predicate: f.Predicate, Keep: lists.Pick(f.Keep, wanted)}, wanted
}

// Renumber implements Spec.
func (f *Filter) Renumber(r Renumbering) Spec {
	n := r.input(0)
	return &Filter{Predicate: n.expr(f.Predicate), Keep: n.columns(f.Keep)}
}
