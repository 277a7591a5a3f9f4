package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/syntax"
)

// Constant evaluates an argument of a statement as a value of a type.
func Constant(node *pg.Node, typ types.Type, env *Env) (train.Value, error) {
	t := newTranslation(env, fromHistory)
	o := t.queries.Binder(t.statement(nil)).In("this statement", 0).Bind(node)
	if !isAssignable(o.Type, typ) {
		return train.Value{}, sqlerr.New(sqlerr.DatatypeMismatch, "a value of type %s is needed, not of type %s", typ.Bare(), o.Type.Bare()).
			At(o.Location).WithHint("You will need to rewrite or cast the expression.")
	}
	value := t.typer.Constant(t.typer.Coerce(o, typ), "argument", syntax.Location(node))
	return value, t.report.Err()
}

// Duration evaluates a length of time, in the units of a time column of the given kind.
func Duration(node *pg.Node, timeKind types.Kind, env *Env) (int64, error) {
	t := newTranslation(env, fromHistory)
	d := t.constants().Duration(constant.Named(node, "a duration"), timeKind)
	return d, t.report.Err()
}

// Retention evaluates an option that says how long rows are kept. Unlike a duration, it may have months.
func Retention(node *pg.Node, option string, env *Env) (retention.Period, error) {
	t := newTranslation(env, fromHistory)
	period := t.constants().Retention(constant.Named(node, `option "`+option+`"`))
	return period, t.report.Err()
}

// Reference reads a parameter of a type such as regclass, or of an array of those.
func Reference(typ types.Type, data []byte, isBinary bool, env *Env) (train.Value, error) {
	t := newTranslation(env, fromHistory)
	if !isBinary {
		if err := codec.CheckEncoding(data); err != nil {
			return train.Value{}, err
		}
		return t.typer.Parse(string(data), typ, diag.Nowhere).Value, t.report.Err()
	}
	if typ.IsArray() {
		return train.Value{}, sqlerr.Unsupported("binary input of type %s", typ)
	}
	oid, err := codec.ParseBinary(types.OID.Type(), data)
	if err != nil {
		return oid, err
	}
	return t.typer.Reference(expr.NewConst(oid), typ, diag.Nowhere).Value, t.report.Err()
}
