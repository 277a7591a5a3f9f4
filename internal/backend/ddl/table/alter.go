package table

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/ddl/constraint"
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

// alteration is an ALTER that is being staged.
type alteration struct {
	*staging.Change
	before *catalog.Relation // as the statement found it
	// values has, by their numbers, the columns of a table that have to be computed for every row. The expressions are over
	// the columns before, and nil for a column that is generated.
	values      map[int]*expr.Expr
	retyped     []int                 // the numbers of the columns whose indexes and constraints have yet to follow
	constraints []sqlfront.Constraint // those written on new columns
}

// stager stages one kind of action. It is given the relation as the actions before it have left it.
type stager func(*alteration, *catalog.Relation, sqlfront.Action) error

// plain makes a stager of a function that need not know of the statement's other actions.
func plain(stage func(*staging.Change, *catalog.Relation, sqlfront.Action) error) stager {
	return func(a *alteration, relation *catalog.Relation, action sqlfront.Action) error {
		return stage(a.Change, relation, action)
	}
}

var handlers = map[pg.AlterTableType]struct {
	pass  pass
	stage stager
}{
	pg.AlterTableType_AT_AddColumn:       {addingColumns, (*alteration).addColumn},
	pg.AlterTableType_AT_DropColumn:      {dropping, plain(dropColumn)},
	pg.AlterTableType_AT_AlterColumnType: {retyping, (*alteration).retype},
	pg.AlterTableType_AT_ColumnDefault:   {addingOthers, onColumn(changeDefault)},
	pg.AlterTableType_AT_SetNotNull:      {requiringValues, onColumn(setNotNull)},
	pg.AlterTableType_AT_DropNotNull:     {dropping, onColumn(dropNotNull)},
	pg.AlterTableType_AT_DropExpression:  {dropping, onColumn(dropExpression)},
	pg.AlterTableType_AT_AddIdentity:     {addingOthers, plain(alterIdentity)},
	pg.AlterTableType_AT_SetIdentity:     {finishing, plain(alterIdentity)},
	pg.AlterTableType_AT_DropIdentity:    {dropping, plain(alterIdentity)},

	pg.AlterTableType_AT_AddConstraint:      {addingOthers, plain(addConstraint)},
	pg.AlterTableType_AT_DropConstraint:     {dropping, plain(constraint.Drop)},
	pg.AlterTableType_AT_AlterConstraint:    {finishing, plain(constraint.Alter)},
	pg.AlterTableType_AT_ValidateConstraint: {finishing, plain(constraint.Validate)},

	pg.AlterTableType_AT_ChangeOwner:     {finishing, plain(changeOwner)},
	pg.AlterTableType_AT_SetStatistics:   {finishing, onColumnHints(setStatistics)},
	pg.AlterTableType_AT_SetStorage:      {finishing, onColumnHints(setStorage)},
	pg.AlterTableType_AT_SetOptions:      {finishing, onColumnHints(setColumnOptions)},
	pg.AlterTableType_AT_ResetOptions:    {finishing, onColumnHints(setColumnOptions)},
	pg.AlterTableType_AT_ReplicaIdentity: {finishing, plain(setReplicaIdentity)},
	pg.AlterTableType_AT_SetLogged:       {finishing, plain(setLogged)},
	pg.AlterTableType_AT_SetUnLogged:     {finishing, plain(setLogged)},
	pg.AlterTableType_AT_SetTableSpace:   {finishing, plain(setTablespace)},
	pg.AlterTableType_AT_SetAccessMethod: {finishing, plain(setAccessMethod)},
	pg.AlterTableType_AT_DisableTrigAll:  {finishing, plain(disableTriggers)},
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

// Alter stages the options and the actions of an ALTER of a relation.
func Alter(c *staging.Change, relation *catalog.Relation, st *sqlfront.Alter) error {
	a := &alteration{Change: c, before: relation, values: map[int]*expr.Expr{}}
	actions := slices.DeleteFunc(slices.Clone(st.Actions), isAlreadySo)
	slices.SortStableFunc(actions, func(a, b sqlfront.Action) int { return cmp.Compare(passOf(a), passOf(b)) })
	for _, action := range actions {
		if err := a.stage(action); err != nil {
			return err
		}
	}
	if err := a.endPassesBefore(finishing); err != nil {
		return err
	}
	a.visitRows()
	return setOptions(c, a.relation(), st.Set, st.Reset)
}

// relation gives the relation as it has been staged so far.
func (a *alteration) relation() *catalog.Relation { return a.Catalog().ByID(a.before.ID) }

func (a *alteration) stage(action sqlfront.Action) error {
	stage := handlers[action.Subtype].stage
	if stage == nil {
		return sqlerr.Unsupported("ALTER %s … %s", a.before.Keyword(), action.Phrase).At(action.Location)
	}
	if err := a.endPassesBefore(passOf(action)); err != nil {
		return err
	}
	return stage(a, a.relation(), action)
}

// endPassesBefore sees to the constraints of the columns that have been retyped or added. Those wait for the whole pass,
// since a constraint on one column may name another.
func (a *alteration) endPassesBefore(next pass) (err error) {
	if next > retyping && len(a.retyped) > 0 {
		err, a.retyped = constraint.Retyped(a.Change, a.before, a.retyped), nil
	}
	if next > addingColumns && len(a.constraints) > 0 && err == nil {
		err, a.constraints = constraint.Add(a.Change, a.before.ID, a.constraints), nil
	}
	return err
}

func addConstraint(c *staging.Change, relation *catalog.Relation, action sqlfront.Action) error {
	return constraint.Add(c, relation.ID, []sqlfront.Constraint{action.Constraint})
}
