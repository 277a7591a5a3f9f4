package canonical

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/syntax"
)

// literalAs writes an expression. If it is a literal that has no type of its own, it takes the given one.
func (w *Writer) literalAs(node *pg.Node, to types.Type) term {
	if value := w.Binder.Bind(node); value.Type.Kind == types.Unknown && to.Kind != types.Unknown {
		if to.Kind != types.Interval { // whose modifier says what a bare number means
			to = to.WithMod(-1)
		}
		return w.constant(w.Typer.Coerce(value, to), node)
	}
	return w.write(node)
}

// hidingCast is as for the places where PostgreSQL leaves a cast implicit. That still puts its operand in parentheses.
func (w *Writer) hidingCast(node *pg.Node, to types.Type) term {
	if has := w.Binder.Bind(node).Type; to.Kind == types.Unknown || has == to || has.Kind == to.Kind && to.Mod() < 0 {
		return w.literalAs(node, to)
	}
	return term{text: w.operand(w.literalAs(node, to), false)}
}

// as writes an expression where its context brings it to a type.
func (w *Writer) as(node *pg.Node, to types.Type) term {
	to = to.WithMod(-1)
	if from := w.Binder.Bind(node).Type; from.Kind != types.Unknown && from.Kind != to.Kind {
		return w.cast(w.write(node), from, to)
	}
	return w.literalAs(node, to)
}

func (w *Writer) allAs(nodes []*pg.Node, to types.Type) []term {
	return lists.Map(nodes, func(node *pg.Node) term { return w.as(node, to) })
}

func (w *Writer) cast(arg term, from, to types.Type) term {
	text := w.operand(arg, false)
	if !w.Pretty {
		text = "(" + text + ")"
	}
	cast := term{text: text + "::" + w.Reader.TypeName(to)}
	if arg.form != closed && (from.IsString() || to.IsString()) { // PostgreSQL calls no function for it, so it is no simpler than its operand
		cast.form = other
	}
	return cast
}

func (w *Writer) typeCast(e *pg.TypeCast, to types.Type) term {
	if elements := e.Arg.GetAArrayExpr(); elements != nil && to.IsArray() && to.Mod() < 0 {
		return w.array(elements.Elements, to)
	}
	value := w.Binder.Bind(e.Arg)
	switch {
	case value.Type == to:
		return w.write(e.Arg)
	case value.Type.Kind == types.Unknown && to.Mod() < 0:
		return w.literalAs(e.Arg, to)
	case value.Type.Kind == types.Unknown || value.Type.Kind == to.Kind && e.Arg.GetAConst() != nil: // a constant is labelled once
		text, _ := strings.CutSuffix(w.literalAs(e.Arg, to).text, "::"+w.Reader.TypeName(to.WithMod(-1)))
		return term{text: strings.TrimSuffix(text, "::"+w.Reader.TypeName(to)) + "::" + w.Reader.TypeName(to)}
	}
	return w.cast(w.write(e.Arg), value.Type, to)
}

func (w *Writer) array(elements []*pg.Node, typ types.Type) term {
	if len(elements) == 0 {
		return term{text: "ARRAY[]::" + w.Reader.TypeName(typ)}
	}
	return term{text: "ARRAY[" + joined(w.allAs(elements, typ.Element())) + "]"}
}

// constant writes the value of a literal, with its type unless the bare value would be read as having that.
func (w *Writer) constant(e *expr.Expr, literal *pg.Node) term {
	if w.Report.Failed() || e.Op != expr.Const {
		return w.fail()
	}
	text, label := codec.Format(e.Value, w.Zone), "::"+w.Reader.TypeName(e.Type)
	isBare := text != "" && text[0] >= '0' && text[0] <= '9'
	switch kind := e.Type.Kind; {
	case e.Value.Null:
		return term{text: "NULL" + label}
	case kind == types.Bool && text == "t":
		return term{text: "true"}
	case kind == types.Bool:
		return term{text: "false"}
	case isBare && (kind == types.Int4 || kind == types.Numeric && strings.Contains(text, ".")):
		return term{text: text}
	case kind == types.RegClass:
		if object, name := w.object(catalog.ConstantName, syntax.Location(literal)); object != nil {
			text = name
		}
	}
	return term{text: "'" + strings.ReplaceAll(text, "'", "''") + "'" + label}
}
