package sequence

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// always is how the grammar spells GENERATED ALWAYS.
const always = 'a'

var errIdentityType = errInvalid("identity column type must be smallint, integer, or bigint")

func declareIdentity(c *staging.Change, relation *catalog.Relation, column *catalog.Column, clause *pg.Constraint) error {
	o, err := readOptions(clause.Options, "sequence_name")
	switch {
	case err != nil:
		return err
	case o["as"] != nil: // the column's type is that of its sequence
		return errRedundant(o["as"])
	case !column.Type.IsInteger():
		return errIdentityType
	}
	sequence, err := addFor(c, relation, column, o)
	if err == nil {
		column.Identity = &catalog.Identity{Sequence: sequence.ID, Always: clause.GeneratedWhen == string(always)}
	}
	return err
}

// CopyIdentity gives a column that LIKE has copied to a new relation a sequence of its own, with the original's options.
func CopyIdentity(c *staging.Change, relation *catalog.Relation, column *catalog.Column, original *catalog.Identity) error {
	sequence, err := addFor(c, relation, column, options{})
	if err != nil {
		return err
	}
	sequence = editable(sequence)
	*sequence.Sequence = *c.Catalog().ByID(original.Sequence).Sequence
	sequence.Sequence.Column, sequence.Sequence.Epoch, sequence.Sequence.First = 0, 0, sequence.Sequence.Start
	c.Put(sequence)
	column.Identity = &catalog.Identity{Sequence: sequence.ID, Always: original.Always}
	return nil
}

// Retype has the sequence of an identity column follow a change of the column's type.
func Retype(c *staging.Change, identity *catalog.Identity, typ types.Type) error {
	if !typ.IsInteger() {
		return errIdentityType
	}
	name := &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(catalog.SystemSchema), pg.MakeStrNode(typ.ShortName())}, Typemod: -1, Location: -1}
	return alter(c, c.Catalog().ByID(identity.Sequence), options{"as": {Arg: &pg.Node{Node: &pg.Node_TypeName{TypeName: name}}}})
}

// AlterIdentity carries out ADD GENERATED, DROP IDENTITY, or SET of an identity's options, on a column of a relation that may be changed.
func AlterIdentity(c *staging.Change, relation *catalog.Relation, column *catalog.Column, action sqlfront.Action) error {
	refuse := func(reason string) error {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `column "%s" of relation "%s" %s`, column.Name, relation.Name, reason)
	}
	switch adds := action.Subtype == pg.AlterTableType_AT_AddIdentity; {
	case adds && !column.Type.IsInteger():
		return errIdentityType
	case adds && !column.NotNull:
		return refuse("must be declared NOT NULL before identity can be added")
	case adds && column.Identity != nil:
		return refuse("is already an identity column")
	case adds && (column.Default != nil || column.IsGenerated()):
		return refuse("already has a default value")
	case adds:
		return declareIdentity(c, relation, column, action.Def.GetConstraint())
	case column.Identity == nil && action.MissingOk:
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", refuse("is not an identity column")))
		return nil
	case column.Identity == nil:
		return refuse("is not an identity column")
	case action.Subtype == pg.AlterTableType_AT_SetIdentity:
		return setIdentity(c, column, action.Def.GetList().GetItems())
	}
	sequence := c.Catalog().ByID(column.Identity.Sequence)
	column.Identity = nil
	return c.Drop([]*catalog.Relation{sequence}, false)
}

func setIdentity(c *staging.Change, column *catalog.Column, clauses []*pg.Node) error {
	o, err := readOptions(clauses, "generated")
	if err != nil {
		return err
	}
	if clause := o["generated"]; clause != nil {
		column.Identity = &catalog.Identity{Sequence: column.Identity.Sequence, Always: clause.Arg.GetInteger().GetIval() == always}
	}
	return alter(c, c.Catalog().ByID(column.Identity.Sequence), o)
}
