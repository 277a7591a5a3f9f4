package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// Conversion gives the value that a column is to have under another type, over the columns of its relation. using may be nil.
func Conversion(relation *catalog.Relation, column int, using *pg.Node, to types.Type, env *Env) (*expr.Expr, Bindings, error) {
	t, name := newTranslation(env, fromHistory), relation.Columns[column].Name
	b, ids := t.overRow(t.library.Statement(nil), relation)
	operand := scalar.Synthetic(t.plan.Columns.Ref(ids[column]))
	if using != nil {
		operand = b.In("transform expressions", 0).Bind(using)
	}
	switch {
	case t.report.Failed() || isAssignable(operand.Type, to):
	case using != nil:
		t.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, `result of USING clause for column "%s" cannot be cast automatically to type %s`, name, to).
			WithHint("You might need to add an explicit cast."))
	default:
		t.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, name, to).
			WithHint(`You might need to specify "USING %s::%s".`, sqlfront.QuoteIdentifier(name), to))
	}
	if t.report.Failed() {
		return nil, Bindings{}, t.report.Err()
	}
	value := t.typer.Assign(operand, to)
	return rel.Localize(value, ids), t.bindings(), t.report.Err()
}

// KeepsValues reports whether a conversion gives every value of a column just as it is stored.
func KeepsValues(conversion *expr.Expr, column int) bool {
	if conversion.Op == expr.Cast || conversion.Op == expr.Assign {
		return includes(conversion.Type, conversion.Args[0].Type) && KeepsValues(conversion.Args[0], column)
	}
	return conversion.Op == expr.Column && conversion.Index == column
}

// includes reports whether every value of a narrow type is, as it is stored, a value of a wide one.
func includes(wide, narrow types.Type) bool {
	isText := func(t types.Type) bool { return t.Kind == types.Text || t.Kind == types.Varchar }
	switch {
	case wide.IsInteger() && narrow.IsInteger():
		return wide.Size() >= narrow.Size()
	case isText(wide) && isText(narrow):
		room, isLimited := wide.MaxLength()
		length, isKnown := narrow.MaxLength()
		return !isLimited || isKnown && length <= room
	case wide.OID() != narrow.OID():
		return false
	case wide.Kind == types.Numeric && wide.Mod() >= 0:
		room, scale, _ := wide.Digits()
		precision, narrowScale, isKnown := narrow.Digits()
		return isKnown && precision <= room && scale == narrowScale
	}
	return wide.Mod() < 0 || wide.Mod() == narrow.Mod()
}

// IsConstant reports whether an expression that reads no column has one value for a whole statement, and needs no session for it.
func IsConstant(e *expr.Expr) bool {
	_, needsSession := builtin.NeedsSession(e)
	return !needsSession && !scalar.IsVolatile(e)
}
