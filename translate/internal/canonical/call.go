package canonical

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

func (w *Writer) funcCall(node *pg.Node) term {
	e, name := node.GetFuncCall(), syntax.LastWord(node.GetFuncCall().Funcname)
	if e.FuncVariadic || slices.ContainsFunc(e.Args, func(arg *pg.Node) bool { return arg.GetNamedArgExpr() != nil }) {
		return w.fail()
	}
	w.Binder.Bind(node) // which notes the routine that it means
	if function, called := w.object(catalog.CalledName, e.Location); function != nil {
		if builtin.Exists(function.Routine.Name) {
			called = sqlfront.QuoteWords([]string{function.Schema, function.Routine.Name})
		}
		return call(called, w.arguments(e.Args, lists.Map(function.Routine.Parameters, func(p catalog.Parameter) types.Type { return p.Type }))...)
	}
	signature, err := builtin.Resolve(name, scalar.TypesOf(lists.Map(e.Args, w.Binder.Bind)))
	if err != nil || len(signature.Args) != len(e.Args) {
		return w.fail()
	}
	if e.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		args := lists.Map(lists.UpTo[int](len(e.Args)), func(i int) term { return w.hidingCast(e.Args[i], signature.Args[i]) })
		if text := w.specialSyntax(name, e.Args, args); text != "" {
			return term{text: text}
		}
	}
	return call(sqlfront.QuoteIdentifier(name), w.arguments(e.Args, signature.Args)...)
}

func (w *Writer) arguments(nodes []*pg.Node, taken []types.Type) []term {
	args := make([]term, len(nodes))
	for i, node := range nodes {
		args[i] = w.as(node, taken[i])
	}
	return args
}

var trimmedEnds = map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}

// specialSyntax writes a call that the grammar has made of keywords, or gives "" if it is as well written as a plain one.
func (w *Writer) specialSyntax(name string, nodes []*pg.Node, args []term) string {
	switch {
	case name == "extract":
		return "EXTRACT(" + sqlfront.QuoteColumn(nodes[0].GetAConst().GetSval().GetSval()) + " FROM " + args[1].text + ")"
	case name == "timezone" && len(args) == 2:
		return "(" + w.operand(args[1], false) + " AT TIME ZONE " + w.operand(args[0], false) + ")"
	case name == "position":
		return "POSITION((" + args[1].text + ") IN (" + args[0].text + "))"
	case trimmedEnds[name] != "" && len(args) == 1:
		return "TRIM(" + trimmedEnds[name] + " FROM " + args[0].text + ")"
	case trimmedEnds[name] != "":
		return "TRIM(" + trimmedEnds[name] + " " + args[1].text + " FROM " + args[0].text + ")"
	case name == "substring" && len(args) == 2:
		return "SUBSTRING(" + args[0].text + " FROM " + args[1].text + ")"
	case name == "substring" && w.typeOf(nodes[1]).IsInteger():
		return "SUBSTRING(" + args[0].text + " FROM " + args[1].text + " FOR " + args[2].text + ")"
	}
	return ""
}

// valueFunction writes a function that takes no parentheses, such as CURRENT_DATE.
func valueFunction(node *pg.Node) term {
	text := strings.ToUpper(syntax.OutputName(node, nil))
	if precision := node.GetSqlvalueFunction().Typmod; precision >= 0 {
		text += fmt.Sprintf("(%d)", precision)
	}
	return term{text: text}
}
