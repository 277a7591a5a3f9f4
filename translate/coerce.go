package translate

import (
	"math"
	"strconv"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// operand is an expression and where it stands. Its type may still be Unknown.
type operand struct {
	*expr.Expr
	location int32
}

// unwritten is an operand that is not in the text.
func unwritten(e *expr.Expr) operand { return operand{e, nowhere} }

func typesOf(operands []operand) []types.Type {
	return mapped(operands, func(o operand) types.Type { return o.Type })
}

func (b binder) literal(c *pg.A_Const) *expr.Expr {
	switch value := c.Val.(type) {
	case nil:
		return null(types.Unknown.Type())
	case *pg.A_Const_Boolval:
		return boolean(value.Boolval.Boolval)
	case *pg.A_Const_Ival:
		return expr.NewConst(train.Int(types.Int4, int64(value.Ival.Ival)))
	case *pg.A_Const_Sval:
		return expr.NewConst(train.Value{Type: types.Unknown.Type(), Text: value.Sval.Sval})
	case *pg.A_Const_Fval:
		n, err := strconv.ParseInt(value.Fval.Fval, 10, 64)
		switch {
		case err != nil:
			return b.parse(value.Fval.Fval, types.Numeric.Type(), c.Location)
		case n >= math.MinInt32 && n <= math.MaxInt32:
			return expr.NewConst(train.Int(types.Int4, n))
		}
		return bigint(n)
	}
	return b.invalid(sqlerr.Unsupported("a bit string").At(c.Location))
}

// textContext says which text is being read, and what the meaning of a date or a time in it depends on.
type textContext struct {
	via  []Mention // the views and blocks that lead to it from the statement
	zone *datetime.Zone
	now  int64
}

// parse reads a literal. Unlike data, it may be 'now' or 'today'.
func (t *translator) parse(text string, typ types.Type, location int32) *expr.Expr {
	if typ.Element().IsReference() {
		return t.parseReference(text, typ, location)
	}
	value, at := train.Value{Type: typ}, t.literals
	var err error
	switch typ.Kind {
	case types.Date:
		value.Int, err = datetime.ParseDateAt([]byte(text), at.zone, at.now)
	case types.Time:
		value.Int, err = datetime.ParseTimeAt([]byte(text), at.zone, at.now)
	case types.Timestamp:
		value.Int, err = datetime.ParseTimestampAt([]byte(text), at.zone, at.now)
	case types.Timestamptz:
		value.Int, err = datetime.ParseTimestamptzAt([]byte(text), at.zone, at.now)
	default:
		value, err = codec.Parse(typ, text, at.zone)
	}
	if !t.check(err, location) {
		return null(typ)
	}
	return t.timeLiteral(text, expr.NewConst(value), location)
}

// convert changes the type of an operand by a Cast or an Assign, which is known to be allowed.
func (t *translator) convert(o operand, to types.Type, op expr.Op) *expr.Expr {
	e := t.notRecord(o).Expr
	switch {
	case e.Type.Kind != types.Unknown:
	case e.Op == expr.Param:
		e = t.infer(o, to.Kind)
	case e.Value.Null:
		return null(to)
	case to.Kind == types.Interval: // its modifier says what a bare number means
		e = t.parse(e.Value.Text, to, o.location)
	default:
		e = t.parse(e.Value.Text, to.WithMod(-1), o.location)
	}
	if e.Type == to {
		return e
	}
	e = &expr.Expr{Op: op, Type: to, Args: []*expr.Expr{e}}
	if to.Element().IsReference() {
		t.checkRepeatable(e, o.location)
	}
	return e
}

// coerce brings an operand to the type that resolution chose for it.
func (t *translator) coerce(o operand, to types.Type) *expr.Expr {
	if o.Type.Kind == to.Kind && to.Mod() < 0 {
		return o.Expr
	}
	return t.convert(o, to, expr.Assign)
}

func (t *translator) coerceEach(operands []operand, to []types.Type) []*expr.Expr {
	list := make([]*expr.Expr, len(operands))
	for i, o := range operands {
		list[i] = t.coerce(o, to[i])
	}
	return list
}

// typed takes an operand that has no context as it is, or else as text.
func (t *translator) typed(o operand) *expr.Expr {
	if o.Type.Kind == types.Unknown {
		return t.coerce(o, types.Text.Type())
	}
	return t.notRecord(o).Expr
}

func canCast(from, to types.Type, context builtin.Coercion) bool {
	return from.Kind == types.Unknown || builtin.CanCast(from, to, context)
}

func (t *translator) cast(o operand, to types.Type, location int32) *expr.Expr {
	if !canCast(o.Type, to, builtin.Explicit) {
		return t.invalid(sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", o.Type.Kind, to.Kind).At(location))
	}
	return t.convert(o, to, expr.Cast)
}

// demand brings the argument of a construct to the one kind that it takes.
func (t *translator) demand(o operand, kind types.Kind, construct string) *expr.Expr {
	if !canCast(o.Type, kind.Type(), builtin.Assignment) {
		t.fail(sqlerr.New(sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, kind, o.Type.Kind).At(o.location))
		return null(kind.Type())
	}
	return t.coerce(o, kind.Type())
}

// unify brings the branches of a construct to their common type.
func (t *translator) unify(construct string, branches []operand) ([]*expr.Expr, types.Type) {
	list := typesOf(branches)
	common, err := builtin.CommonType(construct, list)
	for n := 2; err != nil; n++ {
		if _, misfit := builtin.CommonType(construct, list[:n]); !t.check(misfit, branches[n-1].location) {
			return mapped(branches, t.typed), types.Text.Type()
		}
	}
	return mapped(branches, func(o operand) *expr.Expr {
		if !canCast(o.Type, common, builtin.Implicit) {
			t.fail(sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, o.Type.Kind, common.Kind).At(o.location))
		}
		return t.coerce(o, common)
	}), common
}

// needEquality refuses a type that has to be compared and cannot be. purpose is "equality" or "ordering".
func (t *translator) needEquality(typ types.Type, purpose string, location int32) {
	if !typ.HasEquality() {
		t.fail(sqlerr.New(sqlerr.UndefinedFunction, "could not identify an %s operator for type %s", purpose, typ.Kind).
			At(location).WithHint("Cast it to jsonb."))
	}
}
