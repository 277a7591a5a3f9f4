package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Names that refer to the catalog: those of relations in a statement, and values of types such as regclass.

// Qualify gives a name without a schema the first one on the search path that has such a relation.
func Qualify(name *pg.RangeVar, env *Env) (schema string) { return qualify(name, env, env.Path) }

func qualify(name *pg.RangeVar, env *Env, path catalog.Path) (schema string) {
	if name.Schemaname != "" {
		return name.Schemaname
	}
	stored := env.Catalog.Lookup(name.Relname)
	for _, schema := range path.Searched() {
		if stored != nil && (schema == catalog.PublicSchema || schema == catalog.HistorySchema && stored.IsStream()) ||
			env.SystemView(schema, name.Relname) != nil {
			return schema
		}
	}
	return ""
}

// searchPath is that of the session or, in a stored query, the one under which it was written.
func (b binder) searchPath() catalog.Path {
	if b.defined != nil {
		return b.defined.Path
	}
	return b.env.Path
}

// Reference reads a parameter of a type such as regclass, or of an array of those.
func Reference(typ types.Type, data []byte, isBinary bool, env *Env) (train.Value, error) {
	t := newTranslator(env, fromHistory)
	if !isBinary {
		if err := codec.CheckEncoding(data); err != nil {
			return train.Value{}, err
		}
		return t.parse(string(data), typ, nowhere).Value, t.err
	}
	if typ.IsArray() {
		return train.Value{}, sqlerr.Unsupported("binary input of type %s", typ)
	}
	oid, err := codec.ParseBinary(types.OID.Type(), data)
	if err != nil {
		return oid, err
	}
	return t.resolveReference(expr.NewConst(oid), typ, nowhere).Value, t.err
}

// parseReference reads a literal of a type such as regclass, or of an array of those.
func (t *translator) parseReference(text string, typ types.Type, location int32) *expr.Expr {
	written := types.Text.Type()
	if typ.IsArray() {
		written = written.Array()
	}
	return t.resolveReference(t.parse(text, written, location), typ, location)
}

// resolveReference casts a constant at once, if there is a session whose catalog can be asked.
func (t *translator) resolveReference(constant *expr.Expr, typ types.Type, location int32) *expr.Expr {
	cast := &expr.Expr{Op: expr.Cast, Type: typ, Args: []*expr.Expr{constant}}
	if t.checkRepeatable(cast, location); t.env.Eval.Session == nil {
		return cast
	}
	value, known, err := t.fold(cast)
	if !t.check(err, location) || !known {
		return null(typ)
	}
	return expr.NewConst(value)
}
