package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// KeepTime is the pseudo-function that ends the select list of a WITH query or a superbox which is to pass on its input's hidden time columns.
const KeepTime = bind.KeepTime

// IsReserved reports whether calls of a name have rules of their own, so that users cannot overload it.
func IsReserved(function string) bool { return bind.IsReserved(function) }

// OutputName is what an expression that has no alias is called, unless a subquery decides that.
func OutputName(node *pg.Node) string { return syntax.OutputName(node, nil) }

// Type resolves the name of a type. With a nil Env it finds only those that are built in.
func Type(name *pg.TypeName, env *Env) (types.Type, error) {
	if env == nil {
		return syntax.Type(name)
	}
	return env.namespace().Statement(nil).Type(name)
}

// Collation reads the COLLATE of a column of some type. It gives "" for the type's own, and if the clause is nil.
func Collation(clause *pg.CollateClause, of types.Type) (string, error) {
	if clause == nil {
		return "", nil
	}
	return syntax.Collation(clause, of)
}

// CheckColumnType refuses a type that no column of a relation or of a row type can have.
func CheckColumnType(column catalog.Column) error {
	if element := column.Type.Element(); element.Kind == types.Record && !element.IsNamed() {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Name, column.Type)
	}
	if column.Collation == scalar.NoCollation {
		return sqlerr.New(sqlerr.IndeterminateCollation, `could not determine which collation to use for column "%s"`, column.Name).
			WithHint("Use the COLLATE clause to set the collation explicitly.")
	}
	return typing.CheckSize(types.RecordOf([]types.Field{{Type: column.Type}}))
}

// RowType finds a row type that CREATE TYPE has made.
func RowType(name *pg.TypeName, env *Env) (*catalog.Relation, error) {
	return env.namespace().RowType(name)
}

// RowColumns reads the columns of a row type.
func RowColumns(definitions []sqlfront.Column, env *Env) ([]catalog.Column, error) {
	return env.namespace().Statement(nil).RowColumns(definitions)
}

// Qualify gives the schema of a relation's name: the one written, else the first on the search path that has such a relation.
func Qualify(name *pg.RangeVar, env *Env) (schema string) { return env.namespace().Qualify(name) }

// Named finds a relation of any kind. It gives nil for a system catalog.
func Named(name *pg.RangeVar, env *Env) (*catalog.Relation, error) {
	schema := Qualify(name, env)
	if env.SystemView(schema, name.Relname) != nil {
		return nil, nil
	}
	return env.namespace().Relation(name, schema)
}

// Target finds a relation that is to be written to.
func Target(name *pg.RangeVar, env *Env) (*catalog.Relation, error) {
	readOnly := sqlerr.New(sqlerr.WrongObjectType, `cannot write to "%s"`, name.Relname).At(name.Location)
	schema := Qualify(name, env)
	if env.SystemView(schema, name.Relname) != nil {
		return nil, readOnly.WithDetail("It describes the server.")
	}
	target, err := env.namespace().Relation(name, schema)
	switch {
	case err != nil:
		return nil, err
	case target.Kind == catalog.Sequence:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot change sequence "%s"`, target.Name)
	case target.Query != nil:
		return nil, readOnly.WithDetail("It is a %s, whose rows come from its query.", target.Kind)
	case target.Mirror != nil:
		return nil, readOnly.WithDetail(`It is a mirror, which only source "%s" writes to.`, env.Catalog.ByID(target.Mirror.Source).Name).
			WithHint("Write to the table in the database that it mirrors.")
	case schema == catalog.HistorySchema:
		return nil, readOnly.WithHint("Write to the stream itself, %s.", sqlfront.QuoteName(target.Schema, target.Name))
	}
	return target, nil
}
