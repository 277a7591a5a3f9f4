package canonical

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

func (w *Writer) operator(e *pg.A_Expr) term {
	op, items := syntax.LastWord(e.Name), e.Rexpr.GetList().GetItems()
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_IN:
		return w.in(op, e.Lexpr, items)
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		taken := w.resolve(op, w.Binder.Bind(e.Lexpr).Type, w.Binder.Bind(e.Rexpr).Type.Element())
		return w.quantified(op, e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, w.as(e.Lexpr, taken[0]), w.as(e.Rexpr, taken[1].Array()))
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return w.distinct(e, "IS_NOT_NULL")
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		if t := w.distinct(e, "IS_NULL"); t.op != "" {
			return w.logic("NOT", t)
		}
		return w.distinct(e, "IS_NULL")
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return call("NULLIF", w.operands("=", e.Lexpr, e.Rexpr)...)
	case pg.A_Expr_Kind_AEXPR_BETWEEN:
		return w.between(e.Lexpr, items[0], items[1])
	case pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		return w.notBetween(e.Lexpr, items[0], items[1])
	case pg.A_Expr_Kind_AEXPR_BETWEEN_SYM:
		return w.logic("OR", w.between(e.Lexpr, items[0], items[1]), w.between(e.Lexpr, items[1], items[0]))
	case pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return w.logic("AND", w.notBetween(e.Lexpr, items[0], items[1]), w.notBetween(e.Lexpr, items[1], items[0]))
	default:
		if e.Lexpr == nil {
			return w.open(operator, "", op, w.operand(w.operands(op, e.Rexpr)[0], false))
		}
		return w.infix(op, e.Lexpr, e.Rexpr)
	}
}

// arithmetic has the precedence of the operators between which the pretty form leaves parentheses out.
var arithmetic = map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}

func (w *Writer) infix(op string, left, right *pg.Node) term {
	args, own := w.operands(op, left, right), arithmetic[op]
	return w.open(operator, op, w.operand(args[0], own > 0 && arithmetic[args[0].op] >= own), op, w.operand(args[1], own > 0 && arithmetic[args[1].op] > own))
}

func (w *Writer) between(value, low, high *pg.Node) term {
	return w.logic("AND", w.infix(">=", value, low), w.infix("<=", value, high))
}

func (w *Writer) notBetween(value, low, high *pg.Node) term {
	return w.logic("OR", w.infix("<", value, low), w.infix(">", value, high))
}

// distinct writes IS DISTINCT FROM, or the given test if one side is a bare NULL. Only the former has an op.
func (w *Writer) distinct(e *pg.A_Expr, ifNull string) term {
	switch {
	case e.Rexpr.GetAConst().GetIsnull():
		return w.test(w.write(e.Lexpr), ifNull)
	case e.Lexpr.GetAConst().GetIsnull():
		return w.test(w.write(e.Rexpr), ifNull)
	}
	args := w.operands("=", e.Lexpr, e.Rexpr)
	return w.open(test, "DISTINCT", w.operand(args[0], false), "IS DISTINCT FROM", w.operand(args[1], false))
}

func (w *Writer) quantified(op string, all bool, value, list term) term {
	word := "ANY"
	if all {
		word = "ALL"
	}
	return w.open(other, "", w.operand(value, false), op, word, "("+w.operand(list, false)+")")
}

// in writes IN, whose op is =, or NOT IN. The items that read no column go in one array, if there are several.
func (w *Writer) in(op string, value *pg.Node, items []*pg.Node) term {
	var tests []term
	constants, others := lists.Partition(items, func(item *pg.Node) bool { return scalar.ReadsNoColumn(w.Binder.Bind(item).Expr) })
	all := scalar.TypesOf(lists.Map(append([]*pg.Node{value}, constants...), w.Binder.Bind))
	if common, err := builtin.CommonType("IN", all); err == nil && len(constants) > 1 && !common.IsArray() {
		taken, list := w.resolve(op, all[0], common), w.array(constants, common.Array())
		if taken[1].Kind != common.Kind {
			list = w.cast(list, common.Array(), taken[1].Array())
		}
		tests, items = append(tests, w.quantified(op, op != "=", w.as(value, taken[0]), list)), others
	}
	for _, item := range items {
		tests = append(tests, w.infix(op, value, item))
	}
	whole, word := tests[0], "OR"
	if op != "=" {
		word = "AND"
	}
	for _, next := range tests[1:] {
		whole = w.logic(word, whole, next)
	}
	return whole
}

func (w *Writer) operands(op string, nodes ...*pg.Node) []term {
	terms := make([]term, len(nodes))
	for i, typ := range w.operandTypes(op, nodes...) {
		terms[i] = w.as(nodes[i], typ)
	}
	return terms
}

func (w *Writer) operandTypes(op string, nodes ...*pg.Node) []types.Type {
	return w.resolve(op, scalar.TypesOf(lists.Map(nodes, w.Binder.Bind))...)
}

// families are the sets of types between any two of which PostgreSQL has operators, where we cast one side.
var families = [][]types.Kind{
	{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8}, {types.Date, types.Timestamp, types.Timestamptz}, {types.Name, types.Text},
}

// resolve gives the types that PostgreSQL's operator takes.
func (w *Writer) resolve(op string, given ...types.Type) []types.Type {
	signature, err := builtin.ResolveOperator(op, given)
	if err != nil {
		w.fail()
		return given
	}
	taken := slices.Clone(signature.Args)
	for _, family := range families {
		mixes := scalar.IsComparisonOperator(op) || slices.Contains([]string{"+", "-", "*", "/"}, op) && !slices.Contains(family, types.Date)
		if !mixes || slices.ContainsFunc(taken, func(t types.Type) bool { return !slices.Contains(family, t.Kind) }) {
			continue
		}
		for i, typ := range given {
			if slices.Contains(family, typ.Kind) {
				taken[i] = typ
			}
		}
	}
	return taken
}
