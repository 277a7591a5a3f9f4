package typing

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// convert changes the type of an operand by a Cast or an Assign. The caller has checked that this is allowed.
func (t *Typer) convert(o scalar.Operand, to types.Type, op expr.Op) *expr.Expr {
	e := o.Expr
	switch {
	case e.Type.Kind == to.Kind && to.Kind.Element() == types.Record:
		return t.convertRecords(o, to, op)
	case e.Type.Kind != types.Unknown:
	case e.Op == expr.Param:
		e = t.infer(o, to.Bare())
	case e.Value.Null:
		return scalar.Null(to)
	case to.Kind == types.Interval: // its modifier says what a bare number means
		e = t.Parse(e.Value.Text, to, o.Location)
	default:
		e = t.Parse(e.Value.Text, to.WithMod(-1), o.Location)
	}
	if e.Type == to {
		return e
	}
	e = t.noteSpelling(&expr.Expr{Op: op, Type: to, Args: []*expr.Expr{e}})
	if to.Element().IsReference() {
		t.checkSessionUse(e, o.Location)
	}
	return e
}

// Assign converts an operand to exactly a type, modifier included, as storing it in a column does.
// The caller has checked that this is allowed.
func (t *Typer) Assign(o scalar.Operand, to types.Type) *expr.Expr {
	return t.convert(o, to, expr.Assign)
}

// Coerce brings an operand to the type that resolution has chosen for it. If that has no modifier, the operand keeps its own.
func (t *Typer) Coerce(o scalar.Operand, to types.Type) *expr.Expr {
	if o.Type.Is(to) && to.Mod() < 0 {
		return o.Expr
	}
	return t.Assign(o, to)
}

// CoerceEach coerces each operand to the type in the same place.
func (t *Typer) CoerceEach(operands []scalar.Operand, to []types.Type) []*expr.Expr {
	list := make([]*expr.Expr, len(operands))
	for i, o := range operands {
		list[i] = t.Coerce(o, to[i])
	}
	return list
}

// Typed settles the type of an operand whose context asks for none: an Unknown becomes text.
func (t *Typer) Typed(o scalar.Operand) *expr.Expr {
	if o.Type.Kind == types.Unknown {
		return t.Coerce(o, types.Text.Type())
	}
	return o.Expr
}

// Cast is an explicit cast.
func (t *Typer) Cast(o scalar.Operand, to types.Type, location int32) *expr.Expr {
	if o.Type.IsVector() && to.IsArray() {
		o.Expr = t.Coerce(o, o.Type.AsArray().Type())
	}
	if !builtin.CanCast(o.Type, to, builtin.Explicit) {
		return t.report.Invalid(errCannotCast(scalar.At(o.Expr, location), to))
	}
	if o.Type.Kind == types.Record {
		o.Location = location
	}
	return t.convert(o, to, expr.Cast)
}

// Require brings the argument of a construct, such as WHERE, to the one type that the construct takes.
func (t *Typer) Require(o scalar.Operand, typ types.Type, construct string) *expr.Expr {
	if !builtin.CanCast(o.Type, typ, builtin.Assignment) {
		t.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, typ.Bare(), o.Type.Bare()).At(o.Location))
		return scalar.Null(typ)
	}
	return t.Coerce(o, typ)
}

// Unify brings the branches of a construct, such as CASE or UNION, to their common type.
func (t *Typer) Unify(construct string, branches ...scalar.Operand) ([]*expr.Expr, types.Type) {
	list := scalar.TypesOf(branches)
	common, err := builtin.CommonType(construct, list)
	for n := 2; err != nil; n++ { // the error points at the first branch that does not fit
		if _, misfit := builtin.CommonType(construct, list[:n]); !t.report.Check(misfit, branches[n-1].Location) {
			return lists.Map(branches, t.Typed), types.Text.Type()
		}
	}
	return lists.Map(branches, func(o scalar.Operand) *expr.Expr {
		if !builtin.CanCast(o.Type, common, builtin.Implicit) {
			t.report.Fail(sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, o.Type.Bare(), common.Bare()).At(o.Location))
		}
		return t.Coerce(o, common)
	}), common
}

// NeedEquality refuses a type whose values cannot be tested for equality.
func (t *Typer) NeedEquality(typ types.Type, location int32) {
	t.needComparison(typ, "equality", location)
}

// NeedOrdering refuses a type whose values cannot be sorted.
func (t *Typer) NeedOrdering(typ types.Type, location int32) {
	t.needComparison(typ, "ordering", location)
}

func (t *Typer) needComparison(typ types.Type, purpose string, location int32) {
	if !typ.HasEquality() {
		t.report.Fail(sqlerr.New(sqlerr.UndefinedFunction, "could not identify an %s operator for type %s", purpose, typ.Bare()).
			At(location).WithHint("Cast it to jsonb."))
	}
}
