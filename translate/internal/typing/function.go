package typing

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
)

// Intrinsics are built-in functions that a kind of statement computes in a way of its own, as a generator does random().
type Intrinsics interface {
	// Call gives the value of a call, or nil if the function is an ordinary one.
	Call(name string, location int32, args []scalar.Operand) *expr.Expr
}

// SetIntrinsics has Function offer each call to some intrinsics first.
func (t *Typer) SetIntrinsics(intrinsics Intrinsics) { t.intrinsics = intrinsics }

// HasIntrinsics reports whether SetIntrinsics has been called.
func (t *Typer) HasIntrinsics() bool { return t.intrinsics != nil }

// Function resolves the call of a built-in function.
func (t *Typer) Function(name string, location int32, args ...scalar.Operand) *expr.Expr {
	if t.intrinsics != nil {
		if value := t.intrinsics.Call(name, location, args); value != nil {
			return value
		}
	}
	signature, err := builtin.Resolve(name, scalar.TypesOf(args))
	if !t.report.Check(err, location) {
		return scalar.Null(types.Unknown.Type())
	}
	call := t.newCall(signature, t.CoerceEach(args, signature.Args)...)
	t.checkSessionUse(call, location)
	if t.noteSpelling(call); (name == "to_json" || name == "row_to_json") && len(args) == 1 && isRow(call.Args[0]) {
		return rowToJSON(call.Args[0])
	}
	return t.adaptToVectors(call)
}

// Call is Function for a call that is not in the text.
func (t *Typer) Call(name string, args ...*expr.Expr) *expr.Expr {
	return t.Function(name, diag.Nowhere, lists.Map(args, scalar.Synthetic)...)
}

// sameForRole has the functions of a session that give the same value in every session of one role.
var sameForRole = []string{"current_user", "session_user", "current_database"}

// checkSessionUse refuses a call that depends on the session in a persistent query, and notes it in a continuous one.
func (t *Typer) checkSessionUse(call *expr.Expr, location int32) {
	if !t.config.Persistent && !t.config.Live {
		return
	}
	switch name, needs := builtin.NeedsSession(call); {
	case !needs, t.config.Connector && builtin.UsesSequence(call):
	case t.config.Persistent:
		t.report.Fail(sqlerr.Unsupported("%s() in a persistent query", name).At(location).
			WithHint("A persistent query belongs to no session, and must give the same rows when it is run again."))
	case !slices.Contains(sameForRole, name):
		t.NoteSessionCall(name)
	}
}

// NoteSessionCall records that the query calls a function whose value may differ between two sessions of one role.
func (t *Typer) NoteSessionCall(name string) { t.sessionCall = name }

// SessionCall names the last such function that was noted, or is "".
func (t *Typer) SessionCall() string { return t.sessionCall }
