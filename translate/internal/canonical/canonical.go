// Package canonical writes a scalar expression as PostgreSQL's pg_get_expr does: with its constants typed, its implicit
// casts spelt out, and such shorthands as BETWEEN and IN expanded. Tools compare that text with what they expect.
//
// It follows the syntax tree, since translation inlines functions and lowers operators, and asks a binder for the types.
package canonical

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// Writer writes the expressions of one stored text.
type Writer struct {
	Report *diag.Reporter // fails if an expression has no canonical form here
	Typer  *typing.Typer
	Binder bind.Binder // in a text that is being traced
	Of     *catalog.Relation
	Reader resolve.Namespace
	Zone   *datetime.Zone
	Pretty bool // leave out the parentheses that PostgreSQL's pretty-printer does
}

// lineBreak stands for a new line until the indentation is known. No text has it.
const lineBreak = "\x00"

var lineBreaks = regexp.MustCompile(" *" + lineBreak)

// Write writes an expression. A literal takes the given type, and any other cast to that is left implicit.
func (w *Writer) Write(node *pg.Node, as types.Type) string {
	return lineBreaks.ReplaceAllString(w.hidingCast(node, as).text, "\n")
}

// term is a written expression. Its form decides whether it needs parentheses, if it does not always have them.
type term struct {
	text string
	form form
	op   string // of an operator, or AND, OR or NOT
}

type form uint8

const (
	closed   form = iota // a name, a constant or a call
	operator             // a + b, and any other prefix or infix operator
	test                 // a IS NULL, and the like
	logic                // AND, OR or NOT
	other
)

// open makes a term that has parentheses of its own only if the text is not to be pretty.
func (w *Writer) open(f form, op string, parts ...string) term {
	text := strings.Join(parts, " ")
	if !w.Pretty {
		text = "(" + text + ")"
	}
	return term{text, f, op}
}

// operand gives the text of a term that stands in another. safe says that precedence would keep it together there.
func (w *Writer) operand(t term, safe bool) string {
	if w.Pretty && t.form != closed && !safe {
		return "(" + t.text + ")"
	}
	return t.text
}

func (w *Writer) fail() term {
	w.Report.Refuse(true, "this expression", diag.Nowhere)
	return term{}
}

func joined(terms []term) string {
	return strings.Join(lists.Map(terms, func(t term) string { return t.text }), ", ")
}

func call(name string, args ...term) term { return term{text: name + "(" + joined(args) + ")"} }

// write writes an expression in the type that it has by itself.
func (w *Writer) write(node *pg.Node) term {
	if w.Report.Failed() {
		return term{}
	}
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return w.constant(w.Binder.BindTyped(node), node)
	case *pg.Node_ColumnRef:
		return w.column(n.ColumnRef)
	case *pg.Node_TypeCast:
		return w.typeCast(n.TypeCast, w.typeOf(node))
	case *pg.Node_AExpr:
		return w.operator(n.AExpr)
	case *pg.Node_BoolExpr:
		return w.logic(strings.TrimSuffix(n.BoolExpr.Boolop.String(), "_EXPR"), w.allAs(n.BoolExpr.Args, types.Bool.Type())...)
	case *pg.Node_NullTest:
		return w.test(w.write(n.NullTest.Arg), n.NullTest.Nulltesttype.String())
	case *pg.Node_BooleanTest:
		return w.test(w.as(n.BooleanTest.Arg, types.Bool.Type()), n.BooleanTest.Booltesttype.String())
	case *pg.Node_CaseExpr:
		return w.caseExpr(n.CaseExpr, w.typeOf(node))
	case *pg.Node_CoalesceExpr:
		return call("COALESCE", w.allAs(n.CoalesceExpr.Args, w.typeOf(node))...)
	case *pg.Node_MinMaxExpr:
		return call(strings.ToUpper(syntax.MinMaxName(n.MinMaxExpr)), w.allAs(n.MinMaxExpr.Args, w.typeOf(node))...)
	case *pg.Node_FuncCall:
		return w.funcCall(node)
	case *pg.Node_SqlvalueFunction:
		return valueFunction(node)
	case *pg.Node_AArrayExpr:
		return w.array(n.AArrayExpr.Elements, w.typeOf(node))
	case *pg.Node_AIndirection:
		return w.subscript(n.AIndirection)
	case *pg.Node_CollateClause:
		return w.open(other, "", w.operand(w.write(n.CollateClause.Arg), false), "COLLATE", sqlfront.QuoteIdentifier(syntax.LastWord(n.CollateClause.Collname)))
	}
	return w.fail()
}

func (w *Writer) typeOf(node *pg.Node) types.Type { return w.Binder.BindTyped(node).Type }

func (w *Writer) column(ref *pg.ColumnRef) term {
	field, err := w.Binder.Scope().Column(syntax.Words(ref.Fields))
	if err != nil {
		return w.fail()
	}
	if at := w.Of.ColumnWithID(field.Column.ID); field.Column.ID != 0 && at >= 0 {
		field.Name = w.Of.Columns[at].Name
	}
	return term{text: sqlfront.QuoteIdentifier(field.Name)}
}

// object finds what the name at a location means, and gives it as the reader has to write it. It gives nil for a built-in.
func (w *Writer) object(class catalog.NameClass, location int32) (*catalog.Relation, string) {
	for _, o := range slices.Backward(w.Binder.Text().Mentions().Objects) {
		if o.Class == class && o.Name.Location == location {
			object := w.Reader.Catalog.ByID(o.ID)
			o.Name = &pg.RangeVar{Relname: o.Name.Relname}
			return object, sqlfront.QuoteWords(w.Reader.PresentName(o, false))
		}
	}
	return nil, ""
}

func (w *Writer) test(arg term, words string) term {
	return w.open(test, "", w.operand(arg, false), strings.ReplaceAll(words, "_", " "))
}

func (w *Writer) logic(op string, args ...term) term {
	parts := lists.Map(args, func(arg term) string {
		return w.operand(arg, arg.form == operator || arg.form == test || arg.form == logic && (op == "OR" || op == "AND" && arg.op != "OR"))
	})
	if op == "NOT" {
		return w.open(logic, op, op, parts[0])
	}
	return w.open(logic, op, strings.Join(parts, " "+op+" "))
}

func (w *Writer) caseExpr(e *pg.CaseExpr, typ types.Type) term {
	var text strings.Builder
	if e.Arg != nil {
		text.WriteString(" " + w.write(e.Arg).text)
	}
	for _, node := range e.Args {
		when, condition := node.GetCaseWhen(), types.Bool.Type()
		if e.Arg != nil {
			condition = w.operandTypes("=", e.Arg, when.Expr)[1]
		}
		text.WriteString(lineBreak + "WHEN " + w.literalAs(when.Expr, condition).text + " THEN " + w.as(when.Result, typ).text)
	}
	otherwise := "NULL::" + w.Reader.TypeName(typ.WithMod(-1))
	if e.Defresult != nil {
		otherwise = w.as(e.Defresult, typ).text
	}
	text.WriteString(lineBreak + "ELSE " + otherwise)
	return term{text: lineBreak + "CASE" + strings.ReplaceAll(text.String(), lineBreak, lineBreak+"    ") + lineBreak + "END"}
}

func (w *Writer) subscript(e *pg.A_Indirection) term {
	text := w.write(e.Arg).text
	if e.Arg.GetColumnRef() == nil {
		text = "(" + text + ")"
	}
	bound := func(node *pg.Node) string {
		if node == nil {
			return ""
		}
		if w.typeOf(e.Arg).IsArray() {
			return w.literalAs(node, types.Int4.Type()).text
		}
		return w.write(node).text
	}
	for _, step := range e.Indirection {
		switch indices := step.GetAIndices(); {
		case indices == nil:
			return w.fail()
		case indices.IsSlice:
			text += "[" + bound(indices.Lidx) + ":" + bound(indices.Uidx) + "]"
		default:
			text += "[" + bound(indices.Uidx) + "]"
		}
	}
	return term{text: text}
}
