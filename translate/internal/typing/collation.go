package typing

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/scalar"
)

// asciiCollations are those under which no character outside ASCII is a letter.
var asciiCollations = []string{"C", "POSIX", "ucs_basic"}

// newCall applies a function or an operator. If that asks which characters are letters, the collation of its arguments decides.
func (t *Typer) newCall(signature builtin.Signature, args ...*expr.Expr) *expr.Expr {
	call := expr.NewCall(signature.Name, signature.Result, args...)
	if !signature.UsesLetters {
		return call
	}
	switch call.Collation = scalar.CollationOf(args...); {
	case slices.Contains(asciiCollations, call.Collation.Name):
		call.Name = expr.ASCIIOnly(call.Name)
	case call.Collation.Name != "":
	case call.Collation.Explicit:
		t.report.Fail(sqlerr.New(sqlerr.CollationMismatch, "collation mismatch between explicit collations in the arguments of %s", call.Name))
	default:
		t.report.Fail(sqlerr.New(sqlerr.IndeterminateCollation, "could not determine which collation to use for %s", call.Name).
			WithHint("Use the COLLATE clause to set the collation explicitly."))
	}
	return call
}
