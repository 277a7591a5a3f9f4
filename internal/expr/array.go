package expr

import "strings"

// The names of the Calls that stand for the syntax of arrays and records.
const (
	ArrayName     = "ARRAY[]" // of the elements
	SubscriptName = "[]"      // of an array and a position
	SliceName     = "[:]"     // of an array, and its first and last position to keep
	RowName       = "ROW"     // of the fields of a record
	FieldName     = "."       // of a record and the position of a field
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
