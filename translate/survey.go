package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/translate/internal/present"
)

// The questions that an upgrade asks of a stored query before it edits its text.

type (
	// Survey says where a materialized view reads the present.
	Survey = present.Survey
	// Reading is one place at which it does.
	Reading = present.Reading
	// Place is where something stands in the text of a definition.
	Place = present.Place
	// Mention is a place at which a text names a view, a routine or a superbox.
	Mention = present.Mention
)

// SurveyClock finds where the query of a materialized view reads the present. It does not check that the view can be kept current.
func SurveyClock(view *catalog.Relation, env *Env) *Survey {
	survey := &Survey{}
	persistent(view, env, survey) // any error that concerns the clock comes after all has been read
	return survey
}

// NeedsFinalRows reports whether a stored query cannot run with its joins and subqueries where its text has them.
// Such a query is either refused, or has some box put before them.
func NeedsFinalRows(relation *catalog.Relation, env *Env) bool {
	result := persistent(relation, env, nil)
	return result.err != nil || result.NeedsFinalRows
}
