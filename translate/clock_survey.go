package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
)

// Survey says where a materialized view reads the present, for those who would edit its text.
type Survey struct {
	Readings []Reading
	// Conditions has the terms of each WHERE over rows that do not end, and of each HAVING over groups that are revised.
	Conditions []*expr.Expr
}

// Reading is a call of now() or its like, or in the view's own text a literal: an interval, or a time such as 'today'.
type Reading struct {
	Place
	Via  []Mention  // the views and blocks that lead to the text which has it, outermost first
	Expr *expr.Expr // the same node is in any of the Conditions that have it
}

// Place is where something stands in the text of a definition.
type Place struct {
	Location int32
	InBody   bool // of a function. If the body is a string, the location counts from the start of that.
}

// Mention is a place at which a text names a view or a block.
type Mention struct {
	Place
	Of *catalog.Relation
}

// SurveyClock reads the query of a materialized view. It does not check that the view can be kept current.
func SurveyClock(view *catalog.Relation, env *Env) *Survey {
	survey := &Survey{}
	env.Defines = view
	t := newTranslator(env, live)
	t.survey, t.lookups = survey, view.Options.Lookups
	_, _ = t.stored(view.Query).plan() // all is bound before the clock can be why a query is refused
	return survey
}

func (b binder) place(location int32) Place { return Place{location, b.clause == inFunction} }

// enter notes that the text of a view or a block is about to be read. It gives the context to go back to.
func (t *translator) enter(mention Mention) (outer textContext) {
	outer = t.literals
	t.literals.via = append(slices.Clip(outer.via), mention)
	return outer
}

// noteReading remembers where the text has a call, if that reads the present.
func (t *translator) noteReading(call *expr.Expr, at Place) *expr.Expr {
	switch {
	case !builtin.IsPresent(call):
	case t.survey != nil:
		t.survey.Readings = append(t.survey.Readings, Reading{at, t.literals.via, call})
	case len(t.literals.via) == 0:
		t.locations[call] = at.Location
	}
	return call
}

func (t *translator) noteConditions(conditions []*expr.Expr, areListed bool) {
	if t.survey != nil && areListed {
		t.survey.Conditions = append(t.survey.Conditions, conditions...)
	}
}
