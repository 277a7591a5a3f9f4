package sequence

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// A serial or an identity column is made in two steps. Declare creates its sequence, before the column can be staged, and
// Link makes that a part of the relation once it has been.

var serialTypes = map[string]types.Kind{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

// SerialType gives the integer type that a name such as serial stands for.
func SerialType(name *pg.TypeName) (typ types.Type, isSerial bool) {
	if len(name.GetNames()) != 1 {
		return typ, false
	}
	kind, isSerial := serialTypes[name.Names[0].GetString_().GetSval()]
	return kind.Type(), isSerial
}

// Declare gives a new column of a relation its sequence, if its definition calls for one. The column must have its type.
func Declare(c *staging.Change, relation *catalog.Relation, column *catalog.Column, definition sqlfront.Column) error {
	switch _, isSerial := SerialType(definition.Type); {
	case isSerial:
		return declareSerial(c, relation, column, definition)
	case definition.Identity != nil:
		return declareIdentity(c, relation, column, definition.Identity)
	}
	return nil
}

func declareSerial(c *staging.Change, relation *catalog.Relation, column *catalog.Column, definition sqlfront.Column) error {
	switch {
	case len(definition.Type.ArrayBounds) > 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "array of serial is not implemented").At(definition.Type.Location)
	case len(definition.Type.Typmods) > 0:
		return sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, column.Type).At(definition.Type.Location)
	case definition.Default != nil || definition.Identity != nil || definition.Generated != nil:
		return sqlerr.New(sqlerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, column.Name, relation.Name)
	}
	sequence, err := addFor(c, relation, column, options{})
	if err != nil {
		return err
	}
	sql := "nextval(" + sqlfront.QuoteLiteral(sqlfront.QuoteName(sequence.Schema, sequence.Name)) + "::regclass)"
	node, err := sqlfront.ParseExpression(sql)
	if err != nil {
		return err
	}
	bindings, err := translate.BindDefault(*column, node, c.Environment())
	column.Default, column.NotNull = c.StoredText(sql, bindings), true
	return err
}

// addFor stages the sequence of a column, which has the relation's owner and schema.
func addFor(c *staging.Change, relation *catalog.Relation, column *catalog.Column, o options) (*catalog.Relation, error) {
	taken := func(name string) bool {
		return name == relation.Name || c.Catalog().Lookup(relation.Schema, name) != nil
	}
	name := &pg.RangeVar{Relname: catalog.PartName(relation.Name, []string{column.Name}, "seq", taken), Location: -1}
	if clause := o["sequence_name"]; clause != nil {
		var err error
		if name, err = sqlfront.QualifiedName(clause.Arg.GetList().GetItems()); err != nil {
			return nil, err
		} else if name.Schemaname != "" && name.Schemaname != relation.Schema {
			return nil, errOtherSchema
		}
	}
	name.Schemaname = relation.Schema
	sequence, err := c.NewRelation(catalog.Sequence, name, false)
	if err != nil {
		return nil, err
	}
	if c.Catalog().Lookup(relation.Schema, relation.Name) != nil { // the column is being added
		sequence.Of = relation.ID
	}
	return sequence, add(c, sequence, o, column.Type)
}

// Link makes the sequences that Declare has created for some columns parts of their relation, which has now been staged.
func Link(c *staging.Change, relationID uint64, definitions ...sqlfront.Column) {
	relation := c.Catalog().ByID(relationID)
	for i, column := range relation.Columns {
		isNewSerial := func(d sqlfront.Column) bool {
			_, isSerial := SerialType(d.Type)
			return isSerial && d.Name == column.Name
		}
		var sequence *catalog.Relation
		if column.Identity != nil {
			sequence = c.Catalog().ByID(column.Identity.Sequence)
		} else if slices.ContainsFunc(definitions, isNewSerial) {
			sequence = c.Catalog().ByID(column.Default.Objects()[0])
		}
		if sequence != nil && sequence.Sequence.Column == 0 {
			link(c, sequence, relation.ID, relation.Number(i))
		}
	}
}
