package typing

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// Spellings are the expressions of a query that convert between users' types and text. ALTER TYPE can change what those give,
// though it changes no value.
type Spellings []*expr.Expr

// Show reports whether any writes out the labels, the field names or the name of a type that passes a test.
func (s Spellings) Show(test func(types.Type) bool) bool {
	return slices.ContainsFunc(s, func(e *expr.Expr) bool { return builtin.ShowsNames(e, test) })
}

// Read reports whether any looks up, or lists, the labels or the fields of such a type.
func (s Spellings) Read(test func(types.Type) bool) bool {
	return slices.ContainsFunc(s, func(e *expr.Expr) bool { return builtin.ReadsNames(e, test) })
}

// Spellings lists those that have been typed.
func (t *Typer) Spellings() Spellings { return t.spellings }

// NoteParsed records that the query reads values of a type from text, by other means than a cast or a call.
func (t *Typer) NoteParsed(typ types.Type) {
	t.noteSpelling(&expr.Expr{Op: expr.Cast, Type: typ, Args: []*expr.Expr{scalar.Null(types.Text.Type())}})
}

// noteSpelling takes each new cast and call, and gives it back.
func (t *Typer) noteSpelling(e *expr.Expr) *expr.Expr {
	if builtin.ShowsNames(e, types.Type.IsNamed) || builtin.ReadsNames(e, types.Type.IsNamed) {
		t.spellings = append(t.spellings, e)
	}
	return e
}

// IsEnum is a test for Spellings and for Type.Contains.
func IsEnum(t types.Type) bool { return t.Kind == types.Enum }
