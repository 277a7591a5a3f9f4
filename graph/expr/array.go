package expr

import "strings"

// The names of the Calls that stand for the syntax of arrays and records.
const (
	ArrayName          = "ARRAY[]"         // of the elements
	SubscriptName      = "[]"              // of an array and a position
	SliceName          = "[:]"             // of an array, and its first and last position to keep
	RowName            = "ROW"             // of the fields of a record
	VectorElementsName = "VECTOR_ELEMENTS" // of an int2vector or an oidvector: an array that counts from 1
	FieldName          = "."               // of a record and the position of a field
)

// The names of the Calls that stand for the syntax of JSON.
const (
	// JSONRowName makes json of a row. Its arguments are whether to give each field a line, which is
	// NULL if the row is, and then the name and the value of each field.
	JSONRowName = "JSON_ROW"
	// JSONBAssignName is jsonb_set as SET column[subscript] = value means it.
	JSONBAssignName = "JSONB_ASSIGN"
	// PopulateName takes a document, and then the name and the default of each field of a record.
	PopulateName = "JSON_POPULATE"
	// PopulateRowName gives those fields as a set of one row, and PopulateRowsName a row for each object of an array.
	PopulateRowName  = "JSON_POPULATE_ROW"
	PopulateRowsName = "JSON_POPULATE_ROWS"
)

// Quantified names the Call that applies an operator to a value and ANY or ALL elements of an array.
func Quantified(op string, all bool) string {
	if all {
		return op + " ALL"
	}
	return op + " ANY"
}

// Quantifier undoes Quantified.
func (e *Expr) Quantifier() (op string, all, ok bool) {
	op, word, ok := strings.Cut(e.Name, " ")
	return op, word == "ALL", ok
}

// arraySyntax renders the Calls above.
func (p printer) arraySyntax(e *Expr) (text string, binds precedence, ok bool) {
	switch _, _, quantified := e.Quantifier(); {
	case quantified:
		return p.operand(e.Args[0], otherOperator) + " " + e.Name + " (" + p.operand(e.Args[1], loosest) + ")", comparison, true
	case e.Name == ArrayName:
		return "ARRAY[" + p.list(e.Args, ", ", loosest) + "]", atom, true
	case e.Name == SubscriptName || e.Name == SliceName:
		return p.operand(e.Args[0], atom) + "[" + p.list(e.Args[1:], ":", loosest) + "]", atom, true
	}
	return "", atom, false
}
