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

// Operator resolves a prefix or an infix operator.
func (t *Typer) Operator(op string, location int32, args ...scalar.Operand) *expr.Expr {
	args = t.literalsAsNames(op, args)
	signature, err := builtin.ResolveOperator(op, scalar.TypesOf(args))
	if sqlerr.Is(err, sqlerr.DatatypeMismatch) && args[0].Type.Kind == types.Record { // which PostgreSQL finds only as it runs
		location = diag.Nowhere
	}
	if !t.report.Check(err, location) {
		return expr.NewCall(op, types.Bool.Type(), lists.Map(args, t.Typed)...)
	}
	call := t.newCall(signature, t.CoerceEach(args, signature.Args)...)
	if scalar.IsComparison(call) {
		t.NeedEquality(call.Args[0].Type, diag.Nowhere)
	}
	return t.adaptToVectors(t.noteSpelling(call))
}

// Apply is Operator for an operator that is not in the text.
func (t *Typer) Apply(op string, args ...*expr.Expr) *expr.Expr {
	return t.Operator(op, diag.Nowhere, lists.Map(args, scalar.Synthetic)...)
}

// literalsAsNames gives the type name to a literal that is compared with a name, which truncates the literal
// as an identifier would be. The comparison itself is that of text.
func (t *Typer) literalsAsNames(op string, args []scalar.Operand) []scalar.Operand {
	if !scalar.IsComparisonOperator(op) || !slices.ContainsFunc(args, func(o scalar.Operand) bool { return o.Type.Kind == types.Name }) {
		return args
	}
	return lists.Map(args, func(o scalar.Operand) scalar.Operand {
		if o.Type.Kind == types.Unknown {
			o.Expr = t.Coerce(o, types.Name.Type())
		}
		return o
	})
}

// reuseRow counts one more appearance of each operand.
func (t *Typer) reuseRow(row ...scalar.Operand) []scalar.Operand {
	return lists.Map(row, func(o scalar.Operand) scalar.Operand { return scalar.At(t.report.Reuse(o.Expr), o.Location) })
}

func (t *Typer) checkSameLength(left, right []scalar.Operand, location int32) bool {
	switch {
	case len(left) != len(right):
		t.report.Fail(sqlerr.New(sqlerr.SyntaxError, "unequal number of entries in row expressions").At(location))
	case len(left) == 0:
		t.report.Fail(sqlerr.New(sqlerr.FeatureNotSupported, "cannot compare rows of zero length").At(location))
	}
	return !t.report.Failed()
}

// CompareRows applies an operator to two values, or a comparison to two rows.
func (t *Typer) CompareRows(op string, left, right []scalar.Operand, location int32) *expr.Expr {
	if !t.checkSameLength(left, right, location) {
		return scalar.Bool(false)
	}
	if len(left) == 1 {
		return t.Operator(op, location, left[0], right[0])
	}
	field := func(op string) func(int) *expr.Expr {
		return func(i int) *expr.Expr { return t.Operator(op, location, t.reuseRow(left[i], right[i])...) }
	}
	switch op {
	case "=":
		return scalar.AllOf(lists.Map(lists.UpTo[int](len(left)), field(op))...)
	case "<>":
		return scalar.AnyOf(lists.Map(lists.UpTo[int](len(left)), field(op))...)
	case "<", "<=", ">", ">=":
		// The first pair that is not known to be equal decides.
		var args []*expr.Expr
		for i := range len(left) - 1 {
			args = append(args, expr.NewCoalesce(field("<>")(i), scalar.Bool(true)), field(op)(i))
		}
		return &expr.Expr{Op: expr.Case, Type: types.Bool.Type(), Args: append(args, field(op)(len(left)-1))}
	}
	return t.report.Invalid(sqlerr.Unsupported("operator %s on rows", op).At(location))
}

// IsDistinct is IS DISTINCT FROM, of two values or two rows.
func (t *Typer) IsDistinct(left, right []scalar.Operand, location int32) *expr.Expr {
	if !t.checkSameLength(left, right, location) {
		return scalar.Bool(false)
	}
	return scalar.AnyOf(lists.Map(lists.UpTo[int](len(left)), func(i int) *expr.Expr {
		args, _ := t.Unify("IS DISTINCT FROM", lists.Map(t.Operator("=", location, left[i], right[i]).Args, scalar.Synthetic)...)
		return expr.NewTest(expr.IsDistinct, args...)
	})...)
}

// Between is BETWEEN, of values or rows.
func (t *Typer) Between(value, low, high []scalar.Operand, location int32) *expr.Expr {
	return scalar.AllOf(
		t.CompareRows(">=", t.reuseRow(value...), t.reuseRow(low...), location),
		t.CompareRows("<=", t.reuseRow(value...), t.reuseRow(high...), location))
}

// In is IN over a list of values or rows. As in PostgreSQL, the items that read no column are brought to
// one type with the value if there is such a type, and the others are compared one by one.
func (t *Typer) In(value []scalar.Operand, items [][]scalar.Operand, location int32) *expr.Expr {
	var tests []*expr.Expr
	constants, others := lists.Partition(items, func(item []scalar.Operand) bool { return len(item) == 1 && scalar.ReadsNoColumn(item[0].Expr) })
	if all := slices.Concat(value, slices.Concat(constants...)); len(value) == 1 && len(constants) > 1 {
		common, err := builtin.CommonType("IN", scalar.TypesOf(all))
		misfits := func(o scalar.Operand) bool { return !builtin.CanCast(o.Type, common, builtin.Implicit) }
		if err == nil && common.HasEquality() && common.Kind != types.Record && !slices.ContainsFunc(all, misfits) {
			args, _ := t.Unify("IN", all...)
			tests, items = append(tests, expr.NewTest(expr.In, args...)), others
		}
	}
	for _, item := range items {
		tests = append(tests, t.CompareRows("=", t.reuseRow(value...), item, location))
	}
	return scalar.AnyOf(tests...)
}

// Quantified is value op ANY (list), or with all set value op ALL (list), where the list is an array.
func (t *Typer) Quantified(op string, all bool, value, list scalar.Operand, location int32) *expr.Expr {
	if list.Type.IsVector() {
		list.Expr = t.Coerce(list, list.Type.AsArray().Type())
	}
	if !list.Type.IsArray() && list.Type.Kind != types.Unknown {
		return t.report.Invalid(sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(location))
	}
	signature, err := builtin.ResolveOperator(op, []types.Type{value.Type, list.Type.Element()})
	switch {
	case !t.report.Check(err, location):
		return scalar.Bool(false)
	case signature.Result.Kind != types.Bool:
		return t.report.Invalid(sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(location))
	case signature.Args[1].IsArray():
		return t.report.Invalid(sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", signature.Args[1].Kind).At(location))
	}
	if scalar.IsComparisonOperator(op) {
		t.NeedEquality(signature.Args[0], diag.Nowhere)
	}
	left, right := t.Coerce(value, signature.Args[0]), OneBased(t.Coerce(list, signature.Args[1].Array()))
	if elements := t.ConstantElements(right); len(elements) > 0 && (op == "=" && !all || op == "<>" && all) {
		// IN searches its constants, where ANY would try each.
		if first := elements[0].Type.Kind; left.Type.Kind == first || left.Type.IsInteger() && first.IsInteger() {
			args, _ := t.Unify("IN", lists.Map(append([]*expr.Expr{left}, elements...), scalar.Synthetic)...)
			return scalar.NotIf(expr.NewTest(expr.In, args...), all)
		}
	}
	call := t.newCall(signature, left, right)
	call.Name = expr.Quantified(call.Name, all)
	return call
}
