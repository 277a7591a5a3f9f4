package resolve

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// Type resolves the name of a type. If that is a user's, the text comes to depend on it.
func (t Text) Type(name *pg.TypeName) (types.Type, error) {
	builtIn, missing := syntax.Type(name)
	if !sqlerr.Is(missing, sqlerr.UndefinedObject) || t.Catalog == nil {
		return builtIn, missing
	}
	qualified, err := sqlfront.QualifiedName(name.Names)
	if err != nil {
		return builtIn, missing
	}
	qualified.Location = name.Location
	owner := t.Bind(catalog.TypeName, qualified, func() *catalog.Relation {
		if found := t.Object(name.Names); found != nil && found.HasType() {
			return found
		}
		return nil
	})
	switch {
	case owner == nil:
		return builtIn, sqlerr.From(cmp.Or(t.CheckSchemaOf(name.Names), missing)).At(name.Location)
	case len(name.Typmods) > 0:
		return builtIn, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, owner.Name).At(name.Location)
	case len(name.ArrayBounds) > 0:
		return owner.Type().Array(), nil
	}
	return owner.Type(), nil
}

// Column reads the name, the type and the collation of a column.
func (t Text) Column(name string, typ *pg.TypeName, collate *pg.CollateClause) (column catalog.Column, err error) {
	column.Name = name
	if column.Type, err = t.Type(typ); err == nil && collate != nil {
		column.Collation, err = syntax.Collation(collate, column.Type)
	}
	return column, err
}

// RowColumns reads the columns of a row type.
func (t Text) RowColumns(definitions []sqlfront.Column) (columns []catalog.Column, err error) {
	if len(definitions) > syntax.MaxColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "a row type can have at most %d columns", syntax.MaxColumns)
	}
	for _, d := range definitions {
		column, err := t.Column(d.Name, d.Type, d.Collation)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == d.Name }) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, d.Name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// RelationOf gives the relation whose columns some fields are, with their present names and types, or nil. A stored text
// may know other columns than the relation now has.
func (t Text) RelationOf(fields scope.Fields) *catalog.Relation {
	if len(fields) == 0 || fields[0].Column.ID == 0 {
		return nil
	}
	relation := t.Catalog.ByID(fields[0].Column.Relation)
	same := func(f scope.Field, c catalog.Column) bool {
		return f.Column.Relation == relation.ID && f.Name == c.Name && f.Value.Type.Is(c.Type)
	}
	if relation == nil || !relation.HasType() || !slices.EqualFunc(fields, relation.Columns, same) {
		return nil
	}
	return relation
}

// AsWritten implements typing.Names.
func (t Text) AsWritten(typ types.Type) types.Type {
	d := typ.Definition()
	switch {
	case typ.IsArray():
		return t.AsWritten(typ.Element()).Array()
	case typ.Kind == types.Record:
		d.Fields = lists.Map(d.Fields, func(f types.Field) types.Field { return types.Field{Name: f.Name, Type: t.AsWritten(f.Type)} })
		return types.Record.Define(d)
	case typ.Kind != types.Enum:
		return typ
	}
	owner := t.Catalog.TypeOwner(typ.OID())
	if owner == nil { // that of a parameter, which has been dropped
		return typ
	}
	renames := len(owner.Enum.Renames)
	if t.definition != nil {
		renames = t.definition.Renames[owner.ID]
	}
	if t.record.enum(owner.ID, renames); renames == len(owner.Enum.Renames) {
		return typ
	}
	d.Labels = owner.Enum.LabelsAfter(renames)
	return types.Enum.Define(d)
}
