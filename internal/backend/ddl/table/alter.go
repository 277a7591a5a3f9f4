package table

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// pass says when an action is carried out. As in PostgreSQL, the actions of a statement go by their passes, and only
// within a pass in the order written.
type pass int

const (
	dropping pass = iota
	retyping
	addingColumns
	requiringValues
	addingKeys
	addingOthers // checks, foreign keys, defaults and identities
	finishing
)

// handler stages one kind of action. It is given the relation as the actions before it have left it.
type handler struct {
	pass  pass
	stage func(*staging.Change, *catalog.Relation, sqlfront.Action) error
}

var handlers = map[pg.AlterTableType]handler{
	pg.AlterTableType_AT_AddColumn:          {addingColumns, addColumn},
	pg.AlterTableType_AT_AddIdentity:        {addingOthers, alterIdentity},
	pg.AlterTableType_AT_SetIdentity:        {finishing, alterIdentity},
	pg.AlterTableType_AT_DropIdentity:       {dropping, alterIdentity},
	pg.AlterTableType_AT_AddConstraint:      {addingOthers, addConstraint},
	pg.AlterTableType_AT_DropConstraint:     {dropping, constraint.Drop},
	pg.AlterTableType_AT_AlterConstraint:    {finishing, constraint.Alter},
	pg.AlterTableType_AT_ValidateConstraint: {finishing, constraint.Validate},
}

func passOf(action sqlfront.Action) pass {
	switch kind := action.Constraint.GetContype(); {
	case kind == pg.ConstrType_CONSTR_PRIMARY, kind == pg.ConstrType_CONSTR_UNIQUE:
		return addingKeys
	case action.Subtype == pg.AlterTableType_AT_ColumnDefault && action.Def == nil:
		return dropping
	}
	return handlers[action.Subtype].pass
}

// Alter stages the options and the actions of an ALTER of a stored relation.
func Alter(c *staging.Change, relation *catalog.Relation, st *sqlfront.Alter) error {
	actions := slices.Clone(st.Actions)
	slices.SortStableFunc(actions, func(a, b sqlfront.Action) int { return cmp.Compare(passOf(a), passOf(b)) })
	for _, action := range actions {
		stage := handlers[action.Subtype].stage
		if stage == nil {
			return sqlerr.Unsupported("this form of ALTER %s", st.Kind).At(action.Location)
		}
		if err := stage(c, c.Catalog().ByID(relation.ID), action); err != nil {
			return err
		}
	}
	return setOptions(c, c.Catalog().ByID(relation.ID), st.Set)
}

func addConstraint(c *staging.Change, relation *catalog.Relation, action sqlfront.Action) error {
	return constraint.Add(c, relation.ID, []sqlfront.Constraint{action.Constraint})
}

func setOptions(c *staging.Change, old *catalog.Relation, options []sqlfront.Option) error {
	if len(options) == 0 {
		return nil
	}
	if i := slices.IndexFunc(options, func(o sqlfront.Option) bool { return o.Name == "event_time" }); i >= 0 && old.IsStream() {
		return sqlerr.New(sqlerr.InvalidParameterValue, `the event time of stream "%s" cannot be changed`, old.Name).
			At(options[i].Location).WithHint("Its history is ordered by it. Create another stream.")
	}
	relation := old.Copy()
	if err := c.Options().Set(relation, options); err != nil {
		return err
	}
	return rebuild.Alter(c, old, relation)
}
