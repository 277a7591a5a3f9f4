package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

func (b binder) operatorExpr(e *pg.A_Expr) *expr.Expr {
	op := b.builtinName(e.Name, e.Location)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(op, b.bindRow(e.Lexpr), e.Rexpr.GetList().Items, e.Location)
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(op, e)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return negated(b.isDistinct(b.bindRow(e.Lexpr), b.bindRow(e.Rexpr), e.Location), e.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(b.bind(e.Lexpr), b.bind(e.Rexpr), e.Location)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(e)
	default:
		if e.Lexpr == nil {
			return b.operator(op, e.Location, b.bind(e.Rexpr))
		}
		return b.compareRows(op, b.bindRow(e.Lexpr), b.bindRow(e.Rexpr), e.Location)
	}
}

func (t *translator) operator(op string, location int32, args ...operand) *expr.Expr {
	args = t.readAsNames(op, args)
	signature, err := builtin.ResolveOperator(op, typesOf(args))
	if !t.check(err, location) {
		return expr.NewCall(op, types.Bool.Type(), mapped(args, t.typed)...)
	}
	call := expr.NewCall(signature.Name, signature.Result, t.coerceEach(args, signature.Args)...)
	if isComparison(call) {
		t.needEquality(call.Args[0].Type, "equality", nowhere)
	}
	return t.adaptToVectors(call)
}

// readAsNames gives a literal the type of a name that it is compared with, which cuts it to that length.
// The comparison itself is that of text.
func (t *translator) readAsNames(op string, args []operand) []operand {
	isName := func(o operand) bool { return o.Type.Kind == types.Name }
	if !slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, op) || !slices.ContainsFunc(args, isName) {
		return args
	}
	return mapped(args, func(o operand) operand {
		if o.Type.Kind == types.Unknown {
			o.Expr = t.coerce(o, types.Name.Type())
		}
		return o
	})
}

// apply applies an operator for the planner's own use.
func (t *translator) apply(op string, args ...*expr.Expr) *expr.Expr {
	return t.operator(op, nowhere, mapped(args, unwritten)...)
}

func (t *translator) again(row []operand) []operand {
	return mapped(row, func(o operand) operand { return operand{t.reuse(o.Expr), o.location} })
}

func (t *translator) sameLength(left, right []operand, location int32) bool {
	switch {
	case len(left) != len(right):
		t.fail(sqlerr.New(sqlerr.SyntaxError, "unequal number of entries in row expressions").At(location))
	case len(left) == 0:
		t.fail(sqlerr.New(sqlerr.FeatureNotSupported, "cannot compare rows of zero length").At(location))
	}
	return !t.failed()
}

// compareRows applies an operator to two values, or a comparison to two rows.
func (t *translator) compareRows(op string, left, right []operand, location int32) *expr.Expr {
	if !t.sameLength(left, right, location) {
		return boolean(false)
	}
	if len(left) == 1 {
		return t.operator(op, location, left[0], right[0])
	}
	field := func(op string) func(int) *expr.Expr {
		return func(i int) *expr.Expr { return t.operator(op, location, t.again([]operand{left[i], right[i]})...) }
	}
	switch op {
	case "=":
		return allOf(mapped(upTo(len(left)), field(op))...)
	case "<>":
		return anyOf(mapped(upTo(len(left)), field(op))...)
	case "<", "<=", ">", ">=":
		// The first pair that is not known to be equal decides.
		var args []*expr.Expr
		for i := range len(left) - 1 {
			args = append(args, expr.NewCoalesce(field("<>")(i), boolean(true)), field(op)(i))
		}
		return &expr.Expr{Op: expr.Case, Type: types.Bool.Type(), Args: append(args, field(op)(len(left)-1))}
	}
	return t.invalid(sqlerr.Unsupported("operator %s on rows", op).At(location))
}

func (t *translator) isDistinct(left, right []operand, location int32) *expr.Expr {
	if !t.sameLength(left, right, location) {
		return boolean(false)
	}
	return anyOf(mapped(upTo(len(left)), func(i int) *expr.Expr {
		args, _ := t.unify("IS DISTINCT FROM", mapped(t.operator("=", location, left[i], right[i]).Args, unwritten))
		return expr.NewTest(expr.IsDistinct, args...)
	})...)
}

func (t *translator) nullIf(left, right operand, location int32) *expr.Expr {
	equal := t.operator("=", location, left, right)
	value := t.reuse(equal.Args[0])
	return expr.NewCase(equal, null(value.Type), value)
}

func (b binder) between(e *pg.A_Expr) *expr.Expr {
	ends := e.Rexpr.GetList().Items
	value, low, high := b.bindRow(e.Lexpr), b.bindRow(ends[0]), b.bindRow(ends[1])
	inside := func(low, high []operand) *expr.Expr {
		return allOf(b.compareRows(">=", b.again(value), b.again(low), e.Location), b.compareRows("<=", b.again(value), b.again(high), e.Location))
	}
	test := inside(low, high)
	if e.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM || e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		test = anyOf(test, inside(high, low))
	}
	return negated(test, e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM)
}

// inList is IN for "=" and NOT IN for "<>". As in PostgreSQL, the items that name no column are
// brought to one type with the value if there is one, and the others are compared one by one.
func (b binder) inList(op string, value []operand, nodes []*pg.Node, location int32) *expr.Expr {
	items := mapped(nodes, b.bindRow)
	var tests []*expr.Expr
	constants, others := lists.Partition(items, func(item []operand) bool { return len(item) == 1 && namesNoColumn(item[0].Expr) })
	if all := slices.Concat(value, slices.Concat(constants...)); len(value) == 1 && len(constants) > 1 {
		if _, err := builtin.CommonType("IN", typesOf(all)); err == nil && value[0].Type.HasEquality() {
			args, _ := b.unify("IN", all)
			tests, items = append(tests, expr.NewTest(expr.In, args...)), others
		}
	}
	for _, item := range items {
		tests = append(tests, b.compareRows("=", b.again(value), item, location))
	}
	return negated(anyOf(tests...), op == "<>")
}
