package present

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
)

// Survey says where a materialized view reads the present, for a caller that means to edit its text.
type Survey struct {
	Readings []Reading
	// Conditions has the terms of each WHERE over endless rows, and of each HAVING over groups that can be retracted.
	Conditions []*expr.Expr
}

// Reading is a call of now() or a similar function. In the view's own text it may also be a literal: an
// interval, or a time such as 'today'.
type Reading struct {
	Place
	Via  []Mention  // the views and routines that lead to the text which has it, outermost first
	Expr *expr.Expr // the same node is in any of the Conditions that have it
}

// Place is where something stands in the text of a definition.
type Place struct {
	Location int32
	InBody   bool // of a function. If the body is a string, the location counts from the start of that.
}

// Mention is a place at which a text names a view, a routine or a superbox.
type Mention struct {
	Place
	Of *catalog.Relation
}

// Enter notes that the text of a definition is about to be read, until the matching Leave.
func (t *Tracker) Enter(mention Mention) { t.via = append(slices.Clip(t.via), mention) }

// Leave notes that the text last entered has been read.
func (t *Tracker) Leave() { t.via = t.via[:len(t.via)-1] }

// InStatement reports whether the text being read is the statement's own.
func (t *Tracker) InStatement() bool { return len(t.via) == 0 }

// NoteCall records where the text has a call, if that reads the present. It gives the call.
func (t *Tracker) NoteCall(call *expr.Expr, at Place) *expr.Expr {
	switch {
	case !builtin.IsNow(call):
	case t.survey != nil:
		t.survey.Readings = append(t.survey.Readings, Reading{at, t.via, call})
	case t.InStatement():
		t.locations[call] = at.Location
	}
	return call
}

// NoteLiteral records a literal of the statement's own text in the survey, if there is one.
func (t *Tracker) NoteLiteral(value *expr.Expr, location int32) {
	if t.survey != nil {
		t.survey.Readings = append(t.survey.Readings, Reading{Place: Place{Location: location}, Expr: value})
	}
}

// NoteConditions records the terms of a WHERE or a HAVING in the survey, if there is one.
func (t *Tracker) NoteConditions(conditions []*expr.Expr) {
	if t.survey != nil {
		t.survey.Conditions = append(t.survey.Conditions, conditions...)
	}
}
